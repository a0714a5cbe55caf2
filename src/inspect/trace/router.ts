import { present } from '../../base/collections.ts';
import { field } from '../../base/origin.ts';
import type { Envoy, Route } from '../../envoy/types.ts';
import { enterCluster } from './cluster.ts';
import { applyHeader, describeChanges } from './header-changes.ts';
import { notEvaluated, reply, step } from './hop.ts';
import { authorityOf, type HttpRequest, header, setHeader } from './request.ts';
import { locationOf, REDIRECT_STATUSES, rewriteHost, rewritePath } from './rewrites.ts';
import { citeRoute, type HttpHop, levelsOf, type Routing } from './routing.ts';
import { after, cite, fork, percent, type Step, shareOf, type Way } from './way.ts';

type RouteAction = Envoy<'envoy.config.route.v3.RouteAction'>;

const MISSING_CLUSTER_STATUSES = { SERVICE_UNAVAILABLE: 503, NOT_FOUND: 404, INTERNAL_SERVER_ERROR: 500 };

/** Each level removes headers and then adds its own. The least specific has the last word, unless the routes say otherwise. */
function changeHeaders(request: HttpRequest, routing: Routing): HttpRequest {
  const levels = levelsOf(routing);
  return (routing.routes.mostSpecificHeaderMutationsWins ? levels.toReversed() : levels).reduce(
    (before, { requestHeadersToRemove = [], requestHeadersToAdd = [] }) => {
      const rest = requestHeadersToRemove.reduce((each, name) => setHeader(each, name, undefined), before);
      return requestHeadersToAdd.reduce((each, option) => applyHeader(each, option, rest), rest);
    },
    request,
  );
}

function policySteps(hop: HttpHop, { host, routes }: Routing, action: RouteAction): Step[] {
  const { timeout = '15s', retryPolicy = host?.retryPolicy } = action;
  const limits = present([
    timeout !== '0s' && `times out after ${timeout}`,
    retryPolicy?.retryOn !== undefined &&
      `retries up to ${retryPolicy.numRetries ?? 1} times on ${retryPolicy.retryOn}`,
  ]);
  const origins = cite(field(action, 'timeout', 'retryPolicy'));
  const mirrors = action.requestMirrorPolicies ?? host?.requestMirrorPolicies ?? routes.requestMirrorPolicies ?? [];
  return [
    ...(limits.length && (timeout !== '0s' || origins.length) ? [step(hop, 'route', limits.join('; '), origins)] : []),
    ...mirrors.map((mirror) => {
      const share = mirror.runtimeFraction ? shareOf(mirror.runtimeFraction.defaultValue) : 1;
      return step(
        hop,
        'route',
        `mirrors ${percent(share)}% of requests to ${mirror.cluster}, and drops the answers`,
        cite(mirror),
      );
    }),
    ...notEvaluated(hop, 'route', action, [
      'pathRewritePolicy',
      'clusterSpecifierPlugin',
      'inlineClusterSpecifierPlugin',
      'internalRedirectPolicy',
    ]),
  ];
}

function forward(hop: HttpHop, routing: Routing, route: Route, action: RouteAction): Way {
  const { weighted } = routing;
  const changed = changeHeaders(hop.request, routing);
  const path = rewritePath(changed, route, action);
  const host = weighted?.hostRewriteLiteral ?? rewriteHost(changed, action);
  const headerChanges = describeChanges(hop.request, changed);
  const headerSources = levelsOf(routing).map((level) => field(level, 'requestHeadersToAdd', 'requestHeadersToRemove'));
  const steps = present([
    headerChanges !== undefined && step(hop, 'route', headerChanges, citeRoute(route, ...headerSources)),
    path !== header(changed, ':path') &&
      step(
        hop,
        'route',
        `rewrites the path to ${path}`,
        citeRoute(route, field(action, 'prefixRewrite', 'regexRewrite')),
      ),
    host !== authorityOf(changed) &&
      step(hop, 'route', `rewrites the host to ${host}`, citeRoute(route, field(action, 'hostRewriteLiteral'))),
  ]);
  const { clusterHeader } = weighted ?? action;
  const name = clusterHeader ? header(hop.request, clusterHeader) : (weighted?.name ?? action.cluster);
  const missing = MISSING_CLUSTER_STATUSES[action.clusterNotFoundResponseCode ?? 'SERVICE_UNAVAILABLE'];
  const request = setHeader(setHeader(changed, ':path', path), ':authority', host);
  const source = weighted ? field(weighted, 'name') : field(action, 'cluster');
  return after(
    steps,
    enterCluster(
      { ...hop, request },
      { name: name ?? '', source, http: { missing, rewritesHost: action.autoHostRewrite } },
    ),
  );
}

/** What the router does with the route that was chosen. */
export function enterRouter(hop: HttpHop, routing: Routing): Way {
  const { request } = hop;
  const { host, route } = routing;
  if (routing.needsTls) {
    const location = `https://${authorityOf(request)}${header(request, ':path')}`;
    return reply(
      hop,
      301,
      'route',
      `the host requires TLS, and redirects to ${location}`,
      cite(field(host, 'requireTls')),
      location,
    );
  }
  if (route?.redirect) {
    const location = locationOf(request, route, route.redirect);
    const status = REDIRECT_STATUSES[route.redirect.responseCode ?? 'MOVED_PERMANENTLY'];
    return reply(
      hop,
      status,
      'route',
      `redirects to ${location}`,
      citeRoute(route, field(route, 'redirect')),
      location,
    );
  }
  if (route?.directResponse) {
    const { status = 0 } = route.directResponse;
    const reason =
      route.name === 'block_all'
        ? 'the host is not in the registry, and the outbound traffic policy is REGISTRY_ONLY'
        : `the route answers by itself with ${status}`;
    const location = status === 201 || (status >= 300 && status < 400) ? locationOf(request, route, {}) : undefined;
    return reply(hop, status, 'route', reason, citeRoute(route, field(route, 'directResponse')), location);
  }
  const action = route?.route;
  if (!route || !action)
    return reply(hop, 404, 'route', host ? `no route of ${host.name} matches` : 'no virtual host matches', cite(host));
  const options = routing.weighted ? undefined : action.weightedClusters?.clusters;
  const way = options
    ? fork(
        options,
        ({ weight = 0 }) => weight,
        (weighted) => forward(hop, { ...routing, weighted }, route, action),
      )
    : forward(hop, routing, route, action);
  return after(policySteps(hop, routing, action), way);
}
