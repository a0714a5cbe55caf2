import { field, from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Cluster, Envoy } from '../../envoy/types.ts';
import type { TrafficPolicy } from '../../mesh/destination-rules.ts';
import { isHttp, isHttp2 } from '../../mesh/protocol.ts';
import type { ServicePort } from '../../mesh/service.ts';
import type { MeshSettings } from '../../mesh/settings.ts';
import type { ClusterClient } from '../../view/cluster-client.ts';
import { PRESERVE_HEADER_CASE } from '../header-case.ts';

const HTTP_OPTIONS = 'envoy.extensions.upstreams.http.v3.HttpProtocolOptions';
export type HttpOptions = Envoy<typeof HTTP_OPTIONS>;
type ConnectionPool = TrafficPolicy['connectionPool'];

/** Speaks to the server whichever version of HTTP the caller spoke. */
export function callersProtocol(preserveHeaderCase: boolean): HttpOptions {
  const httpProtocolOptions = preserveHeaderCase ? PRESERVE_HEADER_CASE : {};
  return { useDownstreamProtocolConfig: { httpProtocolOptions, http2ProtocolOptions: {} } };
}

/** Whether a client speaks HTTP/2 to a port that does not declare it. */
export function upgradesToHttp2(settings: MeshSettings, { protocol }: ServicePort, pool: ConnectionPool): boolean {
  const own = pool?.http?.h2UpgradePolicy;
  return own ? own === 'UPGRADE' : isHttp(protocol) && settings.h2UpgradePolicy === 'UPGRADE';
}

function protocolOptions(
  client: ClusterClient,
  { protocol }: ServicePort,
  pool: ConnectionPool,
  upgrade: boolean,
): HttpOptions | undefined {
  const keepsCase = client.preserveHeaderCase && (protocol === 'AUTO' || (isHttp(protocol) && !isHttp2(protocol)));
  const detected = protocol === 'AUTO' && client.role === 'sidecar';
  if (pool?.http?.useClientProtocol) return callersProtocol(keepsCase && !detected);
  if (detected) return callersProtocol(keepsCase);
  if (keepsCase) return { explicitHttpConfig: { httpProtocolOptions: PRESERVE_HEADER_CASE } };
  if (!upgrade && !isHttp2(protocol)) return undefined;
  const http = pool?.http;
  const streams = from(field(http, 'maxConcurrentStreams'), { maxConcurrentStreams: http?.maxConcurrentStreams });
  return { explicitHttpConfig: { http2ProtocolOptions: streams } };
}

function connectionLimits(pool: ConnectionPool): HttpOptions | undefined {
  const { http, tcp } = pool ?? {};
  const idling = http?.idleTimeout ? http : tcp;
  const isSet = idling?.idleTimeout || tcp?.maxConnectionDuration || http?.maxRequestsPerConnection;
  if (!isSet && !http?.maxConcurrentStreams) return undefined;
  return {
    commonHttpProtocolOptions: {
      ...from(field(idling, 'idleTimeout'), { idleTimeout: idling?.idleTimeout }),
      ...from(field(tcp, 'maxConnectionDuration'), { maxConnectionDuration: tcp?.maxConnectionDuration }),
      ...from(field(http, 'maxRequestsPerConnection'), { maxRequestsPerConnection: http?.maxRequestsPerConnection }),
    },
  };
}

/** None where Envoy's defaults will do. */
export function httpOptions(
  client: ClusterClient,
  port: ServicePort,
  pool: ConnectionPool,
  upgrade: boolean,
): HttpOptions | undefined {
  const protocol = protocolOptions(client, port, pool, upgrade);
  const limits = connectionLimits(pool);
  const sources = [
    field(pool?.http, 'useClientProtocol', 'h2UpgradePolicy'),
    field(port, 'protocol'),
    field(client, 'preserveHeaderCase'),
  ];
  return (protocol || limits) && { ...limits, ...from(sources, protocol) };
}

export const speaksHttp2 = (options: HttpOptions | undefined): boolean =>
  options?.explicitHttpConfig?.http2ProtocolOptions !== undefined;

export function httpOptionsField(options: HttpOptions | undefined): Cluster {
  if (!options) return {};
  const unsaid = !options.explicitHttpConfig && !options.useDownstreamProtocolConfig;
  const complete = unsaid ? { ...options, explicitHttpConfig: { httpProtocolOptions: {} } } : options;
  return { typedExtensionProtocolOptions: { [HTTP_OPTIONS]: any(HTTP_OPTIONS, complete) } };
}
