import type { Envoy, Route } from '../../envoy/types.ts';
import { expand } from './header-changes.ts';
import { replaceRegex } from './matchers.ts';
import { authorityOf, type HttpRequest, header, splitPath, withoutPort } from './request.ts';

type Redirect = Envoy<'envoy.config.route.v3.RedirectAction'>;
type RouteAction = Envoy<'envoy.config.route.v3.RouteAction'>;

/** The path and query after a route's or a redirect's rewrite. */
export function rewritePath(request: HttpRequest, { match = {} }: Route, action: Redirect | RouteAction): string {
  const [path, query] = splitPath(request);
  if (action.regexRewrite) return replaceRegex(action.regexRewrite, path) + query;
  if (action.pathRewrite) return (expand(action.pathRewrite, request) || path) + query;
  if (!action.prefixRewrite) return path + query;
  const matched = match.prefix ?? match.path ?? match.pathSeparatedPrefix ?? path;
  return action.prefixRewrite + path.slice(matched.length) + query;
}

export function rewriteHost(request: HttpRequest, action: RouteAction): string {
  const { hostRewriteLiteral, hostRewriteHeader, hostRewritePathRegex, hostRewrite } = action;
  const fromPath = hostRewritePathRegex && replaceRegex(hostRewritePathRegex, splitPath(request)[0]);
  const fromHeader = hostRewriteHeader && header(request, hostRewriteHeader);
  return hostRewriteLiteral || fromHeader || fromPath || expand(hostRewrite ?? '', request) || authorityOf(request);
}

export const REDIRECT_STATUSES = {
  MOVED_PERMANENTLY: 301,
  FOUND: 302,
  SEE_OTHER: 303,
  TEMPORARY_REDIRECT: 307,
  PERMANENT_REDIRECT: 308,
};

export function locationOf(request: HttpRequest, route: Route, redirect: Redirect): string {
  const { schemeRedirect, httpsRedirect, hostRedirect, portRedirect, pathRedirect, stripQuery } = redirect;
  const scheme = schemeRedirect || (httpsRedirect ? 'https' : header(request, ':scheme'));
  const came = header(request, 'x-forwarded-proto');
  const authority = authorityOf(request);
  // The old scheme's usual port means nothing under the new one.
  const losesPort = portRedirect || (scheme !== came && authority.endsWith(came === 'https' ? ':443' : ':80'));
  const host = hostRedirect || (losesPort ? withoutPort(authority) : authority);
  const hasOwnQuery = pathRedirect?.includes('?');
  const whole = pathRedirect
    ? pathRedirect + (hasOwnQuery ? '' : splitPath(request)[1])
    : rewritePath(request, route, redirect);
  const path = stripQuery && !hasOwnQuery ? whole.replace(/\?.*/, '') : whole;
  return `${scheme}://${host}${portRedirect ? `:${portRedirect}` : ''}${path.startsWith('/') ? '' : '/'}${path}`;
}
