import { present } from '../base/collections.ts';
import { typeNameOf, unpack } from '../envoy/any.ts';
import type {
  Any,
  Cluster,
  Filter,
  FilterChain,
  HttpConnectionManager,
  HttpFilter,
  Listener,
  TypedExtensionConfig,
} from '../envoy/types.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { ANNOUNCE_HTTP, withHttpProtocols, withoutPeerExchange } from './alpn.ts';
import { canRecordMetrics, meterHttp, meterTcp } from './metrics/loggers.ts';
import { type Reporter, withServiceName } from './metrics/tags.ts';
import { mapItems, onceEach, rewriter, withFields } from './rewrite.ts';
import { followingCallers } from './sampling.ts';

export const CONNECTION_MANAGER = 'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager';
export const TCP_PROXY = 'envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy';
const SERVER_TLS = 'envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext';
const STATS = 'stats.PluginConfig';
const ALPN = 'istio.envoy.config.filter.http.alpn.v2alpha1.FilterConfig';

/** Istio's filters that only observe traffic, by type and by name. */
export const OBSERVERS: ReadonlySet<string> = new Set([
  STATS,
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

const standInHttpFilters = onceEach((filters: readonly HttpFilter[]) => mapItems(filters, standInHttpFilter));

const statsAmong = (filters: readonly AnyFilter[] = []): Any[] =>
  present(filters.map((filter) => implementationOf(filter) === STATS && filter.typedConfig));

function standInManager(manager: HttpConnectionManager, reporter: Reporter | undefined): HttpConnectionManager {
  const metered = reporter ? meterHttp(manager, statsAmong(manager.httpFilters), reporter) : manager;
  return withFields(followingCallers(metered), {
    httpFilters: manager.httpFilters && standInHttpFilters(manager.httpFilters),
    upgradeConfigs: mapItems(manager.upgradeConfigs, (upgrade) =>
      withFields(upgrade, { filters: mapItems(upgrade.filters, standInHttpFilter) }),
    ),
  });
}

/** Without a reporter, Istio's metrics are left out. */
function chainAdapter(reporter: Reporter | undefined): (chain: FilterChain) => FilterChain {
  const standInNetworkFilter = onceEach((filter: Filter): Filter | undefined => {
    const manager = unpack(filter.typedConfig, CONNECTION_MANAGER);
    return manager
      ? withFields(filter, { typedConfig: standInManager(manager, reporter) as Any })
      : standInFilter(filter);
  });
  const filtersAdapter = (endsTls: boolean): ((filters: readonly Filter[]) => readonly Filter[] | undefined) =>
    onceEach((filters) =>
      mapItems(filters, (filter) => {
        const proxy = reporter && unpack(filter.typedConfig, TCP_PROXY);
        if (!proxy) return standInNetworkFilter(filter);
        return withFields(filter, { typedConfig: meterTcp(proxy, statsAmong(filters), reporter, endsTls) as Any });
      }),
    );
  const [afterTls, asItComes] = [filtersAdapter(true), filtersAdapter(false)];
  return onceEach((chain) => {
    const { filters, transportSocket } = chain;
    return withFields(chain, {
      filters: filters && (unpack(transportSocket?.typedConfig, SERVER_TLS) ? afterTls : asItComes)(filters),
      transportSocket: transportSocket && withoutPeerExchange(transportSocket),
    });
  });
}

const CHAIN_ADAPTERS = {
  inbound: chainAdapter('destination'),
  outbound: chainAdapter('source'),
  unmetered: chainAdapter(undefined),
};

export function standInListener(listener: Listener, extensions: ProxyIdentity['extensions'] = 'stock'): Listener {
  const direction = listener.trafficDirection === 'INBOUND' ? 'inbound' : 'outbound';
  const standInChain = CHAIN_ADAPTERS[canRecordMetrics(extensions) ? direction : 'unmetered'];
  return withFields(listener, {
    filterChains: mapItems(listener.filterChains, standInChain),
    defaultFilterChain: listener.defaultFilterChain && standInChain(listener.defaultFilterChain),
  });
}

export function standInCluster(cluster: Cluster): Cluster {
  return withFields(withServiceName(withHttpProtocols(cluster)), {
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
