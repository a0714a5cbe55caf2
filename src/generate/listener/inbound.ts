import { groupBy, nonEmpty, present } from '../../base/collections.ts';
import { field, fieldOfEach, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy, FilterChain, Listener, ListenerFilter } from '../../envoy/types.ts';
import type { InboundView } from '../../view/listener/inbound.ts';
import type { ServerTlsSettings } from '../../view/listener/server-tls.ts';
import type { HttpSettings, NetworkSettings } from '../../view/listener/settings.ts';
import type { Capture } from '../../view/listener/sidecar-entrances.ts';
import type { Batch } from '../batch.ts';
import { TCP_METADATA_EXCHANGE } from '../metadata-exchange.ts';
import { accessLogs } from '../telemetry/access-log.ts';
import { inboundChains } from './inbound-chains.ts';
import {
  balancing,
  type ChainMatch,
  captureSocket,
  HTTP_INSPECTOR,
  listenerAt,
  OWN_SOCKET,
  TLS_INSPECTOR,
} from './sockets.ts';
import { blackHoleFilters } from './tcp-proxy.ts';

type PortPredicate = Envoy<'envoy.config.listener.v3.ListenerFilterChainMatchPredicate'>;

const ORIGINAL_DESTINATION: ListenerFilter = {
  name: 'envoy.filters.listener.original_dst',
  typedConfig: any('envoy.extensions.filters.listener.original_dst.v3.OriginalDst', {}),
};

const ORIGINAL_SOURCE: ListenerFilter = {
  name: 'envoy.filters.listener.original_src',
  typedConfig: any('envoy.extensions.filters.listener.original_src.v3.OriginalSrc', { mark: 1337 }),
};

function onPorts(ports: readonly number[]): PortPredicate | undefined {
  const rules = ports
    .toSorted((a, b) => a - b)
    .map((port) => ({ destinationPortRange: { start: port || undefined, end: port + 1 } }));
  return rules.length > 1 ? { orMatch: { rules } } : rules[0];
}

/** An inspector waits for the client's first bytes, so it is off where no chain needs it: the server may speak first. */
function inspectors(chains: readonly FilterChain[]): ListenerFilter[] {
  const byPort = [...groupBy(chains, (chain) => chain.filterChainMatch?.destinationPort ?? 0)];
  const portsWhere = (needs: (match: ChainMatch) => boolean | undefined): { on: number[]; off: number[] } => {
    const on = byPort
      .filter(([, own]) => own.some((chain) => needs(chain.filterChainMatch ?? {})))
      .map(([port]) => port);
    return { on, off: byPort.map(([port]) => port).filter((port) => !on.includes(port)) };
  };
  const tls = portsWhere((match) => match.transportProtocol === 'tls');
  const http = portsWhere((match) => match.applicationProtocols?.includes('h2c'));
  const causes = fieldOfEach(chains, 'filterChainMatch');
  return present([
    tls.on.length > 0 &&
      from(causes, {
        ...TLS_INSPECTOR,
        filterDisabled: tls.on.includes(0) ? onPorts(tls.off) : { notMatch: onPorts(tls.on) },
      }),
    http.on.length > 0 && from(causes, { ...HTTP_INSPECTOR, filterDisabled: onPorts(http.off) }),
  ]);
}

function inboundListener(
  place: Listener,
  restorers: readonly ListenerFilter[],
  filterChains: readonly FilterChain[],
  network: NetworkSettings,
): Listener {
  return {
    ...place,
    filterChains,
    listenerFilters: nonEmpty([...restorers, ...inspectors(filterChains)]),
    ...from(field(network, 'detectionTimeout'), { listenerFiltersTimeout: network.detectionTimeout }),
    continueOnListenerFiltersTimeout: true,
    trafficDirection: 'INBOUND',
    ...balancing(network),
    accessLog: accessLogs(network.reporting.logging, 'listener'),
    ...OWN_SOCKET,
  };
}

/** A connection to the capture port itself would loop. */
const blackHoleChain = query(
  'inbound black hole',
  (_db, capture: Capture, network: NetworkSettings): FilterChain => ({
    ...from(capture, { filterChainMatch: { destinationPort: capture.port } }),
    filters: [TCP_METADATA_EXCHANGE, ...blackHoleFilters(network)],
    name: 'virtualInbound-blackhole',
  }),
);

export const inboundListeners = query(
  'inbound listeners',
  (db, { capture, ports }: InboundView, settings: HttpSettings, tls: ServerTlsSettings): Batch<Listener> => {
    const { network } = settings;
    const own = ports.flatMap((port) => {
      const { served } = port;
      if (!served?.opensSocket) return [];
      const place = listenerAt(served.address, served.targetPort);
      return [from(served, inboundListener(place, [], inboundChains(db, port, settings, tls), network))];
    });
    if (!capture) return { context: 'SIDECAR_INBOUND', resources: own };
    const place = from(capture, { name: 'virtualInbound', ...captureSocket(capture) });
    const restorers = present([ORIGINAL_DESTINATION, capture.transparent && from(capture, ORIGINAL_SOURCE)]);
    const chains = ports
      .filter(({ served }) => !served?.opensSocket)
      .flatMap((each) => inboundChains(db, each, settings, tls));
    const captured = inboundListener(place, restorers, [blackHoleChain(db, capture, network), ...chains], network);
    return { context: 'SIDECAR_INBOUND', resources: [captured, ...own] };
  },
);
