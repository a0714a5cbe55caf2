import { field, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import type { Filter, FilterChain, RouteConfiguration } from '../../envoy/types.ts';
import type { MtlsMode } from '../../mesh/peer-authentication.ts';
import { isHttp, isTcp } from '../../mesh/protocol.ts';
import type { Protocol } from '../../mesh/service.ts';
import type { InboundPort, ServedPort } from '../../view/listener/inbound.ts';
import type { ServerTlsSettings } from '../../view/listener/server-tls.ts';
import type { HttpSettings, NetworkSettings } from '../../view/listener/settings.ts';
import { hostPort } from '../../view/route/domains.ts';
import { INBOUND_PASSTHROUGH_CLUSTER, inboundClusterName } from '../cluster-name.ts';
import { madeBy } from '../config-path.ts';
import { TCP_METADATA_EXCHANGE } from '../metadata-exchange.ts';
import { ANY_PATH } from '../route/match.ts';
import { tcpSecurityFilters } from '../security/filters.ts';
import { statName } from '../stat-name.ts';
import { connectionManager } from './connection-manager.ts';
import { meshServerSocket } from './server-tls.ts';
import { type ChainMatch, MESH_ALPN, MESH_HTTP_ALPN, MESH_TCP_ALPN, PLAINTEXT_HTTP } from './sockets.ts';
import { streamFilters } from './tcp-proxy.ts';

/** One way in: which connections take it, whether mutual TLS ends here, and how the rest is read. */
type Door = readonly [match: ChainMatch, security: 'mtls' | 'as-is', payload: 'http' | 'tcp'];

const PLAINTEXT: ChainMatch = { transportProtocol: 'raw_buffer' };
const tls = (applicationProtocols?: readonly string[]): ChainMatch => ({
  transportProtocol: 'tls',
  applicationProtocols,
});

/** The application's own TLS, which the proxy passes on. */
const OTHER_TLS: Door = [tls(), 'as-is', 'tcp'];

const DOORS: Record<'http' | 'tcp' | 'detected', Record<MtlsMode, readonly Door[]>> = {
  http: {
    STRICT: [[tls(), 'mtls', 'http']],
    PERMISSIVE: [
      [tls(MESH_ALPN), 'mtls', 'http'],
      [PLAINTEXT, 'as-is', 'http'],
    ],
    DISABLE: [[PLAINTEXT, 'as-is', 'http']],
  },
  tcp: {
    STRICT: [[tls(), 'mtls', 'tcp']],
    PERMISSIVE: [[tls(MESH_ALPN), 'mtls', 'tcp'], OTHER_TLS, [PLAINTEXT, 'as-is', 'tcp']],
    DISABLE: [[PLAINTEXT, 'as-is', 'tcp']],
  },
  detected: {
    STRICT: [
      [tls(MESH_HTTP_ALPN), 'mtls', 'http'],
      [tls(), 'mtls', 'tcp'],
    ],
    PERMISSIVE: [
      [tls(MESH_HTTP_ALPN), 'mtls', 'http'],
      [PLAINTEXT_HTTP, 'as-is', 'http'],
      [tls(MESH_TCP_ALPN), 'mtls', 'tcp'],
      [PLAINTEXT, 'as-is', 'tcp'],
      OTHER_TLS,
    ],
    DISABLE: [
      [PLAINTEXT_HTTP, 'as-is', 'http'],
      [PLAINTEXT, 'as-is', 'tcp'],
    ],
  },
};

const protocolOf = (served: ServedPort | undefined): Protocol => served?.port.protocol ?? 'AUTO';

const clusterOf = (served: ServedPort | undefined): string =>
  served ? inboundClusterName(served.targetPort) : INBOUND_PASSTHROUGH_CLUSTER;

const inboundRoutes = query('inbound routes', (_db, served: ServedPort | undefined): RouteConfiguration => {
  const cluster = clusterOf(served);
  const port = served?.port.port ?? 0;
  const isGrpc = protocolOf(served).startsWith('GRPC');
  const route = {
    cluster,
    timeout: '0s',
    retryPolicy: isGrpc ? undefined : { retryOn: 'reset-before-request', numRetries: 2 },
    maxStreamDuration: { maxStreamDuration: '0s', grpcTimeoutHeaderMax: '0s' },
  };
  const decorator = from(served?.service, { operation: `${hostPort(served?.service.host ?? '', port)}/*` });
  return {
    name: cluster,
    virtualHosts: [
      {
        name: `inbound|http|${port}`,
        domains: ['*'],
        routes: [{ name: 'default', match: ANY_PATH, route, decorator }],
      },
    ],
    validateClusters: false,
  };
});

const httpFilters = query(
  'inbound HTTP filters',
  (db, served: ServedPort | undefined, settings: HttpSettings): readonly Filter[] => {
    const statPrefix = `${served ? `inbound_${served.address}_${served.targetPort}` : INBOUND_PASSTHROUGH_CLUSTER};`;
    const entry = { statPrefix, protocol: protocolOf(served), routes: inboundRoutes(db, served) };
    return [TCP_METADATA_EXCHANGE, connectionManager(db, entry, settings)];
  },
);

const NO_SERVICE = { host: '', name: '', namespace: '', registry: 'entry' } as const;

const tcpChain = query(
  'inbound TCP chain',
  (
    db,
    port: InboundPort,
    match: ChainMatch,
    socket: FilterChain['transportSocket'],
    network: NetworkSettings,
  ): FilterChain => {
    const { served, statPattern } = port;
    const cluster = clusterOf(served);
    const named = { port: served?.port ?? { name: 'virtualInbound', port: 0 }, targetPort: 'unread' } as const;
    const statPrefix = statPattern ? statName(statPattern, served?.service ?? NO_SERVICE, named) : cluster;
    const config = { ...from(field(port, 'statPattern'), { statPrefix }), cluster };
    const filters = [
      TCP_METADATA_EXCHANGE,
      ...tcpSecurityFilters(db, network.authorization),
      ...streamFilters(config, protocolOf(served), network),
    ];
    return chainOf(port, match, filters, socket, 'virtualInbound');
  },
);

function chainOf(
  port: InboundPort,
  match: ChainMatch,
  filters: readonly Filter[],
  transportSocket: FilterChain['transportSocket'],
  passthroughName: string,
): FilterChain {
  const { served, targetPort } = port;
  return from(field(port, 'targetPort', 'mtls'), {
    filterChainMatch: { destinationPort: targetPort || undefined, ...match },
    filters,
    metadata: served?.madeBy && madeBy('sidecar', served.madeBy),
    transportSocket,
    name: served ? `${served.address}_${targetPort}` : passthroughName,
  });
}

export const inboundChains = query(
  'inbound chains',
  (db, port: InboundPort, settings: HttpSettings, security: ServerTlsSettings): readonly FilterChain[] => {
    const protocol = protocolOf(port.served);
    const kind = isHttp(protocol) ? 'http' : isTcp(protocol) || protocol === 'UDP' ? 'tcp' : 'detected';
    return DOORS[kind][port.mtls].map(([match, encryption, payload]) => {
      const socket = encryption === 'mtls' ? meshServerSocket(db, security, payload === 'tcp') : undefined;
      return payload === 'tcp'
        ? tcpChain(db, port, match, socket, settings.network)
        : chainOf(port, match, httpFilters(db, port.served, settings), socket, 'virtualInbound-catchall-http');
    });
  },
);
