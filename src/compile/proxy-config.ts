import type {
  Cluster,
  ClusterLoadAssignment,
  Listener,
  RouteConfiguration,
  TypedExtensionConfig,
} from '../envoy/types.ts';

/**
 * One type's resources, in a few lists that proxies share. A list and a resource stay the same object for as long as
 * they are unchanged, so encodings and comparisons can be cached by identity.
 */
export type Parts<Resource> = readonly (readonly Resource[])[];

/** All that one proxy is sent, apart from secrets. */
export interface ProxyConfig {
  readonly listeners: Parts<Listener>;
  readonly routes: Parts<RouteConfiguration>;
  readonly clusters: Parts<Cluster>;
  readonly endpoints: Parts<ClusterLoadAssignment>;
  readonly extensionConfigs: Parts<TypedExtensionConfig>;
}

export const NO_CONFIG: ProxyConfig = { listeners: [], routes: [], clusters: [], endpoints: [], extensionConfigs: [] };

export const CONFIG_TYPES = Object.keys(NO_CONFIG) as readonly (keyof ProxyConfig)[];
