import type { Enums, Messages } from '../../generated/envoy/types.d.ts';

export type { Any, JsonObject, JsonValue } from './json.ts';

export type EnvoyTypeName = keyof Messages;

/** A message of Envoy's API in canonical proto JSON, by its full name. */
export type Envoy<Name extends EnvoyTypeName> = Messages[Name];
export type EnvoyEnum<Name extends keyof Enums> = Enums[Name];

export type Bootstrap = Envoy<'envoy.config.bootstrap.v3.Bootstrap'>;
export type Cluster = Envoy<'envoy.config.cluster.v3.Cluster'>;
export type ClusterLoadAssignment = Envoy<'envoy.config.endpoint.v3.ClusterLoadAssignment'>;
export type Filter = Envoy<'envoy.config.listener.v3.Filter'>;
export type FilterChain = Envoy<'envoy.config.listener.v3.FilterChain'>;
export type HttpConnectionManager =
  Envoy<'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager'>;
export type HttpFilter = Envoy<'envoy.extensions.filters.network.http_connection_manager.v3.HttpFilter'>;
export type Listener = Envoy<'envoy.config.listener.v3.Listener'>;
export type ListenerFilter = Envoy<'envoy.config.listener.v3.ListenerFilter'>;
export type Route = Envoy<'envoy.config.route.v3.Route'>;
export type RouteConfiguration = Envoy<'envoy.config.route.v3.RouteConfiguration'>;
export type Secret = Envoy<'envoy.extensions.transport_sockets.tls.v3.Secret'>;
export type TransportSocket = Envoy<'envoy.config.core.v3.TransportSocket'>;
export type TypedExtensionConfig = Envoy<'envoy.config.core.v3.TypedExtensionConfig'>;
export type VirtualHost = Envoy<'envoy.config.route.v3.VirtualHost'>;
