import { join } from 'node:path';
import { connect } from '../../../src/sources/kubernetes/api.ts';
import { type Manifest, toYaml } from '../../support/manifests.ts';
import { writeKubeconfig } from './control-plane.ts';
import { mustRun, runProgram, until } from './programs.ts';

/** Where the process that owns the API server is asked to stop or start it. */
export const SWITCH = { host: '127.0.0.1', port: 6444 };

/** The administrator's access to the cluster whose files are in `folder`. */
export function clusterIn(folder: string) {
  const kubeconfig = join(folder, 'admin.kubeconfig');
  const api = connect(kubeconfig);
  const common = ['--kubeconfig', kubeconfig, '--cache-dir', join(folder, 'cache')];
  const discovered = new Map();
  const cluster = {
    folder,
    kubeconfig,
    api,
    /** Its standard output. Throws if it fails. */
    kubectl: (args: string[], input?: string) => mustRun('kubectl', [...common, ...args], input),
    tryKubectl: (args: string[], input?: string) => runProgram('kubectl', [...common, ...args], input),
    helm: (args: string[]) =>
      mustRun('helm', ['--kubeconfig', kubeconfig, '--namespace', 'istio-system', ...args], '', {
        KUBECACHEDIR: join(folder, 'cache'),
      }),
    apply: (manifest: Manifest, namespace?: string) =>
      cluster.kubectl(['apply', '-f', '-', ...(namespace ? ['-n', namespace] : [])], toYaml(manifest)),

    async collectionOf({ apiVersion, kind, metadata }) {
      const base = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
      if (!discovered.has(base)) discovered.set(base, (await api.call('GET', base)).resources);
      const found = discovered.get(base).find((each) => each.kind === kind && !each.name.includes('/'));
      if (!found) throw new Error(`${apiVersion} has no ${kind}`);
      return `${base}${found.namespaced ? `/namespaces/${metadata.namespace ?? 'default'}` : ''}/${found.name}`;
    },
    create: async (object) => api.call('POST', `${await cluster.collectionOf(object)}?fieldValidation=Strict`, object),
    /** Creates it, and then reports its `status` as a kubelet would. */
    async createPod(pod) {
      const serviceAccountName = pod.spec.serviceAccountName ?? pod.spec.serviceAccount ?? 'default';
      const made = await cluster.create({ ...pod, spec: { ...pod.spec, serviceAccountName } });
      if (!pod.status) return made;
      const status = { podIPs: pod.status.podIP && [{ ip: pod.status.podIP }], ...pod.status };
      return api.call('PATCH', `${await cluster.collectionOf(made)}/${made.metadata.name}/status`, { status });
    },
    /** `kubectl wait` fails on a CRD that has no status yet. */
    untilCrdsAreServed: () =>
      until('the CRDs', async () => {
        const { items } = await api.call('GET', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions');
        return items.every(({ status }) =>
          status.conditions?.some((each) => each.type === 'Established' && each.status === 'True'),
        );
      }),
    createNamespace: (name: string, labels?: object) =>
      cluster.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } }),

    token: async (namespace: string, account: string, ...flags: string[]) =>
      (await cluster.kubectl(['create', 'token', account, '-n', namespace, ...flags])).trim(),
    /** The path of a kubeconfig for a service account. */
    async kubeconfigOf(namespace: string, account: string) {
      const { status } = await api.call('POST', `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`, {});
      return writeKubeconfig(folder, `${namespace}-${account}`, status.token);
    },
    /** That of the chart's Service `istiod`. It is also an address of loopback. */
    serviceAddress: async () =>
      (await api.call('GET', '/api/v1/namespaces/istio-system/services/istiod')).spec.clusterIP,
    stopApiServer: () => fetch(`http://${SWITCH.host}:${SWITCH.port}/stop`),
    startApiServer: () => fetch(`http://${SWITCH.host}:${SWITCH.port}/start`),
  };
  return cluster;
}
