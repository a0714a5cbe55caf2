import { nonEmpty, present } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { any } from '../../envoy/any.ts';
import type { Filter, FilterChain, Listener, ListenerFilter } from '../../envoy/types.ts';
import type { GatewayChain, GatewayListener } from '../../view/listener/gateway.ts';
import type { ServerTlsSettings } from '../../view/listener/server-tls.ts';
import type { HttpSettings } from '../../view/listener/settings.ts';
import { TCP_METADATA_EXCHANGE } from '../metadata-exchange.ts';
import { tcpSecurityFilters } from '../security/filters.ts';
import { accessLogs } from '../telemetry/access-log.ts';
import { connectionManager } from './connection-manager.ts';
import { gatewayServerSocket } from './server-tls.ts';
import {
  balancing,
  type ChainMatch,
  HANDSHAKE_TIMEOUT,
  listenerAt,
  MESH_ALPN,
  OWN_SOCKET,
  streamMatch,
  TLS_INSPECTOR,
} from './sockets.ts';
import { forwardingFilters, sniName } from './tcp-proxy.ts';

const PROXY_PROTOCOL: ListenerFilter = {
  name: 'envoy.filters.listener.proxy_protocol',
  typedConfig: any('envoy.extensions.filters.listener.proxy_protocol.v3.ProxyProtocol', {}),
};

function matchOf(chain: GatewayChain): ChainMatch | undefined {
  const to = 'forward' in chain ? chain.forward.to : undefined;
  if (to && 'cluster' in to && to.bySni) return { serverNames: [sniName(to.cluster)], applicationProtocols: MESH_ALPN };
  return streamMatch(chain.serverNames);
}

function filtersOf(db: Database, chain: GatewayChain, listenerName: string, settings: HttpSettings): Filter[] {
  if ('forward' in chain) {
    const fromMesh = chain.tls?.mode === 'ISTIO_MUTUAL';
    const { to } = chain.forward;
    // As in Istio, what passes through by the name of a cluster is left to the sidecar at its destination.
    const security = 'cluster' in to && to.bySni ? [] : tcpSecurityFilters(db, settings.network.authorization);
    return present([
      fromMesh && TCP_METADATA_EXCHANGE,
      ...security,
      ...forwardingFilters(chain.forward, settings.network),
    ]);
  }
  const { routeName, protocol, statPrefix = `outbound_${listenerName};` } = chain;
  return [connectionManager(db, { statPrefix, protocol, routes: routeName }, settings)];
}

const filterChain = query(
  'gateway chain',
  (db, chain: GatewayChain, listenerName: string, settings: HttpSettings, tls: ServerTlsSettings): FilterChain =>
    from(chain, {
      filterChainMatch: matchOf(chain),
      filters: filtersOf(db, chain, listenerName, settings),
      transportSocket: chain.tls && gatewayServerSocket(chain.tls, tls, 'forward' in chain),
      transportSocketConnectTimeout: HANDSHAKE_TIMEOUT,
    }),
);

export const gatewayListener = query(
  'gateway listener',
  (db, plan: GatewayListener, settings: HttpSettings, tls: ServerTlsSettings): Listener => {
    const { network, topology } = settings;
    const place = listenerAt(plan.address, plan.port);
    const inspected = plan.chains.filter((chain) => chain.serverNames ?? chain.tls ?? matchOf(chain));
    return from(field(plan, 'address', 'port'), {
      ...place,
      filterChains: plan.chains.map((chain) => filterChain(db, chain, place.name, settings, tls)),
      listenerFilters: nonEmpty(
        present([
          topology?.proxyProtocol && from(field(topology, 'proxyProtocol'), PROXY_PROTOCOL),
          inspected[0] && from(inspected[0], TLS_INSPECTOR),
        ]),
      ),
      trafficDirection: 'OUTBOUND',
      ...balancing(network),
      accessLog: accessLogs(network.reporting.logging, 'listener'),
      ...OWN_SOCKET,
    });
  },
);
