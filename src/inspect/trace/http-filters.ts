import { typeNameOf, unpack } from '../../envoy/any.ts';
import type { Any, HttpConnectionManager, HttpFilter, RouteConfiguration } from '../../envoy/types.ts';
import { configOf, decide, follow, unwrap } from './filter.ts';
import { reply } from './hop.ts';
import { HTTP_MODELS } from './http-models.ts';
import { decideWithMixer } from './mixer.ts';
import { header } from './request.ts';
import { enterRouter } from './router.ts';
import { chooseRoute, type HttpHop, levelsOf, type Routing } from './routing.ts';
import { cite, fork, type Way } from './way.ts';

const ROUTER = /^envoy\.(extensions\.filters\.http\.router\.v3\.Router|filters\.http\.router)$/;

/** A filter's settings at each level of the route. The most specific level says whether it runs. */
export function overridesOf(
  { name = '', disabled = false }: HttpFilter,
  routing: Routing,
): { readonly runs: boolean; readonly overrides: Any[] } {
  const given = levelsOf(routing).flatMap(({ typedPerFilterConfig: all = {} }) =>
    Object.hasOwn(all, name) ? [all[name] as Any] : [],
  );
  const wrapped = given.map(
    (each) => unpack(each, 'envoy.config.route.v3.FilterConfig') ?? { config: each, disabled: false },
  );
  const overrides = wrapped.flatMap(({ config }) => (config ? [unwrap(config)] : []));
  return { runs: wrapped[0] ? !wrapped[0].disabled && overrides[0]?.disabled !== true : !disabled, overrides };
}

function runFrom(hop: HttpHop, filters: readonly HttpFilter[], routing: Routing): Way {
  const [filter, ...rest] = filters;
  if (!filter) return enterRouter(hop, routing);
  const config = configOf(hop, filter);
  if (!config) return reply(hop, 500, 'filter', `${filter.name} has no extension config`, cite(filter));
  if (ROUTER.test(typeNameOf(config['@type']))) return enterRouter(hop, routing);
  const { runs, overrides } = overridesOf(filter, routing);
  // One that is off unless a route asks for it is not worth a step.
  if (!runs && filter.disabled && !overrides.length) return runFrom(hop, rest, routing);
  const decision = runs
    ? decideWithMixer(hop, filter, 'http', (own) => decide(HTTP_MODELS, hop, own, overrides))
    : { says: 'is turned off for this route', source: overrides[0] };
  return follow(hop, filter, decision, (next) =>
    decision?.reroutes ? routeAndRun(next as HttpHop, rest, routing.routes) : runFrom(next as HttpHop, rest, routing),
  );
}

/** Envoy picks a weighted cluster with the route. That shows before the router only if a filter has settings on one. */
function routeAndRun(hop: HttpHop, filters: readonly HttpFilter[], routes: RouteConfiguration): Way {
  return chooseRoute(hop, routes, (routing) => {
    const clusters = routing.route?.route?.weightedClusters?.clusters ?? [];
    if (!clusters.some(({ typedPerFilterConfig }) => typedPerFilterConfig)) return runFrom(hop, filters, routing);
    return fork(
      clusters,
      ({ weight = 0 }) => weight,
      (weighted) => runFrom(hop, filters, { ...routing, weighted }),
    );
  });
}

/** Chooses the route, and then runs the HTTP filters in order, as Envoy does. */
export function runHttpFilters(hop: HttpHop, manager: HttpConnectionManager, routes: RouteConfiguration): Way {
  const asked = /\bupgrade\b/i.test(header(hop.request, 'connection') ?? '')
    ? header(hop.request, 'upgrade')?.toLowerCase()
    : undefined;
  const { httpFilters = [], upgradeConfigs = [] } = manager;
  if (!asked || asked === 'h2c') return routeAndRun(hop, httpFilters, routes);
  const isAsked = ({ upgradeType }: { readonly upgradeType?: string }): boolean => upgradeType?.toLowerCase() === asked;
  const upgrade = upgradeConfigs.find(isAsked);
  return chooseRoute(hop, routes, (routing) => {
    const setting = routing.route?.route?.upgradeConfigs?.find(isAsked) ?? upgrade;
    if (setting && setting.enabled !== false) return runFrom(hop, upgrade?.filters ?? httpFilters, routing);
    return reply(hop, 403, 'filter', `the upgrade to ${asked} is not allowed`, cite(setting));
  });
}
