// Has an Envoy write down which chain, filters, route and cluster each request met. Nothing that it sends changes.
import { any, unpack } from '../envoy/any.ts';
import type { Filter, FilterChain, HttpFilter, Listener, Route, RouteConfiguration } from '../envoy/types.ts';
import { fileLog, withFilter } from '../generate/telemetry/access-log.ts';
import { NOT_ON_CONNECTING } from './metrics/loggers.ts';
import { CONNECTION_MANAGER, TCP_PROXY } from './stand-ins.ts';

/** One line of a probe's file: a request, or a TCP connection. Numbers are places in the config's lists. */
export interface ProbeRecord {
  readonly listener: string;
  /** `default` for the default chain. */
  readonly chain: string;
  /** The last HTTP filter that the request came to, as `FILTER`, or `FILTER/UPGRADE` in an upgrade's own list. */
  readonly filter?: string;
  /** `VIRTUAL_HOST/ROUTE`. */
  readonly route?: string;
  readonly cluster?: string;
  /** Envoy's `%RESPONSE_CODE%`, `%RESPONSE_FLAGS%` and `%RESPONSE_CODE_DETAILS%`. */
  readonly status?: number;
  readonly flags?: string;
  readonly details?: string;
}

const KEY = 'glassmesh.probe';

const mark = (place: string): HttpFilter => ({
  name: KEY,
  typedConfig: any('envoy.extensions.filters.http.set_filter_state.v3.Config', {
    onRequestHeaders: [
      { objectKey: KEY, factoryKey: 'envoy.string', formatString: { textFormatSource: { inlineString: place } } },
    ],
  }),
});

const marked = (filters: readonly HttpFilter[] | undefined, suffix = ''): HttpFilter[] | undefined =>
  filters?.flatMap((filter, at) => [mark(`${at}${suffix}`), filter]);

const tagged = (route: Route, place: string): Route => ({
  ...route,
  metadata: { ...route.metadata, filterMetadata: { ...route.metadata?.filterMetadata, [KEY]: { place } } },
});

export function probeRoutes(routes: RouteConfiguration): RouteConfiguration {
  return {
    ...routes,
    virtualHosts: routes.virtualHosts?.map((host, hostAt) => ({
      ...host,
      routes: host.routes?.map((route, at) => tagged(route, `${hostAt}/${at}`)),
    })),
  };
}

function probeFilter(filter: Filter, path: string, listener: string, chain: string): Filter {
  const jsonFormat = {
    listener: listener.replaceAll('%', '%%'),
    chain,
    filter: `%FILTER_STATE(${KEY}:PLAIN)%`,
    route: `%METADATA(ROUTE:${KEY}:place)%`,
    cluster: '%UPSTREAM_CLUSTER_RAW%',
    status: '%RESPONSE_CODE%',
    flags: '%RESPONSE_FLAGS%',
    details: '%RESPONSE_CODE_DETAILS%',
  };
  const log = withFilter(fileLog(path, { jsonFormat, omitEmptyValues: true }), NOT_ON_CONNECTING);
  const proxy = unpack(filter.typedConfig, TCP_PROXY);
  if (proxy)
    return { ...filter, typedConfig: any(TCP_PROXY, { ...proxy, accessLog: [...(proxy.accessLog ?? []), log] }) };
  const manager = unpack(filter.typedConfig, CONNECTION_MANAGER);
  if (!manager) return filter;
  const typedConfig = any(CONNECTION_MANAGER, {
    ...manager,
    accessLog: [...(manager.accessLog ?? []), log],
    httpFilters: marked(manager.httpFilters),
    upgradeConfigs: manager.upgradeConfigs?.map((each, at) => ({ ...each, filters: marked(each.filters, `/${at}`) })),
    routeConfig: manager.routeConfig && probeRoutes(manager.routeConfig),
  });
  return { ...filter, typedConfig };
}

export function probeListener(listener: Listener, path: string): Listener {
  const probeChain = (chain: FilterChain, place: number | 'default'): FilterChain => ({
    ...chain,
    filters: chain.filters?.map((filter) => probeFilter(filter, path, listener.name ?? '', `${place}`)),
  });
  return {
    ...listener,
    filterChains: listener.filterChains?.map(probeChain),
    defaultFilterChain: listener.defaultFilterChain && probeChain(listener.defaultFilterChain, 'default'),
  };
}
