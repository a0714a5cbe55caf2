import { groupBy, unique, uniqueBy } from '../../base/collections.ts';
import { fieldOrigins, type Origin, type PlacedOrigin, type PlaceOrigin } from '../../base/origin.ts';
import { unpack } from '../../envoy/any.ts';
import { chainsOf } from '../../envoy/filter-chains.ts';
import type { FilterChain, Listener } from '../../envoy/types.ts';
import { MANAGER_TYPE } from '../../patch/filters.ts';
import { pathOfPatch } from '../../view/patch.ts';
import { originsWithin, patchIndexOf } from '../blame/attribution.ts';
import { chainName } from '../diff/item-names.ts';
import { holds } from '../trace/listener.ts';

interface DescribedFilter {
  readonly level: 'listener' | 'network' | 'http';
  readonly name: string;
  /** What put it there, and then the patches and policies that shape it. None for one of Istio's own. */
  readonly origins: readonly PlacedOrigin[];
}

/** The filter chains that run the same filters, from the same sources. */
export interface Pipeline {
  readonly direction: 'inbound' | 'outbound' | 'gateway';
  readonly listeners: readonly string[];
  readonly chains: readonly string[];
  readonly filters: readonly DescribedFilter[];
}

const SHAPERS = /^(EnvoyFilter|AuthorizationPolicy|RequestAuthentication|Telemetry)\//;

/** A patch stands for all that it set, and any other object for all of its fields. */
export function citeObjects(origins: readonly Origin[], place: PlaceOrigin): PlacedOrigin[] {
  return uniqueBy(origins, (origin) => `${origin.object} ${patchIndexOf(origin)}`).map((origin) => {
    const patch = patchIndexOf(origin);
    return place({ object: origin.object, path: patch === undefined ? origin.path : pathOfPatch(patch) });
  });
}

function describeFilter(
  level: DescribedFilter['level'],
  filter: { readonly name?: string },
  config: unknown,
  place: PlaceOrigin,
): DescribedFilter {
  const origins = [...fieldOrigins(filter, 'name'), ...originsWithin(config)];
  const shaping = origins.filter(({ object }) => SHAPERS.test(object));
  const ordered = [...shaping.filter(({ indirect }) => !indirect), ...shaping];
  return { level, name: filter.name ?? '', origins: citeObjects(ordered, place) };
}

function filtersOf(listener: Listener, chain: FilterChain, place: PlaceOrigin): DescribedFilter[] {
  const network = (chain.filters ?? []).flatMap((filter) => {
    const manager = unpack(filter.typedConfig, MANAGER_TYPE);
    if (!manager) return describeFilter('network', filter, filter, place);
    const { httpFilters = [], routeConfig: _routes, ...own } = manager;
    return [
      describeFilter('network', filter, own, place),
      ...httpFilters.map((each) => describeFilter('http', each, each, place)),
    ];
  });
  const port = chain.filterChainMatch?.destinationPort ?? 0;
  const inspectors = (listener.listenerFilters ?? []).filter(
    ({ filterDisabled }) => !(filterDisabled && holds(filterDisabled, port)),
  );
  return [...inspectors.map((each) => describeFilter('listener', each, each, place)), ...network];
}

/** Each distinct run of filters, in the order in which a connection or a request meets them. Those of the served ports come first. */
export function pipelinesOf(listeners: readonly Listener[], isGateway: boolean, place: PlaceOrigin): Pipeline[] {
  const chains = listeners.flatMap((listener) => {
    const side = listener.trafficDirection === 'INBOUND' ? 'inbound' : 'outbound';
    return chainsOf(listener).map((chain) => ({
      direction: isGateway ? ('gateway' as const) : (side as Pipeline['direction']),
      listener: listener.name ?? '',
      chain: chainName(chain),
      filters: filtersOf(listener, chain, place),
    }));
  });
  const rank = ({ direction, chains: names, filters }: Pipeline): number =>
    4 * Number(direction === 'outbound') +
    2 * Number(names.every((name) => name.startsWith('virtual'))) +
    Number(filters.every(({ level }) => level !== 'http'));
  return [...groupBy(chains, ({ direction, filters }) => JSON.stringify([direction, filters])).values()]
    .map((alike) => ({
      direction: alike[0].direction,
      listeners: unique(alike.map(({ listener }) => listener)),
      chains: unique(alike.map(({ chain }) => chain)),
      filters: alike[0].filters,
    }))
    .sort((a, b) => rank(a) - rank(b));
}
