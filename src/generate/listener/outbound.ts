import { nonEmpty, present } from '../../base/collections.ts';
import { field, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import type { Filter, FilterChain, Listener } from '../../envoy/types.ts';
import type { HttpChain, StreamChain } from '../../view/listener/outbound-chains.ts';
import type { OutboundListener } from '../../view/listener/outbound-slot.ts';
import type { HttpSettings, NetworkSettings } from '../../view/listener/settings.ts';
import type { Capture } from '../../view/listener/sidecar-entrances.ts';
import type { UnknownTraffic } from '../../view/outbound-policy.ts';
import { addressOf } from '../address.ts';
import { BLACK_HOLE_CLUSTER, PASSTHROUGH_CLUSTER } from '../cluster-name.ts';
import { madeBy } from '../config-path.ts';
import { clusterName } from '../route/forward.ts';
import { accessLogs } from '../telemetry/access-log.ts';
import { connectionManager } from './connection-manager.ts';
import {
  balancing,
  captureSocket,
  HANDSHAKE_TIMEOUT,
  HTTP_INSPECTOR,
  listenerAt,
  OWN_SOCKET,
  PLAINTEXT_HTTP,
  streamMatch,
  TLS_INSPECTOR,
} from './sockets.ts';
import { blackHoleFilters, forwardingFilters, streamFilters } from './tcp-proxy.ts';

const unknownTrafficFilters = query(
  'unknown traffic filters',
  (_db, unknown: UnknownTraffic, network: NetworkSettings): readonly Filter[] => {
    const { to } = unknown;
    const cluster = to === 'nowhere' ? BLACK_HOLE_CLUSTER : to === 'anywhere' ? PASSTHROUGH_CLUSTER : clusterName(to);
    return streamFilters(from(unknown, { statPrefix: cluster, cluster }), 'TCP', network);
  },
);

const streamChain = query(
  'outbound stream chain',
  (_db, chain: StreamChain, network: NetworkSettings): FilterChain =>
    from(chain, {
      filterChainMatch: streamMatch(chain.serverNames, chain.ranges),
      filters: forwardingFilters(chain.forward, network),
      metadata: chain.madeBy && madeBy('virtual-service', chain.madeBy),
      transportSocketConnectTimeout: HANDSHAKE_TIMEOUT,
    }),
);

/** `http` is only for a listener with an HTTP chain: the others are then shared by all workloads. */
export const outboundListener = query(
  'outbound listener',
  (
    db,
    plan: OutboundListener,
    unknown: UnknownTraffic,
    network: NetworkSettings,
    http: HttpSettings | undefined,
  ): Listener => {
    const [address, ...otherAddresses] = plan.addresses;
    const place = listenerAt(address, plan.port);
    const httpChain = (chain: HttpChain): FilterChain =>
      from(chain, {
        filterChainMatch: chain.detected ? PLAINTEXT_HTTP : undefined,
        filters: http && [
          connectionManager(
            db,
            { statPrefix: `outbound_${place.name};`, protocol: chain.protocol, routes: chain.routeName },
            http,
          ),
        ],
        transportSocketConnectTimeout: HANDSHAKE_TIMEOUT,
      });
    const chains = plan.chains.map((chain) =>
      'routeName' in chain ? httpChain(chain) : streamChain(db, chain, network),
    );
    const matching = chains.filter(({ filterChainMatch }) => filterChainMatch);
    const fallback = chains.findLast(({ filterChainMatch }) => !filterChainMatch) ?? {
      name: 'PassthroughFilterChain',
      filterChainMatch: {},
      filters: unknownTrafficFilters(db, unknown, network),
    };
    const bySni = plan.chains.find((chain) => 'forward' in chain && chain.serverNames);
    const byDetection = plan.chains.find((chain) => 'routeName' in chain && chain.detected);
    return from(field(plan, 'addresses', 'port', 'opensSocket'), {
      ...place,
      additionalAddresses: nonEmpty(otherAddresses.map((other) => ({ address: addressOf(other, plan.port) }))),
      ...from(
        plan.chains,
        matching.length ? { filterChains: matching, defaultFilterChain: fallback } : { filterChains: [fallback] },
      ),
      listenerFilters: nonEmpty(
        present([bySni && from(bySni, TLS_INSPECTOR), byDetection && from(byDetection, HTTP_INSPECTOR)]),
      ),
      ...from(field(network, 'detectionTimeout'), {
        listenerFiltersTimeout: byDetection ? network.detectionTimeout : '0s',
      }),
      continueOnListenerFiltersTimeout: true,
      trafficDirection: 'OUTBOUND',
      ...balancing(network),
      ...(plan.opensSocket ? OWN_SOCKET : { bindToPort: false }),
    });
  },
);

/** Takes all captured outbound traffic, and hands each connection to the listener of its original destination. */
export const virtualOutbound = query(
  'virtual outbound listener',
  (db, capture: Capture, unknown: UnknownTraffic, network: NetworkSettings): Listener => ({
    name: 'virtualOutbound',
    ...captureSocket(capture),
    filterChains: [
      // A connection to the capture port itself would loop.
      {
        name: 'virtualOutbound-blackhole',
        ...from(capture, { filterChainMatch: { destinationPort: capture.port } }),
        filters: blackHoleFilters(network),
      },
      { name: 'virtualOutbound-catchall-tcp', filters: unknownTrafficFilters(db, unknown, network) },
    ],
    useOriginalDst: true,
    trafficDirection: 'OUTBOUND',
    accessLog: accessLogs(network.reporting.logging, 'listener'),
    ...OWN_SOCKET,
  }),
);
