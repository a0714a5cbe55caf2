import type { ProxyConfig } from '../compile/proxy-config.ts';

export { nameOf } from '../compile/fault.ts';

export type ResourceKind = keyof ProxyConfig | 'secrets';

/** Delta, or state of the world. */
export type XdsForm = 'delta' | 'sotw';

export interface XdsResource {
  readonly name?: string | undefined;
  readonly clusterName?: string | undefined;
}

const MESSAGES = {
  clusters: 'envoy.config.cluster.v3.Cluster',
  endpoints: 'envoy.config.endpoint.v3.ClusterLoadAssignment',
  listeners: 'envoy.config.listener.v3.Listener',
  routes: 'envoy.config.route.v3.RouteConfiguration',
  extensionConfigs: 'envoy.config.core.v3.TypedExtensionConfig',
  secrets: 'envoy.extensions.transport_sockets.tls.v3.Secret',
} as const satisfies Record<ResourceKind, string>;

export interface ResourceType {
  readonly kind: ResourceKind;
  readonly message: (typeof MESSAGES)[ResourceKind];
  readonly url: string;
  /** Naming nothing subscribes to everything, and a state-of-the-world response must hold all of it. */
  readonly isRoot: boolean;
}

const types = (Object.keys(MESSAGES) as ResourceKind[]).map(
  (kind): ResourceType => ({
    kind,
    message: MESSAGES[kind],
    url: `type.googleapis.com/${MESSAGES[kind]}`,
    isRoot: kind === 'clusters' || kind === 'listeners',
  }),
);

export const TYPES_BY_URL: ReadonlyMap<string, ResourceType> = new Map(types.map((type) => [type.url, type]));
