// A real Envoy as a gateway, with what a test needs to send it traffic and to change its config.
import { writeFileSync } from 'node:fs';
import { Agent } from 'node:http';
import { join } from 'node:path';
import { completeBootstrap } from '../../../src/agent/bootstrap.ts';
import { envoyArguments } from '../../../src/agent/envoy-program.ts';
import { identityOfPod } from '../../../src/view/pod-identity.ts';
import { connectingBootstrap } from '../../../src/xds/bootstrap.ts';
import { request } from '../../support/requests.ts';
import { useCluster } from './cluster.ts';
import { startDaemon } from './programs.ts';

const loopback = (portValue: number) => ({ socketAddress: { address: '127.0.0.1', portValue } });

/** Runs a gateway's Pod. Like a Service, its bootstrap leads to whichever of the plaintext `xdsPorts` is open. */
export function startEdge(pod, { port, admin, xdsPorts }: { port: number; admin: number; xdsPorts: number[] }) {
  const base = connectingBootstrap(identityOfPod(pod), { host: '127.0.0.1', port: 0 }, {}, 'delta');
  const lbEndpoints = xdsPorts.map((xds) => ({ endpoint: { address: loopback(xds) } }));
  const clusters = base.staticResources.clusters.map(({ transportSocket: _, ...cluster }) => ({
    ...cluster,
    loadAssignment: { clusterName: cluster.name, endpoints: [{ lbEndpoints }] },
  }));
  const file = join(useCluster().folder, `envoy-${admin}.json`);
  writeFileSync(
    file,
    JSON.stringify(completeBootstrap({ ...base, staticResources: { clusters } }, { admin: loopback(admin) })),
  );
  const envoy = startDaemon(process.env.GLASSMESH_ENVOY, envoyArguments(file, 'warning'));
  const agent = new Agent({ keepAlive: true });
  const address = `${pod.status.podIP}:${port}`;
  return {
    /** On a connection that is kept, as steady traffic has. */
    status: async () => (await request(address, '/', { agent })).status,
    /** The backend's name and the filter's mark, on a new connection. */
    answer: () =>
      request(address, '/').then(
        ({ status, body, headers }) => (status === 200 ? `${body} ${headers.mark}` : `status ${status}`),
        () => `no answer: ${envoy.output().slice(-500)}`,
      ),
    clusters: async () => (await request(`127.0.0.1:${admin}`, '/clusters')).body,
    stop: () => {
      agent.destroy();
      return envoy.stop('SIGKILL');
    },
  };
}
