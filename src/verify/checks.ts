import type { Envoy, EnvoyTypeName } from '../envoy/types.ts';
import { checkConnectionManager, checkFilterChain, checkListener } from './listener.ts';
import { checkLua, checkLuaPerRoute } from './lua.ts';
import type { Problems } from './problem.ts';
import { checkRegexMatcher } from './regex.ts';
import { checkDomains, checkRouteAction } from './routes.ts';

/** What Envoy's code asks of a message beyond its field rules. A check may meet a message that breaks those rules. */
export const MESSAGE_CHECKS: { readonly [Name in EnvoyTypeName]?: (value: Envoy<Name>) => Problems } = {
  'envoy.config.listener.v3.Listener': checkListener,
  'envoy.config.listener.v3.FilterChain': checkFilterChain,
  'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager': checkConnectionManager,
  'envoy.config.route.v3.RouteConfiguration': checkDomains,
  'envoy.config.route.v3.RouteAction': checkRouteAction,
  'envoy.type.matcher.v3.RegexMatcher': checkRegexMatcher,
  'envoy.extensions.filters.http.lua.v3.Lua': checkLua,
  'envoy.extensions.filters.http.lua.v3.LuaPerRoute': checkLuaPerRoute,
};

/** Fields that Envoy holds to their rules and may then never use, so that nothing else in them can fail. */
export const UNUSED_FIELDS: ReadonlySet<string> = new Set([]);
