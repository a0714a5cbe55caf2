import { present } from '../../base/collections.ts';
import { field } from '../../base/origin.ts';
import type { Envoy, Route, RouteConfiguration, VirtualHost } from '../../envoy/types.ts';
import { listValues } from '../../patch/miss.ts';
import { nearest } from '../../resources/nearest.ts';
import { matchSummary } from '../diff/item-names.ts';
import { type Hop, step } from './hop.ts';
import { type HttpRequest, header } from './request.ts';
import { chooseHost, hostToMatch, routeMiss } from './route-match.ts';
import { after, chance, cite, namedIn, type Step, shareOf, type Way } from './way.ts';

export interface HttpHop extends Hop {
  readonly request: HttpRequest;
}

/** What Envoy has chosen for a request before the filters run. */
export interface Routing {
  readonly routes: RouteConfiguration;
  readonly host?: VirtualHost;
  readonly route?: Route;
  readonly weighted?: Envoy<'envoy.config.route.v3.WeightedCluster.ClusterWeight'>;
  /** The virtual host sends the request to HTTPS. */
  readonly needsTls?: boolean;
}

/** The holders of settings that apply to a request, the most specific first. */
export function levelsOf({
  weighted,
  route,
  host,
  routes,
}: Routing): (Route | VirtualHost | RouteConfiguration | NonNullable<Routing['weighted']>)[] {
  return present([weighted, route, host, routes]);
}

export function citeRoute(route: Route, ...sources: Parameters<typeof cite>): Step['origins'] {
  const origins = cite(...sources, field(route, 'match'), route);
  return origins.length ? origins : namedIn(route.metadata);
}

function whyNoHost({ name, virtualHosts = [] }: RouteConfiguration, host: string): string {
  const domains = virtualHosts.flatMap((each) => each.domains ?? []);
  const similar = nearest(host, domains);
  const known = similar ? `; the nearest is "${similar}"` : domains.length ? `; they have ${listValues(domains)}` : '';
  return `no virtual host of the route configuration ${name} has the domain "${host}"${known}`;
}

function tryRoutes(hop: HttpHop, routing: Routing, from: number, next: (routing: Routing) => Way): Way {
  const { routes = [] } = routing.host ?? {};
  const skipped: Step[] = [];
  for (let at = from; at < routes.length; at++) {
    const route = routes[at] as Route;
    const { match = {} } = route;
    const name = `#${at + 1} ${route.name ? `"${route.name}" (${matchSummary(route)})` : matchSummary(route)}`;
    const miss = routeMiss(match, routing.routes, hop, hop.request);
    if (miss) {
      skipped.push(
        step(
          hop,
          'route',
          `${name}: ${miss.reason}`,
          citeRoute(route, miss.source),
          miss.uncertain ? 'uncertain' : 'skipped',
        ),
      );
      continue;
    }
    const take = (): Way =>
      after([step(hop, 'route', `${name} matches`, citeRoute(route))], next({ ...routing, route }));
    const leave = (): Way =>
      after(
        [step(hop, 'route', `${name}: its runtime fraction leaves this share out`, citeRoute(route), 'skipped')],
        tryRoutes(hop, routing, at + 1, next),
      );
    return after(skipped, chance(match.runtimeFraction ? shareOf(match.runtimeFraction.defaultValue) : 1, take, leave));
  }
  return after(skipped, next(routing));
}

/** Picks the virtual host and the first route that matches. `next` hears of it even if there is none. */
export function chooseRoute(hop: HttpHop, routes: RouteConfiguration, next: (routing: Routing) => Way): Way {
  const wanted = hostToMatch(routes, hop.request);
  const found = chooseHost(routes, wanted);
  if (!found)
    return after([step(hop, 'host', whyNoHost(routes, wanted), cite(field(routes, 'name')))], next({ routes }));
  const { host, domain } = found;
  const steps = [
    step(
      hop,
      'host',
      `${host.name} of the route configuration ${routes.name}, by its domain "${domain}"`,
      cite(field(host, 'domains'), host),
    ),
  ];
  if (host.matcher)
    steps.push(
      step(
        hop,
        'route',
        'a matcher tree picks the route, and is not evaluated',
        cite(field(host, 'matcher')),
        'uncertain',
      ),
    );
  const isExempt = host.requireTls === 'EXTERNAL_ONLY' && header(hop.request, 'x-envoy-internal') === 'true';
  const needsTls = !!host.requireTls && !isExempt && header(hop.request, 'x-forwarded-proto') !== 'https';
  return after(steps, needsTls ? next({ routes, host, needsTls }) : tryRoutes(hop, { routes, host }, 0, next));
}
