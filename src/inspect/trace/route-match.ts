import { byIdentity } from '../../base/cached.ts';
import { field, type Source } from '../../base/origin.ts';
import type { Envoy, RouteConfiguration, VirtualHost } from '../../envoy/types.ts';
import type { Hop } from './hop.ts';
import { describeString, headerMiss, matchesMetadata, matchesString, whyNot } from './matchers.ts';
import { authorityOf, type HttpRequest, header, isGrpc, splitPath, withoutPort } from './request.ts';

type RouteMatch = Envoy<'envoy.config.route.v3.RouteMatch'>;
type StringMatcher = Envoy<'envoy.type.matcher.v3.StringMatcher'>;

export function hostToMatch(routes: RouteConfiguration, request: HttpRequest): string {
  const host = (routes.vhostHeader ? (header(request, routes.vhostHeader) ?? '') : authorityOf(request)).toLowerCase();
  return routes.ignorePortInHostMatching ? withoutPort(host) : host;
}

interface Choice {
  readonly host: VirtualHost;
  readonly domain: string;
}

/** By domain in lower case. `migrate` asks a gateway's routes about each of their hosts. */
const choicesIn = byIdentity((routes: RouteConfiguration) => {
  const choices = (routes.virtualHosts ?? []).flatMap(
    (host) => host.domains?.map((domain) => ({ host, domain })) ?? [],
  );
  return new Map(choices.reverse().map((choice): [string, Choice] => [choice.domain.toLowerCase(), choice]));
});

/** An exact domain wins, then the longest `*.suffix`, then the longest `prefix*`, then `*`. A wildcard is never empty. */
export function chooseHost(routes: RouteConfiguration, host: string): Choice | undefined {
  const choices = choicesIn(routes);
  let found = choices.get(host);
  for (let cut = 1; !found && cut < host.length; cut++) found = choices.get(`*${host.slice(cut)}`);
  for (let cut = 1; !found && cut < host.length; cut++) found = choices.get(`${host.slice(0, -cut)}*`);
  return found ?? choices.get('*');
}

/** The first condition that fails. */
export interface RouteMiss {
  readonly reason: string;
  readonly source?: Source;
  /** The condition cannot be evaluated, so the route may match after all. */
  readonly uncertain?: boolean;
}

function pathMiss(match: RouteMatch, path: string, request: HttpRequest): string | undefined {
  const { prefix, path: exact, safeRegex, pathSeparatedPrefix: segments, caseSensitive = true } = match;
  if (match.connectMatcher) return header(request, ':method') === 'CONNECT' ? undefined : 'the method must be CONNECT';
  const matcher = { exact, prefix: prefix ?? segments, safeRegex, ignoreCase: !caseSensitive };
  if (!matchesString(matcher, path)) return whyNot('the path', 'path', describeString('path', matcher), path);
  const isWhole = segments === undefined || (path[segments.length] ?? '/') === '/';
  return isWhole ? undefined : whyNot('the path', 'path', `start with the whole segments ${segments}`, path);
}

/** The first value of a name among `name=value` pairs, not decoded. */
function valueIn(pairs: readonly string[], name: string): string | undefined {
  return pairs.find((pair) => pair === name || pair.startsWith(`${name}=`))?.slice(name.length + 1);
}

function valueMiss(
  subject: string,
  name: string,
  value: string | undefined,
  matcher: StringMatcher | undefined,
  wanted: boolean,
): string | undefined {
  if ((value !== undefined && (!matcher || matchesString(matcher, value))) === wanted) return undefined;
  const demand = matcher ? describeString(name, matcher) : 'be present';
  return whyNot(subject, name, wanted ? demand : `not ${demand}`, value);
}

function* conditionsOf(
  match: RouteMatch,
  routes: RouteConfiguration,
  hop: Hop,
  request: HttpRequest,
): Generator<readonly [string | undefined | false, Source]> {
  const [whole, query] = splitPath(request);
  const path = routes.ignorePathParametersInPathMatching ? whole.replace(/;.*/, '') : whole;
  yield [pathMiss(match, path, request), field(match, 'prefix', 'path', 'safeRegex', 'pathSeparatedPrefix')];
  for (const matcher of match.headers ?? []) yield [headerMiss(matcher, request), matcher];
  for (const matcher of match.queryParameters ?? []) {
    const { name = '', stringMatch, presentMatch = true } = matcher;
    yield [
      valueMiss(`query parameter ${name}`, name, valueIn(query.slice(1).split('&'), name), stringMatch, presentMatch),
      matcher,
    ];
  }
  const cookies = request.headers.flatMap(([name, value]) => (name === 'cookie' ? value.split(/; */) : []));
  for (const matcher of match.cookies ?? []) {
    const { name = '', stringMatch, invertMatch } = matcher;
    const value = valueIn(cookies, name)?.replace(/^"(.*)"$/, '$1');
    yield [valueMiss(`cookie ${name}`, 'cookie', value, stringMatch, !invertMatch), matcher];
  }
  yield [match.grpc && !isGrpc(request) && 'the request must be gRPC', field(match, 'grpc')];
  const hasCertificate = !!hop.terminated?.certificate;
  for (const wanted of [match.tlsContext?.presented, match.tlsContext?.validated]) {
    yield [wanted === !hasCertificate && `the client must show ${wanted ? 'a' : 'no'} certificate`, match.tlsContext];
  }
  for (const matcher of match.dynamicMetadata ?? []) {
    const name = [matcher.filter, ...(matcher.path ?? []).map(({ key }) => key)].join(' ');
    yield [!matchesMetadata(matcher, request) && `the metadata "${name}" does not match`, matcher];
  }
}

/** Why a request does not take a route, if it does not. `runtimeFraction` is left to the caller. */
export function routeMiss(
  match: RouteMatch,
  routes: RouteConfiguration,
  hop: Hop,
  request: HttpRequest,
): RouteMiss | undefined {
  const unknown = (name: keyof RouteMatch): RouteMiss => ({
    reason: `its condition on ${name} is not evaluated, so it may match after all`,
    source: field(match, name),
    uncertain: true,
  });
  if (match.pathMatchPolicy) return unknown('pathMatchPolicy');
  if (match.headers?.some(({ stringMatch }) => stringMatch?.custom)) return unknown('headers');
  for (const [reason, source] of conditionsOf(match, routes, hop, request)) if (reason) return { reason, source };
  return match.filterState && unknown('filterState');
}
