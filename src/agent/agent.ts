import { once } from 'node:events';
import { isIPv6, type ListenOptions, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { GlassmeshError } from '../base/error.ts';
import type { KeyPair } from '../identity/certificate.ts';
import { METRICS_PATH } from '../lower/injection/layout.ts';
import { LIMITS } from '../resources/limits.ts';
import { CertificateKeeper } from './certificate-keeper.ts';
import { ControlClient, type ControlOptions } from './control-client.ts';
import { withStandardMetrics } from './metrics/exposition.ts';
import { createPrivateFolder } from './private-folder.ts';
import { GET_LAUNCH, type Launch, type LaunchAsk } from './protocol.ts';
import { type EnvoyOptions, RunningEnvoy } from './running-envoy.ts';
import { secretServer } from './secret-server.ts';
import { type Reported, type StatusOptions, statusServers } from './status-routes.ts';

export interface AgentOptions extends ControlOptions, EnvoyOptions, StatusOptions {
  /** The status ports listen on every address, not only on loopback. */
  readonly exposeStatus: boolean;
  /** From an earlier run, to prove itself with once its token has expired. */
  readonly certificate?: KeyPair;
  readonly onCertificate: (pair: KeyPair) => void;
}

async function open(server: Server, where: ListenOptions): Promise<Server> {
  server.maxConnections ??= LIMITS.strangers;
  await once(server.listen(where), 'listening').catch((cause: NodeJS.ErrnoException) => {
    throw new GlassmeshError('cannot-listen', `cannot listen on ${where.path ?? `port ${where.port}`}: ${cause.code}`, {
      help: 'one agent runs in each pod, or on each machine',
      cause,
    });
  });
  return server;
}

/** Runs a workload's Envoy until `terminated` settles and it has drained, or until it is told to quit. */
export async function runAgent(options: AgentOptions, terminated: Promise<unknown>): Promise<void> {
  const { server, rootFile, log } = options;
  const stopping = new AbortController();
  const control = new ControlClient(options, stopping.signal);
  control.certificate = options.certificate;
  const folder = await createPrivateFolder(tmpdir());
  const keeper = new CertificateKeeper(control, stopping.signal);
  const firstCertificate = once(keeper, 'change');
  keeper.on('change', ({ pair }) => options.onCertificate(pair));

  let envoy: RunningEnvoy | undefined;
  const reported: Reported = {
    get ip() {
      return envoy?.launch.ip;
    },
    isReady: async () => envoy?.isReady() ?? false,
    metrics: async () => {
      const owner = { unit: keeper.held?.trust.unit, istioVersion: envoy?.launch.istioVersion };
      // A large mesh has many clusters that a workload never calls.
      return envoy ? withStandardMetrics(await envoy.admin(`${METRICS_PATH}?usedonly`), owner) : '';
    },
    drain: async () => envoy?.drain(),
    quit: () => stopping.abort(),
  };

  const ask: LaunchAsk = {
    server: `${isIPv6(server.host) ? `[${server.host}]` : server.host}:${server.port}`,
    rootFile: resolve(rootFile),
    sdsSocket: `${folder.path}/sds`,
  };
  const getLaunch = async (): Promise<Launch> =>
    JSON.parse(String(await control.call(GET_LAUNCH, Buffer.from(JSON.stringify(ask)))));
  const start = async (): Promise<void> => {
    await firstCertificate;
    const launch = await control.persist("get Envoy's bootstrap", getLaunch);
    if (stopping.signal.aborted) return;
    log(`starting Envoy as ${keeper.held?.trust.spiffeId}`);
    envoy = new RunningEnvoy(launch, folder.path, options, getLaunch);
  };

  const servers: Server[] = [];
  const quit = once(stopping.signal, 'abort');
  try {
    const host = options.exposeStatus ? undefined : '127.0.0.1';
    for (const [port, status] of statusServers(reported, options)) servers.push(await open(status, { host, port }));
    servers.push(await open(secretServer(keeper, log), { path: ask.sdsSocket }));
    await Promise.race([start().then(() => quit), quit, terminated.then(() => envoy?.windDown())]);
  } finally {
    stopping.abort();
    await envoy?.stop();
    for (const each of servers) each.close();
    await folder.remove();
  }
}
