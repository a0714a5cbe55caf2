import { present } from '../base/collections.ts';
import type { Envoy, EnvoyTypeName } from '../envoy/types.ts';
import { checkCluster } from './cluster.ts';
import { checkGrpcService, checkGrpcServicesWithin } from './grpc-metadata.ts';
import { checkHeaderEdits } from './headers.ts';
import { checkJwtProvider } from './jwt.ts';
import { checkConnectionManager, checkFilterChain, checkListener } from './listener.ts';
import { checkLua, checkLuaPerRoute } from './lua.ts';
import { type Problems, under } from './problem.ts';
import { checkLocalRateLimit } from './rate-limit.ts';
import { checkRegexMatcher } from './regex.ts';
import { checkRouteAction, checkRouteConfiguration, checkVirtualHost, checkWeights } from './routes.ts';

/** What Envoy's code asks of a message beyond its field rules. A check may meet a message that breaks those rules. */
export const MESSAGE_CHECKS: { readonly [Name in EnvoyTypeName]?: (value: Envoy<Name>) => Problems } = {
  'envoy.config.listener.v3.Listener': checkListener,
  'envoy.config.listener.v3.FilterChain': checkFilterChain,
  'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager': checkConnectionManager,
  'envoy.config.route.v3.RouteConfiguration': checkRouteConfiguration,
  'envoy.config.route.v3.VirtualHost': checkVirtualHost,
  'envoy.config.route.v3.Route': checkHeaderEdits,
  'envoy.config.route.v3.WeightedCluster': checkWeights,
  'envoy.config.cluster.v3.Cluster': checkCluster,
  'envoy.config.core.v3.GrpcService': checkGrpcService,
  'xds.type.matcher.v3.Matcher.OnMatch': ({ action }) => under(checkGrpcServicesWithin(action), 'action'),
  'envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit': checkLocalRateLimit,
  'envoy.config.route.v3.RouteAction': checkRouteAction,
  'envoy.type.matcher.v3.RegexMatcher': checkRegexMatcher,
  'envoy.extensions.filters.http.jwt_authn.v3.JwtProvider': checkJwtProvider,
  'envoy.extensions.filters.http.lua.v3.Lua': checkLua,
  'envoy.extensions.filters.http.lua.v3.LuaPerRoute': checkLuaPerRoute,
};

const overriddenRules = ({
  matcher,
  shadowMatcher,
}: {
  readonly matcher?: object;
  readonly shadowMatcher?: object;
}): string[] => present([matcher && 'rules', shadowMatcher && 'shadowRules']);

/** The fields of a message that Envoy holds to their rules and then uses late, in part or not at all. */
export const UNUSED_FIELDS: { readonly [Name in EnvoyTypeName]?: (value: Envoy<Name>) => readonly string[] } = {
  'envoy.extensions.filters.http.ext_authz.v3.CheckSettings': () => ['httpService'],
  'envoy.extensions.filters.http.header_to_metadata.v3.Config.Rule': () => ['onHeaderMissing'],
  'envoy.extensions.filters.http.jwt_authn.v3.RequirementRule': () => ['match'],
  'envoy.extensions.filters.http.rbac.v3.RBAC': overriddenRules,
  'envoy.extensions.filters.network.rbac.v3.RBAC': overriddenRules,
};
