import { compareText, present } from '../../../base/collections.ts';
import { unpack } from '../../../envoy/any.ts';
import { chainsOf } from '../../../envoy/filter-chains.ts';
import type { Envoy, FilterChain, Listener } from '../../../envoy/types.ts';
import { describeMatch } from './routes.ts';
import { hostOf, type SectionOf, sameText } from './section.ts';

const CONNECTION_MANAGER = 'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager';
const TCP_PROXY = 'envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy';

const portOf = (listener: Listener): number => listener.address?.socketAddress?.portValue ?? 0;

const addressesOf = ({ address, additionalAddresses = [] }: Listener): string[] =>
  [address, ...additionalAddresses.map((additional) => additional.address)].map(hostOf);

function configOf<Name extends typeof CONNECTION_MANAGER | typeof TCP_PROXY>(
  chain: FilterChain,
  type: Name,
): Envoy<Name> | undefined {
  return chain.filters?.map((filter) => unpack(filter.typedConfig, type)).find(Boolean);
}

function typeOf(listener: Listener): string {
  const chains = chainsOf(listener);
  const proxiesTcp = chains
    .map((chain) => configOf(chain, TCP_PROXY))
    .some((tcp) => tcp && tcp.cluster !== 'BlackHoleCluster');
  return (
    present([chains.some((chain) => configOf(chain, CONNECTION_MANAGER)) && 'HTTP', proxiesTcp && 'TCP']).join('+') ||
    'UNKNOWN'
  );
}

function describeChainMatch({ filterChainMatch: match = {} }: FilterChain): string {
  const ranges = match.prefixRanges
    ?.map(({ addressPrefix, prefixLen = 0 }) => `${addressPrefix}/${prefixLen}`)
    .join(',');
  const conditions = {
    SNI: match.serverNames?.join(','),
    Trans: match.transportProtocol,
    App: match.applicationProtocols?.join(','),
    Addr: match.destinationPort ? `${ranges ?? '*'}:${match.destinationPort}` : ranges,
  };
  return (
    Object.entries(conditions)
      .flatMap(([label, value]) => (value ? `${label}: ${value}` : []))
      .join('; ') || 'ALL'
  );
}

function describeDestination(chain: FilterChain): string {
  const http = configOf(chain, CONNECTION_MANAGER);
  if (http?.rds) return `Route: ${http.rds.routeConfigName}`;
  if (http) {
    const routes = http.routeConfig?.virtualHosts?.flatMap((host) => host.routes ?? []) ?? [];
    const cluster = routes.length === 1 && routes[0]?.route?.cluster;
    return cluster ? `Cluster: ${cluster}` : `Inline Route: ${routes.map(describeMatch).join('; ')}`;
  }
  const tcp = configOf(chain, TCP_PROXY);
  const weighted = tcp?.weightedClusters?.clusters?.map(({ name, weight }) => `${name} (${weight})`).join(', ');
  return tcp ? `Cluster: ${weighted ?? tcp.cluster}` : (chain.filters?.at(-1)?.name ?? '-');
}

export const listenerSection: SectionOf = (config, { address, port, type, verbose }) => {
  const resources = config.listeners
    .filter((listener) => !address || addressesOf(listener).some((own) => sameText(own, address)))
    .filter((listener) => (!port || portOf(listener) === port) && (!type || sameText(typeOf(listener), type)))
    .sort((a, b) => portOf(a) - portOf(b) || compareText(hostOf(a.address), hostOf(b.address)));
  return {
    resources,
    header: ['ADDRESSES', 'PORT', ...(verbose ? ['MATCH', 'DESTINATION'] : ['TYPE'])],
    rows: resources.flatMap((listener) => {
      const start = [addressesOf(listener).join(','), String(portOf(listener))];
      if (!verbose) return [[...start, typeOf(listener)]];
      return chainsOf(listener).map((chain) => [...start, describeChainMatch(chain), describeDestination(chain)]);
    }),
  };
};
