import { byIdentity } from '../base/cached.ts';
import { unique } from '../base/collections.ts';
import type { ProxyConfig } from '../compile/proxy-config.ts';
import { unpack } from '../envoy/any.ts';
import { chainsOf } from '../envoy/filter-chains.ts';
import type { Cluster, Listener } from '../envoy/types.ts';
import type { List } from './entry.ts';
import type { Names } from './names.ts';
import { nameOf } from './resource-types.ts';

/** The endpoints that these clusters wait for. */
export const endpointNames = byIdentity(
  (clusters: List): Names =>
    new Set(
      (clusters as readonly Cluster[])
        .filter((cluster) => cluster.type === 'EDS')
        .map((cluster) => cluster.edsClusterConfig?.serviceName ?? nameOf(cluster)),
    ),
);

const CONNECTION_MANAGER = 'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager';

/** The routes that these listeners wait for, each with where it is to come from. */
export const routeSources = byIdentity((listeners: List): ReadonlyMap<string, string> => {
  const sources = new Map<string, string>();
  for (const listener of listeners as readonly Listener[]) {
    for (const filter of chainsOf(listener).flatMap((chain) => chain.filters ?? [])) {
      const rds = unpack(filter.typedConfig, CONNECTION_MANAGER)?.rds;
      if (rds?.routeConfigName) sources.set(rds.routeConfigName, JSON.stringify(rds.configSource));
    }
  }
  return sources;
});

// Any extension may hold an SdsSecretConfig, so this goes by shape. Shared values are walked once.
const secretsIn: (value: object) => readonly string[] = byIdentity((value: object) => {
  if ('sdsConfig' in value && 'name' in value && typeof value.name === 'string') return [value.name];
  const nested = Object.values(value).flatMap((item) => (typeof item === 'object' && item ? secretsIn(item) : []));
  return unique(nested);
});

export function secretNames({ listeners, clusters, extensionConfigs }: ProxyConfig): Names {
  return new Set([...listeners, ...clusters, ...extensionConfigs].flatMap(secretsIn));
}
