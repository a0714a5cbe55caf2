import { HTTP_FILTERS, LISTENER_FILTERS, NETWORK_FILTERS } from './catalog.ts';

const LISTENER = 'envoy.config.listener.v3';
const ROUTE = 'envoy.config.route.v3';
const CLUSTER = 'envoy.config.cluster.v3.Cluster';
const HTTP = 'envoy.extensions.filters.http';
const SOCKETS = 'envoy.extensions.transport_sockets';
const MANAGER = 'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager';

const fieldsByCategory: Readonly<Record<string, readonly string[]>> = {
  [`${LISTENER_FILTERS} envoy.filters.udp_listener`]: [`${LISTENER}.Listener.listener_filters`],
  [NETWORK_FILTERS]: [`${LISTENER}.FilterChain.filters`],
  [HTTP_FILTERS]: [`${MANAGER}.http_filters`, `${MANAGER}.UpgradeConfig.filters`],
  [`${HTTP_FILTERS} envoy.filters.http.upstream`]: [
    'envoy.extensions.common.matching.v3.ExtensionWithMatcher.extension_config',
  ],
  'envoy.filters.http.upstream': [
    `${HTTP}.router.v3.Router.upstream_http_filters`,
    'envoy.extensions.upstreams.http.v3.HttpProtocolOptions.http_filters',
  ],
  'envoy.filters.upstream_network': [`${CLUSTER}.filters`],
  'envoy.transport_sockets.downstream': [`${LISTENER}.FilterChain.transport_socket`],
  'envoy.transport_sockets.upstream': [
    `${CLUSTER}.transport_socket`,
    `${CLUSTER}.TransportSocketMatch.transport_socket`,
    `${SOCKETS}.proxy_protocol.v3.ProxyProtocolUpstreamTransport.transport_socket`,
    `${SOCKETS}.http_11_proxy.v3.Http11ProxyUpstreamTransport.transport_socket`,
    `${SOCKETS}.internal_upstream.v3.InternalUpstreamTransport.transport_socket`,
  ],
  'envoy.access_loggers': [
    `${LISTENER}.Listener.access_log`,
    `${MANAGER}.access_log`,
    'envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy.access_log',
    `${HTTP}.router.v3.Router.upstream_log`,
  ],
  'envoy.tracers': [`${MANAGER}.Tracing.provider`],
  'envoy.http.original_ip_detection': [`${MANAGER}.original_ip_detection_extensions`],
  'envoy.http.early_header_mutation': [`${MANAGER}.early_header_mutation_extensions`],
  'envoy.compression.compressor': [`${HTTP}.compressor.v3.Compressor.compressor_library`],
  'envoy.compression.decompressor': [`${HTTP}.decompressor.v3.Decompressor.decompressor_library`],
  'envoy.http.stateful_session': [`${HTTP}.stateful_session.v3.StatefulSession.session_state`],
  'envoy.retry_host_predicates': [`${ROUTE}.RetryPolicy.retry_host_predicate`],
  'envoy.retry_priorities': [`${ROUTE}.RetryPolicy.retry_priority`],
  'envoy.path.match': [`${ROUTE}.RouteMatch.path_match_policy`],
  'envoy.path.rewrite': [`${ROUTE}.RouteAction.path_rewrite_policy`],
  'envoy.stats_sinks': ['envoy.config.bootstrap.v3.Bootstrap.stats_sinks'],
  'envoy.bootstrap': ['envoy.config.bootstrap.v3.Bootstrap.bootstrap_extensions'],
};

/**
 * The fields whose `typed_config` Envoy always unpacks, with the categories in which it looks for the extension.
 * Any other Any may be opaque to it, as metadata and a Wasm plugin's configuration are, and is left alone.
 */
export const EXTENSION_POINTS: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries(fieldsByCategory).flatMap(([categories, fields]) =>
    fields.map((field) => [field, categories.split(' ')] as const),
  ),
);

/** What an extension config may be for. Only the filter that asks for it says which. */
export const DISCOVERED_CATEGORIES = [
  HTTP_FILTERS,
  NETWORK_FILTERS,
  LISTENER_FILTERS,
  'envoy.filters.http.upstream',
  'envoy.filters.udp.session',
  'envoy.filters.upstream_network',
];
