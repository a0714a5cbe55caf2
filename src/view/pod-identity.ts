import { field, from } from '../base/origin.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import { ISTIO_VERSION, proxyContainer } from '../resources/pod.ts';
import type { ProxyIdentity } from './identity.ts';

const METADATA_PREFIX = 'ISTIO_META_';

/** The node metadata that a proxy's environment variables stand for. */
export function metadataOfVariables(
  variables: Iterable<readonly [string, string | undefined]>,
): Record<string, string> {
  return Object.fromEntries(
    [...variables].flatMap(([name, value]) =>
      name.startsWith(METADATA_PREFIX) && value ? [[name.slice(METADATA_PREFIX.length), value]] : [],
    ),
  );
}

/** What a pod's proxy would say when it connects. A pod that has no proxy or does not run has none. */
export function identityOfPod(pod: ResourceOf<'Pod'>): ProxyIdentity | undefined {
  const container = proxyContainer(pod);
  const ip = pod.status?.podIP;
  if (!container || !ip) return undefined;
  const { name, namespace, labels = {}, annotations = {} } = pod.metadata;
  const isGateway =
    container.args?.includes('router') || (pod.spec.containers.length === 1 && pod.spec.containers[0] === container);
  return {
    ...from(field(pod.metadata, 'name', 'namespace'), { id: `${name}.${namespace}`, name, namespace }),
    role: isGateway ? 'gateway' : 'sidecar',
    ...from(pod.status, { ips: [ip] }),
    serviceAccount: pod.spec.serviceAccountName ?? 'default',
    labels,
    annotations,
    metadata: {
      CLUSTER_ID: 'Kubernetes',
      MESH_ID: 'cluster.local',
      ISTIO_VERSION: container.image?.match(/:(\d+\.\d+\.\d+)/)?.[1] ?? ISTIO_VERSION,
      NAME: name,
      NAMESPACE: namespace,
      INSTANCE_IPS: ip,
      SERVICE_ACCOUNT: pod.spec.serviceAccountName ?? 'default',
      WORKLOAD_NAME: name,
      ...from(field(annotations, 'sidecar.istio.io/interceptionMode'), {
        INTERCEPTION_MODE: annotations['sidecar.istio.io/interceptionMode'] ?? 'REDIRECT',
      }),
      ...Object.assign(
        {},
        ...(container.env ?? []).map((each) => from(each, metadataOfVariables([[each.name, each.value]]))),
      ),
    },
  };
}
