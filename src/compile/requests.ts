// What Envoy asks for next, once it has a listener or a cluster.
import { cached } from '../base/cached.ts';
import { present, unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { unpack } from '../envoy/any.ts';
import type { Cluster, Listener } from '../envoy/types.ts';
import { MANAGER_TYPE } from '../patch/filters.ts';
import type { Parts } from './proxy-config.ts';

export interface Requests {
  readonly routes: readonly string[];
  readonly extensionConfigs: readonly string[];
}

interface Discoverable {
  readonly name?: string;
  readonly configDiscovery?: object;
}

const discovered = (filters: readonly Discoverable[] = []): string[] =>
  present(filters.map(({ name, configDiscovery }) => configDiscovery && name));

const join = (all: readonly Requests[]): Requests => ({
  routes: unique(all.flatMap(({ routes }) => routes)),
  extensionConfigs: unique(all.flatMap(({ extensionConfigs }) => extensionConfigs)),
});

function requestsOfListener({ filterChains = [], defaultFilterChain, listenerFilters }: Listener): Requests {
  const filters = [...filterChains, defaultFilterChain].flatMap((chain) => chain?.filters ?? []);
  const managers = present(filters.map(({ typedConfig }) => unpack(typedConfig, MANAGER_TYPE)));
  const httpFilters = managers.flatMap(({ httpFilters = [], upgradeConfigs = [] }) => [
    ...httpFilters,
    ...upgradeConfigs.flatMap((upgrade) => upgrade.filters ?? []),
  ]);
  return {
    routes: present(managers.map(({ rds }) => rds?.routeConfigName)),
    extensionConfigs: [listenerFilters, filters, httpFilters].flatMap(discovered),
  };
}

const requestsOfList = cached('listener requests', (_db, listeners: readonly Listener[]) =>
  join(listeners.map(requestsOfListener)),
);

const endpointNamesOf = cached('endpoint names', (_db, clusters: readonly Cluster[]): readonly string[] =>
  unique(
    present(
      clusters.map(({ type, edsClusterConfig, name }) => type === 'EDS' && (edsClusterConfig?.serviceName ?? name)),
    ),
  ),
);

export function requestsOfListeners(db: Database, parts: Parts<Listener>): Requests {
  return join(parts.map((part) => requestsOfList(db, part)));
}

/** The endpoint lists that each part asks for. Only a patch can make two parts ask for the same one. */
export function requestsOfClusters(db: Database, parts: Parts<Cluster>, patched: boolean): Parts<string> {
  const lists = parts.map((part) => endpointNamesOf(db, part)).filter((names) => names.length);
  if (!patched || lists.length < 2) return lists;
  const seen = new Set<string>();
  return lists.map((names) => {
    const fresh = names.filter((name) => seen.size < seen.add(name).size);
    return fresh.length === names.length ? names : fresh;
  });
}
