import { present } from '../../base/collections.ts';
import { fieldOrigins, type PlacedOrigin, type PlaceOrigin } from '../../base/origin.ts';
import type { ProxyConfig } from '../../compile/proxy-config.ts';
import { unpack } from '../../envoy/any.ts';
import type { Route, RouteConfiguration } from '../../envoy/types.ts';
import { MANAGER_TYPE } from '../../patch/filters.ts';
import { originsWithin } from '../blame/attribution.ts';
import { matchSummary } from '../diff/item-names.ts';
import { citeObjects } from './filters.ts';

export interface DescribedRoute {
  readonly configuration: string;
  readonly virtualHost: string;
  readonly name?: string;
  readonly match: string;
  readonly action: string;
  /** The rule or the patch that made it, and then the patches that changed it. None for a service's default route. */
  readonly origins: readonly PlacedOrigin[];
}

export function actionOf({ route, redirect, directResponse }: Route): string {
  if (directResponse) return `answers ${directResponse.status}`;
  if (redirect) return `redirects to ${redirect.hostRedirect ?? ''}${redirect.pathRedirect ?? ''}`.replace(/ to $/, '');
  const shares = route?.weightedClusters?.clusters?.map(({ name, weight = 0 }) => `${name} (${weight})`);
  return shares?.join(', ') ?? route?.cluster ?? `the cluster in the header ${route?.clusterHeader}`;
}

function inlineRoutes({ listeners }: ProxyConfig): Set<RouteConfiguration> {
  const filters = listeners
    .flat()
    .flatMap(({ filterChains = [] }) => filterChains.flatMap((each) => each.filters ?? []));
  return new Set(present(filters.map(({ typedConfig }) => unpack(typedConfig, MANAGER_TYPE)?.routeConfig)));
}

/** Every HTTP route, in the order in which each virtual host tries them. */
export function routesOf(config: ProxyConfig, place: PlaceOrigin): DescribedRoute[] {
  return [...inlineRoutes(config), ...config.routes.flat()].flatMap(({ name: configuration = '', virtualHosts = [] }) =>
    virtualHosts.flatMap(({ name: virtualHost = '', routes = [] }) =>
      routes.map((route) => {
        const rules = fieldOrigins(route, 'match').filter(({ object }) =>
          /^(VirtualService|Ingress|RouteRule)\//.test(object),
        );
        const patches = originsWithin(route).filter(({ object }) => object.startsWith('EnvoyFilter/'));
        const origins = citeObjects([...rules, ...patches], place);
        return {
          configuration,
          virtualHost,
          name: route.name,
          match: matchSummary(route),
          action: actionOf(route),
          origins,
        };
      }),
    ),
  );
}
