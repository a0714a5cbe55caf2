import { byIdentity } from '../../base/cached.ts';
import { groupBy, present } from '../../base/collections.ts';
import { unpack } from '../../envoy/any.ts';
import { chainsOf } from '../../envoy/filter-chains.ts';
import type { Any, FilterChain, HttpConnectionManager, HttpFilter, RouteConfiguration } from '../../envoy/types.ts';
import { MANAGER_TYPE } from '../../patch/filters.ts';
import type { Patch } from '../../view/patch.ts';
import type { View } from './views.ts';

/** One HTTP connection manager of a proxy. */
export interface Manager {
  readonly listener: string;
  readonly chain: FilterChain;
  readonly config: HttpConnectionManager;
  readonly routes: RouteConfiguration | undefined;
}

export const managersOf = byIdentity(({ draft: { config } }: View): readonly Manager[] => {
  const routes = new Map(config.routes.flat().map((each) => [each.name, each]));
  return config.listeners.flat().flatMap((listener) =>
    chainsOf(listener).flatMap((chain) =>
      present((chain.filters ?? []).map(({ typedConfig }) => unpack(typedConfig, MANAGER_TYPE))).map((manager) => ({
        listener: listener.name ?? '',
        chain,
        config: manager,
        routes: manager.routeConfig ?? routes.get(manager.rds?.routeConfigName),
      })),
    ),
  );
});

const insertsByName = byIdentity(({ draft }: View) =>
  groupBy(
    draft.selection.patches.filter(({ applyTo, operation }) => applyTo === 'HTTP_FILTER' && operation !== 'MERGE'),
    ({ value }) => value.name,
  ),
);

/** The patch that put a filter in. A later MERGE makes a copy, which is then known only by its name. */
export function makerOf(view: View, filter: HttpFilter): Patch | undefined {
  const named = insertsByName(view).get(filter.name);
  if (!named) return undefined;
  const sameType = named.filter(
    ({ value }) => (value as HttpFilter).typedConfig?.['@type'] === filter.typedConfig?.['@type'],
  );
  return named.find(({ value }) => value === filter) ?? (sameType.length === 1 ? sameType[0] : undefined);
}

/** The filters that patches put in a manager, in running order. */
export function addedFilters(view: View, { config }: Manager): { filter: HttpFilter; patch: Patch }[] {
  return (config.httpFilters ?? []).flatMap((filter) => {
    const patch = makerOf(view, filter);
    return patch ? [{ filter, patch }] : [];
  });
}

/** Every `typed_per_filter_config` entry of a route configuration, by the filter name that it is keyed by. */
export const overridesIn = byIdentity(
  (routes: RouteConfiguration): ReadonlyMap<string, readonly (readonly [string, Any])[]> => {
    const hosts = routes.virtualHosts ?? [];
    const holders = [routes, ...hosts, ...hosts.flatMap((host) => host.routes ?? [])];
    return groupBy(
      holders.flatMap((each) => Object.entries(each.typedPerFilterConfig ?? {})),
      ([name]) => name,
    );
  },
);
