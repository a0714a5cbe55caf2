import { field, from } from '../../base/origin.ts';
import { merge } from '../../envoy/merge.ts';
import type { Envoy, EnvoyEnum, Route } from '../../envoy/types.ts';
import type { Istio } from '../../resources/istio.ts';
import type { HttpMatch, HttpRules, ResolvedRule } from '../../view/route/http-rules.ts';
import type { RouteDefaults } from '../../view/routes.ts';
import { madeBy } from '../config-path.ts';
import { forwarding, soleTarget } from './forward.ts';
import { headerChanges } from './headers.ts';
import { matchesEverything, routeMatch } from './match.ts';
import { perRouteFilters } from './per-route-filters.ts';

/** Envoy's default, 301, has no entry of its own. */
const REDIRECT_CODES = new Map<
  number,
  EnvoyEnum<'envoy.config.route.v3.RedirectAction.RedirectResponseCode'> | undefined
>([
  [301, undefined],
  [302, 'FOUND'],
  [303, 'SEE_OTHER'],
  [307, 'TEMPORARY_REDIRECT'],
  [308, 'PERMANENT_REDIRECT'],
]);

function redirecting(
  redirect: Istio<'istio.networking.v1alpha3.HTTPRedirect'>,
  entrance: HttpRules,
): Envoy<'envoy.config.route.v3.RedirectAction'> | undefined {
  const { uri = '', authority, scheme, redirectCode = 301 } = redirect;
  if (!REDIRECT_CODES.has(redirectCode)) return undefined;
  const port = redirect.derivePort === 'FROM_REQUEST_PORT' ? entrance.port : redirect.port;
  const isImplied = ['http:80', 'https:443'].includes(`${scheme ?? (entrance.tls ? 'https' : 'http')}:${port}`);
  return from(redirect, {
    schemeRedirect: scheme,
    hostRedirect: authority,
    ...from(field(entrance, 'port', 'tls'), { portRedirect: isImplied ? undefined : port || undefined }),
    pathRedirect: uri,
    responseCode: REDIRECT_CODES.get(redirectCode),
  });
}

function actionOf(resolved: ResolvedRule, owner: HttpRules, defaults: RouteDefaults): Route {
  const { rule } = resolved;
  if (rule.redirect) return from(field(rule, 'redirect'), { redirect: redirecting(rule.redirect, owner) });
  if (!rule.directResponse) return { route: forwarding(resolved, defaults) };
  const { status, body } = rule.directResponse;
  const hasBody = body?.string !== undefined || body?.bytes !== undefined;
  return from(field(rule, 'directResponse'), {
    directResponse: { status, body: hasBody ? { inlineString: body.string, inlineBytes: body.bytes } : undefined },
  });
}

function routeFor(resolved: ResolvedRule, condition: HttpMatch | undefined, owner: HttpRules, action: Route): Route {
  const { rule } = resolved;
  const match = routeMatch(condition, owner.byElement);
  const target = action.route && soleTarget(resolved);
  const { host, port } = target?.cluster ?? { host: owner.name, port: owner.port };
  const path =
    match.prefix === undefined
      ? (match.path ?? match.safeRegex?.regex ?? (match.safeRegex ? '' : '/*'))
      : `${match.prefix}*`;
  const name = condition?.name ? `${rule.name ?? ''}.${condition.name}` : rule.name;
  return from(rule, {
    ...from([field(rule, 'name'), field(condition, 'name')], { name }),
    ...from(condition, { match }),
    ...action,
    metadata: madeBy('virtual-service', owner),
    ...from([field(condition, 'uri'), target?.cluster ?? field(owner, 'name', 'port')], {
      decorator: { operation: `${host}:${port}${path}` },
    }),
    typedPerFilterConfig: perRouteFilters(rule),
    ...headerChanges(rule.headers, target?.headers),
    ...from(field(condition, 'statPrefix'), { statPrefix: condition?.statPrefix }),
  });
}

/** One route for each match, up to the first that takes every request. */
export function httpRoutes(owner: HttpRules, defaults: RouteDefaults): readonly Route[] {
  const routes: Route[] = [];
  for (const resolved of owner.rules) {
    const action = actionOf(resolved, owner, defaults);
    for (const condition of resolved.matches) {
      const plain = routeFor(resolved, condition, owner, action);
      const { envoy } = resolved.rule;
      const route = envoy ? merge('envoy.config.route.v3.Route', plain, envoy) : plain;
      routes.push(route);
      if (matchesEverything(route.match)) return routes;
    }
  }
  return routes;
}
