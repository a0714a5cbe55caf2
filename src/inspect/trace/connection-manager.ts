import { field } from '../../base/origin.ts';
import type { HttpConnectionManager, Listener } from '../../envoy/types.ts';
import { isDenialMapper } from '../../generate/mixer/rbac.ts';
import { close, findNamed, type Hop, notEvaluated, reply, step } from './hop.ts';
import { runHttpFilters } from './http-filters.ts';
import { normalizePath } from './path.ts';
import { authorityOf, type HttpRequest, header, setHeader, splitPath, withoutPort } from './request.ts';
import { after, cite, type Step, type Way } from './way.ts';

function normalizeHost(authority: string, manager: HttpConnectionManager, listener: Listener, port: number): string {
  const host = manager.stripTrailingHostDot ? authority.replace(/\.(?=(:\d+)?$)/, '') : authority;
  const own = listener.name === 'virtualInbound' ? port : listener.address?.socketAddress?.portValue;
  return manager.stripAnyHostPort || (manager.stripMatchingHostPort && host.endsWith(`:${own}`))
    ? withoutPort(host)
    : host;
}

/** The headers that the connection manager writes and that a route may match. */
function withForwarding(hop: Hop, request: HttpRequest, manager: HttpConnectionManager): HttpRequest {
  const own = hop.terminated ? 'https' : 'http';
  const isEdge = manager.useRemoteAddress && !manager.xffNumTrustedHops;
  const proto = (isEdge ? undefined : header(request, 'x-forwarded-proto')) ?? own;
  const scheme = manager.schemeHeaderTransformation?.schemeToOverwrite;
  const forwarded = setHeader(request, 'x-forwarded-proto', scheme ?? proto);
  const result = setHeader(forwarded, ':scheme', scheme ?? (/^https?$/i.test(proto) ? proto.toLowerCase() : own));
  const needsId = manager.generateRequestId !== false && header(request, 'x-request-id') === undefined;
  return { headers: (needsId ? setHeader(result, 'x-request-id', 'generated') : result).headers };
}

/** Who the client is taken to be. A proxy at the edge adds the address that it saw for the proxies behind it. */
function withClient(
  hop: Hop,
  request: HttpRequest,
  manager: HttpConnectionManager,
): { request: HttpRequest; remote?: string } {
  const given =
    header(request, 'x-forwarded-for')
      ?.split(',')
      .map((hop) => hop.trim()) ?? [];
  const chain = manager.useRemoteAddress ? [...given, hop.source ?? 'unknown'] : given;
  const remote = chain.at(-1 - (manager.xffNumTrustedHops ?? 0)) ?? hop.source;
  return { request: setHeader(request, 'x-forwarded-for', chain.join(',') || undefined), remote };
}

/** A connection's way from the connection manager on. */
export function enterManager(hop: Hop, manager: HttpConnectionManager, listener: Listener): Way {
  const [layer] = hop.tls;
  if (layer)
    return close(
      hop,
      'filter',
      `the chain expects plain HTTP, and this is ${layer.certificate === 'mesh' ? 'mutual ' : ''}TLS`,
    );
  if (!hop.request)
    return reply(hop, 400, 'filter', 'the chain expects HTTP, and these bytes are not; trace an http:// URL');

  const [written, query] = splitPath(hop.request);
  const { path, status } = normalizePath(written, manager);
  const pathOrigins = cite(field(manager, 'pathWithEscapedSlashesAction', 'mergeSlashes', 'normalizePath'));
  if (status === 400)
    return reply(hop, status, 'filter', `the connection manager refuses the path ${written}`, pathOrigins);
  if (status)
    return reply(hop, status, 'filter', `the connection manager redirects to ${path}`, pathOrigins, path + query);
  const host = normalizeHost(authorityOf(hop.request), manager, listener, hop.destination.port);
  const steps: Step[] = [];
  if (path !== written) steps.push(step(hop, 'filter', `the path is normalised to ${path}`, pathOrigins));
  if (host !== authorityOf(hop.request)) {
    const origins = cite(field(manager, 'stripAnyHostPort', 'stripMatchingHostPort', 'stripTrailingHostDot'));
    steps.push(step(hop, 'filter', `the host is shortened to ${host}`, origins));
  }
  steps.push(...notEvaluated(hop, 'filter', manager, ['earlyHeaderMutationExtensions', 'scopedRoutes']));

  const request = withForwarding(
    hop,
    setHeader(setHeader(hop.request, ':path', path + query), ':authority', host),
    manager,
  );
  const name = manager.rds?.routeConfigName;
  const routes = manager.routeConfig ?? findNamed(hop.config.routes, name) ?? { name };
  const way = after(
    steps,
    runHttpFilters({ ...hop, ...withClient(hop, request, manager), failure: 503 }, manager, routes),
  );
  if (!manager.localReplyConfig?.mappers?.some((mapper) => mapper.statusCode && !isDenialMapper(mapper))) return way;
  const message = 'localReplyConfig may change the status of an answer from this proxy';
  return after([step(hop, 'filter', message, cite(field(manager, 'localReplyConfig')), 'uncertain')], way);
}
