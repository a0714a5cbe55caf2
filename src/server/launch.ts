import { completeBootstrap } from '../agent/bootstrap.ts';
import type { Launch, LaunchAsk } from '../agent/protocol.ts';
import { withTelemetry } from '../agent/telemetry-bootstrap.ts';
import type { Compiler } from '../compile/compiler.ts';
import { toSeconds } from '../envoy/duration.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { resolveProxy } from '../view/proxy.ts';
import { agentBootstrap } from '../xds/bootstrap.ts';
import { parseAddress } from './listen.ts';

const ADMIN_PORT = 15000;

/** The control plane works this out, so that a proxy starts with today's settings and BOOTSTRAP patches. */
export function launchOf(compiler: Compiler, identity: ProxyIdentity, ask: LaunchAsk): Launch {
  const proxy = resolveProxy(compiler.db, identity);
  const { config } = proxy;
  const adminPort = config.proxyAdminPort ?? ADMIN_PORT;
  const connecting = agentBootstrap(identity, { ...ask, server: parseAddress(ask.server, 'the server') });
  const complete = completeBootstrap(connecting, {
    admin: { socketAddress: { address: '127.0.0.1', portValue: adminPort } },
    runtimeValues: config.runtimeValues,
  });
  return {
    bootstrap: compiler.bootstrap(identity, withTelemetry(complete, proxy)),
    role: identity.role,
    ip: identity.ips[0] ?? '',
    adminPort,
    istioVersion: identity.metadata.ISTIO_VERSION,
    concurrency: config.concurrency,
    drainSeconds: toSeconds(config.drainDuration ?? '0s'),
    terminationDrainSeconds: toSeconds(config.terminationDrainDuration ?? '0s'),
    environment: config.proxyMetadata ?? {},
  };
}
