// From what an Envoy recorded to the parts of its config, and from those to the inputs behind them.
import type { ProbeRecord } from '../../adapt/local-probe.ts';
import { CONNECTION_MANAGER } from '../../adapt/stand-ins.ts';
import { present, uniqueBy } from '../../base/collections.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import { fieldOrigins, type Origin } from '../../base/origin.ts';
import type { ProxyConfig } from '../../compile/proxy-config.ts';
import { unpack } from '../../envoy/any.ts';
import type { HttpConnectionManager, HttpFilter } from '../../envoy/types.ts';
import { originsWithin, patchIndexOf } from '../../inspect/blame/attribution.ts';
import { findNamed } from '../../inspect/trace/hop.ts';
import { overridesOf } from '../../inspect/trace/http-filters.ts';
import type { Routing } from '../../inspect/trace/routing.ts';
import { idOf } from '../../resources/kinds.ts';
import type { EnvoyFilter } from '../../view/patch.ts';
import type { Model } from './model.ts';
import type { Observation } from './observer.ts';

/** What requests met in one proxy. */
export interface Reach {
  readonly proxy: string;
  /** The names of the listener, network and HTTP filters that ran. */
  readonly filters: ReadonlySet<string>;
  /** The inputs behind the routes, and the TCP chains, that were taken. */
  readonly routes: readonly Origin[];
  /** By `patchKey`. */
  readonly patches: ReadonlySet<string>;
}

interface Met {
  readonly filters: readonly { readonly name?: string }[];
  readonly routes: readonly Origin[];
  readonly origins: readonly Origin[];
  /** The listeners, route configurations and virtual hosts. */
  readonly resources: readonly (string | undefined)[];
}

export const patchKey = (object: ObjectId, index: number): string => `${object} ${index}`;

/** Of a value, less the lists in it of which a request meets only a part. */
function originsBeside<Value extends object>(value: Value | undefined, ...lists: (keyof Value)[]): Origin[] {
  return Object.entries(value ?? {}).flatMap(([key, inner]) =>
    lists.includes(key as keyof Value) ? [] : [...fieldOrigins(value as Value, key), ...originsWithin(inner)],
  );
}

const placesIn = (text: string | undefined): number[] => text?.split('/').map(Number) ?? [];

function routingOf(config: ProxyConfig, manager: HttpConnectionManager, record: ProbeRecord): Routing {
  const routes = manager.routeConfig ?? findNamed(config.routes, manager.rds?.routeConfigName) ?? {};
  const [hostAt = -1, routeAt = -1] = placesIn(record.route);
  const host = routes.virtualHosts?.[hostAt];
  const route = host?.routes?.[routeAt];
  const weighted = route?.route?.weightedClusters?.clusters?.find(({ name }) => name === record.cluster);
  return { routes, host, route, weighted };
}

function filtersRun(manager: HttpConnectionManager, routing: Routing, record: ProbeRecord): HttpFilter[] {
  const [last = -1, upgrade] = placesIn(record.filter);
  const all = upgrade === undefined ? manager.httpFilters : manager.upgradeConfigs?.[upgrade]?.filters;
  return (all ?? []).slice(0, last + 1).filter((filter) => overridesOf(filter, routing).runs);
}

function metBy(config: ProxyConfig, record: ProbeRecord): Met {
  const own = findNamed(config.listeners, record.listener);
  const listeners = present([own, own?.bindToPort === false && findNamed(config.listeners, 'virtualOutbound')]);
  const chain = record.chain === 'default' ? own?.defaultFilterChain : own?.filterChains?.[Number(record.chain)];
  const network = chain?.filters ?? [];
  const manager = unpack(network.at(-1)?.typedConfig, CONNECTION_MANAGER);
  const routing = manager && routingOf(config, manager, record);
  const http = manager && routing ? filtersRun(manager, routing, record) : [];
  const routes = manager ? originsWithin(routing?.route) : originsWithin(chain);
  const origins = [
    ...listeners.flatMap((listener) => originsBeside(listener, 'filterChains', 'defaultFilterChain')),
    ...originsBeside(chain, 'filters'),
    ...network.flatMap((filter) =>
      originsBeside(filter, ...(manager && filter === network.at(-1) ? ['typedConfig' as const] : [])),
    ),
    ...originsBeside(manager, 'httpFilters', 'routeConfig'),
    ...http.flatMap((filter) => [filter, findNamed(config.extensionConfigs, filter.name)].flatMap(originsWithin)),
    ...originsBeside(routing?.routes, 'virtualHosts'),
    ...originsBeside(routing?.host, 'routes'),
    ...routes,
  ];
  const filters = [...listeners.flatMap(({ listenerFilters = [] }) => listenerFilters), ...network, ...http];
  return {
    filters,
    routes,
    origins,
    resources: [...listeners, routing?.routes, routing?.host].map((each) => each?.name),
  };
}

/** Throws if Envoy rejected an object: its records are then about another config than the files'. */
export function reachOf(model: Model, { proxy, records, counters, withheld }: Observation): Reach {
  const { meshConfig: config, outcomes, withheld: foreseen } = model.compiled(proxy);
  const rejected = withheld.filter((id) => !foreseen.includes(id));
  if (records.length && rejected.length)
    throw new GlassmeshError(
      'proxy-rejected',
      `the Envoy of ${proxy} rejected ${rejected.join(', ')}, and runs without it`,
    );
  const met = uniqueBy(records, (record) => JSON.stringify(record)).map((record) => metBy(config, record));
  // By their counters, since a filter's own calls are in no record.
  const clusters = config.clusters.flat().filter(({ name = '', altStatName = name }) => {
    const prefix = `cluster.${altStatName.replaceAll(';', '').replaceAll(':', '_')}`;
    return counters.has(`${prefix}.upstream_rq_total`) || counters.has(`${prefix}.upstream_cx_total`);
  });
  const patches = new Set<string>();
  for (const origin of [...met.flatMap(({ origins }) => origins), ...clusters.flatMap(originsWithin)]) {
    const index = patchIndexOf(origin);
    if (index !== undefined) patches.add(patchKey(origin.object, index));
  }
  // These leave nothing in the config that could have an origin.
  const resources = new Set(met.flatMap((each) => each.resources));
  for (const { object, patch, outcome, effects = [] } of met.length ? outcomes() : []) {
    const { applyTo, patch: change } = model.filter(object)?.spec.configPatches?.[patch] ?? {};
    const isWhole = applyTo === 'BOOTSTRAP' || applyTo === 'LISTENER' || applyTo === 'CLUSTER';
    const isTraceless = applyTo === 'BOOTSTRAP' || change?.operation === 'REMOVE';
    if (outcome === 'applied' && isTraceless && (isWhole || effects.some(({ resource }) => resources.has(resource))))
      patches.add(patchKey(object, patch));
  }
  const filters = new Set(met.flatMap((each) => each.filters.flatMap(({ name }) => name ?? [])));
  return { proxy, filters, routes: met.flatMap(({ routes }) => routes), patches };
}

/** An EnvoyFilter that adds filters ran if one of those did. Any other ran if a request met one of its patches. */
export function hasRun(filter: EnvoyFilter, { patches }: Reach): boolean {
  const all = [...(filter.spec.configPatches ?? []).entries()];
  const adding = all.filter(
    ([, { applyTo, patch }]) => applyTo?.endsWith('_FILTER') && !/^(MERGE|REMOVE)/.test(patch?.operation ?? ''),
  );
  return (adding.length ? adding : all).some(([index]) => patches.has(patchKey(idOf(filter), index)));
}
