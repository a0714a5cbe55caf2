import { field } from '../../base/origin.ts';
import { unpack } from '../../envoy/any.ts';
import type { Envoy } from '../../envoy/types.ts';
import { BASIC_AUTH, decideBasicAuth } from './basic-auth.ts';
import { decideExternally } from './external-authorization.ts';
import { type Decision, type FilterCall, type FilterModels, passes } from './filter.ts';
import { applyHeader, describeChanges } from './header-changes.ts';
import { decideJwt } from './jwt.ts';
import { headerMiss, matchesString } from './matchers.ts';
import { decideRbac } from './rbac.ts';
import { type HttpRequest, header, setHeader } from './request.ts';
import { percent, shareOf } from './way.ts';

const HTTP = 'envoy.extensions.filters.http';
const FAULT = `${HTTP}.fault.v3.HTTPFault`;
const LUA = `${HTTP}.lua.v3.Lua`;
const MUTATION = `${HTTP}.header_mutation.v3.HeaderMutation`;
const STATE = `${HTTP}.set_filter_state.v3.Config`;

const requestOf = ({ hop }: FilterCall<unknown>): HttpRequest => hop.request as HttpRequest;

function fault(call: FilterCall<Envoy<typeof FAULT>>): Decision | undefined {
  const settings = unpack(call.overrides[0], FAULT) ?? call.config;
  const { abort, delay, headers = [] } = settings;
  if ((!abort && !delay) || headers.some((matcher) => headerMiss(matcher, requestOf(call)))) return undefined;
  if (settings.upstreamCluster || settings.downstreamNodes || abort?.headerAbort) {
    return { says: 'may inject a fault, on conditions that are not evaluated', source: settings, uncertain: true };
  }
  const delays =
    delay?.fixedDelay && `delays ${percent(shareOf(delay.percentage))}% of requests by ${delay.fixedDelay}`;
  const share = abort ? shareOf(abort.percentage) : 0;
  if (!abort || !share) return delays ? { says: delays, source: delay } : undefined;
  const { httpStatus, grpcStatus = 0 } = abort;
  const answer = httpStatus ?? `gRPC status ${grpcStatus}`;
  const says = `${delays ? `${delays}, and ` : ''}aborts ${percent(share)}% of requests with ${answer}`;
  return { says, source: abort, status: httpStatus ?? 200, share };
}

function cors(call: FilterCall): Decision | undefined {
  const request = requestOf(call);
  const policy = unpack(call.overrides[0], `${HTTP}.cors.v3.CorsPolicy`);
  const origin = header(request, 'origin');
  const isPreflight = header(request, ':method') === 'OPTIONS' && header(request, 'access-control-request-method');
  if (!policy || !origin || !isPreflight) return undefined;
  const share = policy.filterEnabled ? shareOf(policy.filterEnabled.defaultValue) : 1;
  if (policy.allowOriginStringMatch?.some((matcher) => matchesString(matcher, '*') || matchesString(matcher, origin))) {
    return { says: 'answers the preflight, and allows its origin', source: policy, status: 200, share };
  }
  const source = field(policy, 'allowOriginStringMatch');
  if (policy.forwardNotMatchingPreflights !== false)
    return { says: 'does not allow the origin, and passes the preflight on', source };
  return { says: 'answers the preflight, and does not allow its origin', source, status: 200, share };
}

function mutate(
  request: HttpRequest,
  { remove, append, removeOnMatch }: Envoy<'envoy.config.common.mutation_rules.v3.HeaderMutation'>,
): HttpRequest {
  if (append) return applyHeader(request, append);
  if (remove !== undefined) return setHeader(request, remove, undefined);
  const stays = (name: string): boolean =>
    name.startsWith(':') || !matchesString(removeOnMatch?.keyMatcher ?? {}, name);
  return { ...request, headers: request.headers.filter(([name]) => stays(name)) };
}

function headerMutation(call: FilterCall<Envoy<typeof MUTATION>>): Decision | undefined {
  const perRoute = call.overrides.map((each) => unpack(each, `${HTTP}.header_mutation.v3.HeaderMutationPerRoute`));
  const levels = [call.config, ...(call.config.mostSpecificHeaderMutationsWins ? perRoute.toReversed() : perRoute)];
  if (levels.some((level) => level?.mutations?.queryParameterMutations))
    return { says: 'changes the query, which is not followed', uncertain: true };
  const request = levels.flatMap((level) => level?.mutations?.requestMutations ?? []).reduce(mutate, requestOf(call));
  return { says: describeChanges(requestOf(call), request), changes: { request } };
}

const lua = (): Decision => ({
  says: 'runs Lua, which may change the request, its route or the answer',
  uncertain: true,
});

function setFilterState({ config }: FilterCall<Envoy<typeof STATE>>): Decision | undefined {
  const keys = (config.onRequestHeaders ?? []).map(({ objectKey = '' }) => objectKey);
  const steering = keys.find((key) => /^envoy\.(upstream\.|network\.(upstream|transport_socket))/.test(key));
  if (steering) return { says: `sets ${steering}, which may change where the request goes`, uncertain: true };
  return keys.includes('envoy.network.application_protocols') ? { changes: { announcesHttp: true } } : undefined;
}

/** A filter that is not here is shown as one that may change the result. */
export const HTTP_MODELS: FilterModels = {
  [BASIC_AUTH]: decideBasicAuth,
  [FAULT]: fault,
  [LUA]: lua,
  [MUTATION]: headerMutation,
  [STATE]: setFilterState,
  [`${HTTP}.cors.v3.Cors`]: cors,
  [`${HTTP}.rbac.v3.RBAC`]: ({ hop, config, overrides: [own] }) =>
    decideRbac(hop, own ? (unpack(own, `${HTTP}.rbac.v3.RBACPerRoute`)?.rbac ?? {}) : config, 'http'),
  [`${HTTP}.jwt_authn.v3.JwtAuthentication`]: decideJwt,
  [`${HTTP}.ext_authz.v3.ExtAuthz`]: ({ hop, config }) => decideExternally(hop, config, hop.request?.metadata, 403),
  'istio.envoy.config.filter.http.alpn.v2alpha1.FilterConfig': () => ({ changes: { announcesHttp: true } }),
  [`${HTTP}.compressor.v3.Compressor`]: passes,
  [`${HTTP}.grpc_stats.v3.FilterConfig`]: passes,
  [`${HTTP}.grpc_web.v3.GrpcWeb`]: passes,
};
