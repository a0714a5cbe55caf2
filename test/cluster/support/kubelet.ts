// What a kubelet does with the containers that injection adds: their volumes, variables, user and capabilities.
import { appendFileSync, chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { findEnvoy } from '../../../src/agent/find-envoy.ts';
import { CLI } from '../../support/mesh.ts';
import { useCluster } from './cluster.ts';
import { type Sandbox, startPodNetwork } from './pod-network.ts';
import { mustRun, startDaemon, until } from './programs.ts';

const NODE_NAME = 'test-kubelet';
const APP = join(import.meta.dirname, 'pod-app.mjs');

/** Takes SOURCE TARGET pairs, then `--` and the command. `ip netns exec` has given it mounts of its own. */
const WITH_MOUNTS = `set -e; mount -t tmpfs run /run
while [ "$1" != -- ]; do
  if [ -d "$1" ]; then mkdir -p "$2"; elif [ ! -e "$2" ]; then mkdir -p "$(dirname "$2")"; touch "$2"; fi
  mount --bind "$1" "$2"; shift 2
done; shift; cd /; exec "$@"`;
/** A container's user may not be able to enter the folders that hold the programs, such as root's home. */
const IMAGE = '/run/image';

export async function startKubelet() {
  const cluster = useCluster();
  const [network, envoy] = await Promise.all([startPodNetwork(), findEnvoy({ log: console.log })]);
  // Only a pod on a node becomes an endpoint.
  await cluster.create({ apiVersion: 'v1', kind: 'Node', metadata: { name: NODE_NAME } });
  const folder = mkdtempSync(join(tmpdir(), 'kubelet-'));
  chmodSync(folder, 0o755);
  const hosts = join(folder, 'hosts');
  writeFileSync(hosts, `127.0.0.1 localhost\n${await cluster.serviceAddress()} istiod.istio-system.svc\n`);
  const image = Object.entries({
    node: process.execPath,
    envoy,
    dist: dirname(CLI),
    'package.json': join(CLI, '../../package.json'),
  }).flatMap(([name, source]) => [source, join(IMAGE, name)]);
  const daemons: ReturnType<typeof startDaemon>[] = [];
  const start = (args: string[]) => daemons[daemons.push(startDaemon('ip', args)) - 1];

  /** A folder that any user can write. */
  function volumeWith(files: Record<string, string>) {
    const path = mkdtempSync(join(folder, 'volume-'));
    chmodSync(path, 0o777);
    for (const [name, content] of Object.entries(files)) writeFileSync(join(path, name), content);
    return path;
  }

  async function filesOf({ configMap, projected }, { metadata: { name, namespace }, spec }) {
    if (configMap) {
      const path = `/api/v1/namespaces/${namespace}/configmaps/${configMap.name}`;
      return (await until(`the ConfigMap ${configMap.name}`, () => cluster.api.find(path))).data;
    }
    const wanted = projected?.sources[0].serviceAccountToken;
    if (!wanted?.audience) return {};
    const binding = ['--bound-object-kind=Pod', `--bound-object-name=${name}`];
    return {
      [wanted.path]: await cluster.token(
        namespace,
        spec.serviceAccountName,
        `--audience=${wanted.audience}`,
        ...binding,
      ),
    };
  }

  /** The arguments with which `ip` runs the image's entry point as a container would. */
  function inContainer(sandbox: Sandbox, { args, securityContext, variables = [], mounts = [] }) {
    const { runAsUser, runAsGroup, capabilities } = securityContext;
    const kept = ['-all', ...(capabilities?.add ?? []).map((name) => `+${name.toLowerCase()}`)];
    const user = [
      `--reuid=${runAsUser}`,
      `--regid=${runAsGroup}`,
      '--clear-groups',
      `--bounding-set=${kept}`,
      '--no-new-privs',
    ];
    const environment = ['-i', `PATH=${process.env.PATH}`, `GLASSMESH_ENVOY=${IMAGE}/envoy`, ...variables];
    const command = ['setpriv', ...user, 'env', ...environment, `${IMAGE}/node`, `${IMAGE}/dist/cli.js`, ...args];
    return sandbox.exec('sh', '-c', WITH_MOUNTS, 'sh', hosts, '/etc/hosts', ...image, ...mounts, '--', ...command);
  }

  /** The same for a line of the shell, as root of a VM that has glassmesh installed and `home` as its folder. */
  function asMachine(sandbox: Sandbox, home: string) {
    const programs = volumeWith({ glassmesh: `#!/bin/sh\nexec ${IMAGE}/node ${IMAGE}/dist/cli.js "$@"\n` });
    const state = volumeWith({});
    for (const path of [join(programs, 'glassmesh'), state]) chmodSync(path, 0o755);
    const mounts = [hosts, '/etc/hosts', ...image, programs, '/run/bin', home, '/run/home', state, '/var/lib'];
    const environment = ['-iC/run/home', `PATH=/run/bin:${process.env.PATH}`, `GLASSMESH_ENVOY=${IMAGE}/envoy`];
    return (line: string) =>
      sandbox.exec('sh', '-c', WITH_MOUNTS, 'sh', ...mounts, '--', 'env', ...environment, 'sh', '-c', line);
  }

  async function containerOf(pod, container) {
    const mounts = await Promise.all(
      (container.volumeMounts ?? []).map(async ({ name, mountPath }) => {
        const volume = pod.spec.volumes.find((each) => each.name === name);
        return [volumeWith(await filesOf(volume, pod)), mountPath];
      }),
    );
    const variables = (container.env ?? []).map(
      ({ name, value, valueFrom }) => `${name}=${value ?? (valueFrom.fieldRef ? pod.metadata.name : 1)}`,
    );
    return { ...container, variables, mounts: mounts.flat() };
  }

  async function untilReady(sandbox: Sandbox, agent: ReturnType<typeof startDaemon>) {
    const isReady = () => sandbox.run('curl', '-fsm3', '-w', 'ready', 'http://127.0.0.1:15021/healthz/ready');
    await until(
      'readiness',
      async () => agent.hasEnded() || (agent.output().includes('Envoy is ready') && isReady()),
      90,
    ).catch(() => {});
    await isReady().catch(() => Promise.reject(new Error(`the agent is not ready:\n${agent.output()}`)));
  }

  return {
    join: network.join,
    addHost: (name: string, address: string) => appendFileSync(hosts, `${address} ${name}\n`),
    containerOf,
    volumeWith,
    inContainer,
    asMachine,
    start,
    untilReady,
    startApp: async (sandbox: Sandbox) => {
      const app = start(sandbox.exec(process.execPath, APP));
      await until('the application', () => app.output().includes('listening'));
    },

    /** Creates a Pod, runs what was injected into it, and reports it ready once its proxy is. */
    async run(manifest, { captureFlags = [] } = {}) {
      const [sandbox, pod] = await Promise.all([
        network.join(),
        cluster.createPod({ ...manifest, spec: { ...manifest.spec, nodeName: NODE_NAME } }),
      ]);
      const report = async (status: object) =>
        cluster.api.call('PATCH', `${await cluster.collectionOf(pod)}/${pod.metadata.name}/status`, { status });
      await report({ podIP: sandbox.ipv4, podIPs: [{ ip: sandbox.ipv4 }, { ip: sandbox.ipv6 }] });
      const all = [...(pod.spec.initContainers ?? []), ...pod.spec.containers];
      const [init, proxy] = ['istio-init', 'istio-proxy'].map((name) => all.find((each) => each.name === name));
      if (init) await mustRun('ip', inContainer(sandbox, { ...init, args: [...init.args, ...captureFlags] }));
      const container = await containerOf(pod, proxy);
      const agent = start(inContainer(sandbox, container));
      await Promise.all([untilReady(sandbox, agent), init && this.startApp(sandbox)]);
      await report({ phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] });
      const preStop = () =>
        mustRun('ip', inContainer(sandbox, { ...container, args: proxy.lifecycle.preStop.exec.command.slice(1) }));
      return { ...sandbox, pod, agent, preStop };
    },

    async stop() {
      await Promise.all(daemons.map((daemon) => daemon.stop('SIGKILL')));
      await network.remove();
      await cluster.kubectl(['delete', 'pods', '-A', '--force', `--field-selector=spec.nodeName=${NODE_NAME}`]);
      await cluster.api.call('DELETE', `/api/v1/nodes/${NODE_NAME}`);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
