import { unpack } from '../../envoy/any.ts';
import type { FilterChain, Listener, RouteConfiguration } from '../../envoy/types.ts';
import { MANAGER_TYPE } from '../../patch/filters.ts';
import { chainName } from '../diff/item-names.ts';
import { holds } from '../trace/listener.ts';
import type { PicturedChain, PicturedFilter } from './parts.ts';
import { sharesOf } from './routes.ts';
import { inside, itemsOf, partOf, type Spot } from './spot.ts';

const TCP_PROXY = 'envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy';
const SERVER_TLS = 'envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext';

/** Gives a route table its number: one that is named, or one that is inline at a spot. */
export type NumberTable = (table: string | readonly [RouteConfiguration, Spot]) => number | undefined;

const filterPart = (level: PicturedFilter['level'], filter: { name?: string }, spot: Spot): PicturedFilter => ({
  level,
  ...partOf(filter.name ?? '', filter, spot),
});

function pictureChain(chain: FilterChain, spot: Spot, numberOf: NumberTable): PicturedChain {
  const tls = unpack(chain.transportSocket?.typedConfig, SERVER_TLS);
  let routeTable: number | undefined;
  const filters = itemsOf(spot, 'filters', chain.filters).flatMap(([filter, own]) => {
    const manager = unpack(filter.typedConfig, MANAGER_TYPE);
    if (!manager) return filterPart('network', filter, own);
    const { httpFilters, routeConfig, ...settings } = manager;
    const config = inside(own, 'typedConfig');
    routeTable = numberOf(
      routeConfig ? [routeConfig, inside(config, 'routeConfig')] : (manager.rds?.routeConfigName ?? ''),
    );
    return [
      filterPart('network', { ...filter, ...{ typedConfig: settings } }, own),
      ...itemsOf(config, 'httpFilters', httpFilters).map(([each, its]) => filterPart('http', each, its)),
    ];
  });
  return {
    ...partOf(chainName(chain), chain, spot),
    tls: tls && (tls.requireClientCertificate ? 'mutual' : 'simple'),
    filters,
    routeTable,
    to: sharesOf(unpack(chain.filters?.at(-1)?.typedConfig, TCP_PROXY)),
  };
}

export function pictureChains(listener: Listener, spot: Spot, numberOf: NumberTable): PicturedChain[] {
  const { filterChains, defaultFilterChain: fallback, listenerFilters } = listener;
  const inspectors = itemsOf(spot, 'listenerFilters', listenerFilters);
  const chains = itemsOf(spot, 'filterChains', filterChains);
  if (fallback) chains.push([fallback, inside(spot, 'defaultFilterChain')]);
  const rank = ({ name, routeTable, tls }: PicturedChain): number =>
    4 * Number(name.startsWith('virtual')) + 2 * Number(routeTable === undefined) + Number(!tls);
  return chains
    .map(([chain, own]) => {
      const port = chain.filterChainMatch?.destinationPort ?? 0;
      const first = inspectors
        .filter(([{ filterDisabled }]) => !(filterDisabled && holds(filterDisabled, port)))
        .map(([filter, its]) => filterPart('listener', filter, its));
      const pictured = pictureChain(chain, own, numberOf);
      return { ...pictured, filters: [...first, ...pictured.filters] };
    })
    .sort((a, b) => rank(a) - rank(b));
}
