import { typeNameOf, unpack } from '../envoy/any.ts';
import type { Any, Cluster, Filter, FilterChain, HttpFilter, Listener, TypedExtensionConfig } from '../envoy/types.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { ANNOUNCE_HTTP, withHttpProtocols, withoutPeerExchange } from './alpn.ts';
import { mapItems, onceEach, rewriter, withFields } from './rewrite.ts';

const CONNECTION_MANAGER = 'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager';
const ALPN = 'istio.envoy.config.filter.http.alpn.v2alpha1.FilterConfig';

/** Istio's filters that only observe traffic, by type and by name. */
export const OBSERVERS: ReadonlySet<string> = new Set([
  'stats.PluginConfig',
  'envoy.tcp.metadataexchange.config.MetadataExchange',
  'io.istio.http.peer_metadata.Config',
  'istio.stats',
  'istio.metadata_exchange',
]);

/** Whether a proxy that was built with these extensions lacks Istio's own. */
export function needsStandIns(extensions: ProxyIdentity['extensions']): boolean {
  return extensions === 'stock' || (extensions !== undefined && !extensions.includes('istio.alpn'));
}

interface AnyFilter {
  readonly name?: string;
  readonly typedConfig?: Any;
  readonly configDiscovery?: { readonly typeUrls?: readonly string[] };
}

/** What Envoy finds a filter's code by: its type, which a TypedStruct holds inside, or else its name. */
export function implementationOf({ name, typedConfig, configDiscovery }: AnyFilter): string {
  const struct = unpack(typedConfig, 'udpa.type.v1.TypedStruct') ?? unpack(typedConfig, 'xds.type.v3.TypedStruct');
  return typeNameOf(struct?.typeUrl ?? typedConfig?.['@type'] ?? configDiscovery?.typeUrls?.[0] ?? name ?? '');
}

const useEnvoyFactories = rewriter((fields) =>
  fields.factoryKey === 'istio.hashable_string' ? { ...fields, factoryKey: 'envoy.hashable_string' } : fields,
);

const withStockFactories = <Value extends AnyFilter>(filter: Value): Value =>
  implementationOf(filter).includes('.set_filter_state.') ? useEnvoyFactories(filter) : filter;

const standInFilter = <Value extends AnyFilter>(filter: Value): Value | undefined =>
  OBSERVERS.has(implementationOf(filter)) ? undefined : withStockFactories(filter);

const standInHttpFilter = (filter: HttpFilter): HttpFilter | undefined =>
  implementationOf(filter) === ALPN ? ANNOUNCE_HTTP : standInFilter(filter);

const standInNetworkFilter = onceEach((filter: Filter): Filter | undefined => {
  const manager = unpack(filter.typedConfig, CONNECTION_MANAGER);
  if (!manager) return standInFilter(filter);
  const typedConfig = withFields(manager, {
    httpFilters: mapItems(manager.httpFilters, standInHttpFilter),
    upgradeConfigs: mapItems(manager.upgradeConfigs, (upgrade) =>
      withFields(upgrade, { filters: mapItems(upgrade.filters, standInHttpFilter) }),
    ),
  });
  return withFields(filter, { typedConfig });
});

const standInChain = onceEach(
  (chain: FilterChain): FilterChain =>
    withFields(chain, {
      filters: mapItems(chain.filters, standInNetworkFilter),
      transportSocket: chain.transportSocket && withoutPeerExchange(chain.transportSocket),
    }),
);

export function standInListener(listener: Listener): Listener {
  return withFields(listener, {
    filterChains: mapItems(listener.filterChains, standInChain),
    defaultFilterChain: listener.defaultFilterChain && standInChain(listener.defaultFilterChain),
  });
}

export function standInCluster(cluster: Cluster): Cluster {
  return withFields(withHttpProtocols(cluster), {
    filters: mapItems(cluster.filters, standInFilter),
    transportSocket: cluster.transportSocket && withoutPeerExchange(cluster.transportSocket),
    transportSocketMatches: mapItems(cluster.transportSocketMatches, (match) =>
      withFields(match, { transportSocket: match.transportSocket && withoutPeerExchange(match.transportSocket) }),
    ),
  });
}

export function standInExtensionConfig(config: TypedExtensionConfig): TypedExtensionConfig {
  return withStockFactories(config);
}
