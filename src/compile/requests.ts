// What Envoy asks for next, once it has a listener or a cluster.

import { cached } from '../base/cached.ts';
import { cachedByChunk, joined } from '../base/chunks.ts';
import { keepList, present, unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { typeNameOf, unpack } from '../envoy/any.ts';
import { decode } from '../envoy/decode.ts';
import { envoySchema } from '../envoy/envoy-schema.ts';
import { chainsOf } from '../envoy/filter-chains.ts';
import type { Fields } from '../envoy/json.ts';
import type { Any, Cluster, HttpConnectionManager, Listener } from '../envoy/types.ts';
import { MANAGER_TYPE } from '../patch/filters.ts';
import type { Plan } from '../patch/plan.ts';
import type { Parts } from './proxy-config.ts';

const NO_NAMES: readonly string[] = [];

/** Envoy reads a TypedStruct as the type that it names. */
function managerIn(config: Any | undefined): HttpConnectionManager | undefined {
  const struct = unpack(config, 'udpa.type.v1.TypedStruct') ?? unpack(config, 'xds.type.v3.TypedStruct');
  if (!struct) return unpack(config, MANAGER_TYPE);
  if (typeNameOf(struct.typeUrl ?? '') !== MANAGER_TYPE) return undefined;
  return decode(envoySchema, MANAGER_TYPE, struct.value ?? {}).value as HttpConnectionManager;
}

const routeNamesOf = cached('route names', (_db, listeners: readonly Listener[]): readonly string[] => {
  const filters = listeners.flatMap(chainsOf).flatMap((chain) => chain.filters ?? []);
  return unique(present(filters.map(({ typedConfig }) => managerIn(typedConfig)?.rds?.routeConfigName)));
});

/** Filters of every kind can be discovered, also those within other filters, so this goes by shape. */
function discoveredIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  // Within a TypedStruct, a field keeps its author's spelling.
  const { name, config_discovery: written, configDiscovery = written } = value as Fields;
  return configDiscovery && typeof name === 'string' ? [name] : Object.values(value).flatMap(discoveredIn);
}

const extensionNamesOf = cached('extension names', (_db, holder: object) => unique(discoveredIn(holder)));

const endpointNamesOf = cachedByChunk(
  'endpoint names',
  (_db, clusters: readonly Cluster[]): readonly string[] =>
    unique(
      present(clusters.map(({ edsClusterConfig, name }) => edsClusterConfig && (edsClusterConfig.serviceName ?? name))),
    ),
  (chunks) => {
    const names = joined(chunks);
    return keepList(names, unique(names));
  },
);

export function routeNames(db: Database, parts: Parts<Listener>): readonly string[] {
  const lists = parts.map((part) => routeNamesOf(db, part)).filter((names) => names.length);
  // Usually one list has them all, and as a key it is cheapest as it is.
  return lists.length > 1 ? unique(lists.flat()) : (lists[0] ?? NO_NAMES);
}

/** Nothing that is generated asks for an extension config, so clusters and routes are searched through their patches. */
export function extensionNames(
  db: Database,
  parts: Parts<Listener>,
  { sides, extensionConfigs }: Plan,
): readonly string[] {
  if (!extensionConfigs.length) return NO_NAMES;
  const lists = Object.values(sides).flatMap(({ routes, clusters, addedClusters }) => [
    routes,
    clusters,
    addedClusters,
  ]);
  const patches = [...lists.flatMap((list) => list.patches), ...extensionConfigs];
  return unique([...parts.flat(), ...patches.map(({ value }) => value)].flatMap((each) => extensionNamesOf(db, each)));
}

/** The endpoint lists that each part asks for. Only a patch can make two parts ask for the same one. */
export function endpointNames(db: Database, parts: Parts<Cluster>, patched: boolean): Parts<string> {
  const lists = parts.map((part) => endpointNamesOf(db, part)).filter((names) => names.length);
  if (!patched || lists.length < 2) return lists;
  const seen = new Set<string>();
  return lists.map((names) => {
    const fresh = names.filter((name) => seen.size < seen.add(name).size);
    return fresh.length === names.length ? names : fresh;
  });
}
