import { from } from '../../base/origin.ts';
import type { Cluster, Envoy } from '../../envoy/types.ts';
import { isWildcard } from '../../mesh/host.ts';
import { isHttp } from '../../mesh/protocol.ts';
import type { ServicePort } from '../../mesh/service.ts';
import type { HealthCheck } from '../../resources/health-check.ts';

type EnvoyCheck = Envoy<'envoy.config.core.v3.HealthCheck'>;

/** What a check has to know of the cluster that it is for. */
export interface Checked {
  readonly host: string;
  readonly port: ServicePort;
  readonly http2: boolean;
  readonly meshTls: boolean;
}

function suits(check: HealthCheck, { port, http2 }: Checked): boolean {
  // Envoy rejects a cluster that has a gRPC check and no HTTP/2.
  if (check.grpc && !http2) return false;
  if (check.ports) return check.ports.includes(port.port);
  return !check.http || port.protocol === 'AUTO' || isHttp(port.protocol);
}

const payload = (text: string): Envoy<'envoy.config.core.v3.HealthCheck.Payload'> => ({
  text: Buffer.from(text).toString('hex'),
});

function probe({ http, grpc, tcp }: HealthCheck, { host, http2, meshTls }: Checked): EnvoyCheck {
  if (tcp) {
    const send = tcp.send ? payload(tcp.send) : undefined;
    return { tcpHealthCheck: { send, receive: tcp.receive ? [payload(tcp.receive)] : undefined } };
  }
  // Envoy's default, the cluster's name, is not a valid host.
  const authority = http?.host ?? (isWildcard(host) ? 'localhost' : host);
  // A check passes no HTTP filter, so it announces HTTP to the server's sidecar by itself.
  const alpnProtocols = http2 ? ['istio-h2', 'istio', 'h2'] : ['istio-http/1.1', 'istio', 'http/1.1'];
  const tlsOptions = meshTls ? { alpnProtocols } : undefined;
  if (!http) return { tlsOptions, grpcHealthCheck: { serviceName: grpc?.service, authority } };
  const expectedStatuses = http.statuses?.map(([first, last]) => ({ start: `${first}`, end: `${last + 1}` }));
  const codecClientType = http2 ? 'HTTP2' : undefined;
  return { tlsOptions, httpHealthCheck: { host: authority, path: http.path, expectedStatuses, codecClientType } };
}

function envoyCheck(check: HealthCheck, checked: Checked): EnvoyCheck {
  const {
    interval = '5s',
    idleInterval = interval,
    timeout = '1s',
    healthyThreshold = 1,
    unhealthyThreshold = 2,
  } = check;
  return from(check, {
    timeout,
    interval,
    noTrafficInterval: idleInterval,
    healthyThreshold,
    unhealthyThreshold,
    ...probe(check, checked),
  });
}

/** Envoy takes one check for each cluster. */
export function healthCheckFields(checks: readonly HealthCheck[] | undefined, checked: Checked): Cluster | undefined {
  const check = checks?.find((each) => suits(each, checked));
  // Envoy would otherwise keep a removed endpoint for as long as it passes its checks.
  return check && from(check, { healthChecks: [envoyCheck(check, checked)], ignoreHealthOnHostRemoval: true });
}
