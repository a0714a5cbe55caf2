import { any } from '../envoy/any.ts';
import type { Bootstrap, Envoy, JsonValue } from '../envoy/types.ts';

export interface BootstrapOptions {
  readonly admin: Envoy<'envoy.config.core.v3.Address'>;
  /** ProxyConfig's `runtimeValues`. An empty value removes a default. */
  readonly runtimeValues?: Readonly<Record<string, string>>;
}

/** What Istio's config counts on. With Envoy's own limit of 100, a regex as plain as `/[a-z]{200}` is rejected. */
const RUNTIME = {
  're2.max_program_size.error_level': '32768',
  'envoy.reloadable_features.http_reject_path_with_fragment': 'false',
};

function runtimeLayer(overrides: BootstrapOptions['runtimeValues']): Record<string, JsonValue> {
  const values = Object.entries({ ...RUNTIME, ...overrides }).filter(([, value]) => value !== '');
  return Object.fromEntries(
    values.map(([key, value]) => [key, value === 'true' || value === 'false' ? value === 'true' : value]),
  );
}

/** Adds to the part of a bootstrap that connects to the control plane all that the proxy's config relies on. */
export function completeBootstrap(base: Bootstrap, { admin, runtimeValues }: BootstrapOptions): Bootstrap {
  return {
    ...base,
    admin: { address: admin },
    layeredRuntime: {
      layers: [
        { name: 'global config', staticLayer: runtimeLayer(runtimeValues) },
        { name: 'admin', adminLayer: {} },
      ],
    },
    bootstrapExtensions: [
      {
        name: 'envoy.bootstrap.internal_listener',
        typedConfig: any('envoy.extensions.bootstrap.internal_listener.v3.InternalListener', {}),
      },
    ],
    // Istio ends the names of clusters and connection managers with `;`, since they hold dots.
    statsConfig: {
      useAllDefaultTags: false,
      statsTags: [
        { tagName: 'cluster_name', regex: '^cluster(\\.(.+);)' },
        { tagName: 'http_conn_manager_prefix', regex: '^http\\.(([^;]+);\\.)' },
        { tagName: 'listener_address', regex: '^listener\\.(([0-9a-f.:_]+_\\d+)\\.)' },
        { tagName: 'response_code', regex: '_rq(_(\\d{3}))$' },
        { tagName: 'response_code_class', regex: '_rq(_(\\dxx))$' },
      ],
    },
    // No limit, as in Istio. Envoy warns unless that is spelt out.
    overloadManager: {
      resourceMonitors: [
        {
          name: 'envoy.resource_monitors.global_downstream_max_connections',
          typedConfig: any('envoy.extensions.resource_monitors.downstream_connections.v3.DownstreamConnectionsConfig', {
            maxActiveDownstreamConnections: '2147483647',
          }),
        },
      ],
    },
  };
}
