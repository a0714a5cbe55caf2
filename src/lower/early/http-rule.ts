// One RouteRule as one HTTP route of a VirtualService.
import { nonEmpty } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { condition, field, from } from '../../base/origin.ts';
import type { RouteRuleSpec } from '../../resources/early/routing.ts';
import type { Istio } from '../../resources/istio.ts';
import type { StringMap } from '../../resources/kubernetes.ts';
import type { Match } from '../ingress/lowered.ts';
import { canonicalDuration } from './lowered.ts';
import { nameFields } from './names.ts';
import type { RouteRule } from './tables.ts';
import { destinationFor, mirrorTarget, routeTargets, shareFor, sharesOf } from './targets.ts';

export type HttpRoute = Istio<'istio.networking.v1alpha3.HTTPRoute'>;

function faultOf({ delay, abort }: NonNullable<RouteRuleSpec['httpFault']>): HttpRoute['fault'] {
  const often = (fault: { readonly percent?: number }): object =>
    from(field(fault, 'percent'), { percentage: { value: fault.percent ?? 100 } });
  const delays = delay?.fixedDelay && delay.percent !== 0;
  const aborts = (abort?.httpStatus ?? abort?.grpcStatus) && abort?.percent !== 0;
  if (!delays && !aborts) return undefined;
  return {
    delay: delays
      ? { ...from(field(delay, 'fixedDelay'), { fixedDelay: canonicalDuration(delay.fixedDelay) }), ...often(delay) }
      : undefined,
    abort:
      abort && aborts
        ? {
            ...from(field(abort, 'httpStatus', 'grpcStatus'), {
              httpStatus: abort.httpStatus,
              grpcStatus: abort.grpcStatus,
            }),
            ...often(abort),
          }
        : undefined,
  };
}

function retriesOf(retry: NonNullable<RouteRuleSpec['httpReqRetries']>['simpleRetry']): HttpRoute['retries'] {
  if (!retry?.attempts) return retry && from(retry, { attempts: 0 });
  return {
    ...from(field(retry, 'attempts'), { attempts: retry.attempts, retryOn: '5xx,connect-failure,refused-stream' }),
    ...from(field(retry, 'perTryTimeout'), { perTryTimeout: canonicalDuration(retry.perTryTimeout) }),
  };
}

function corsOf(cors: NonNullable<RouteRuleSpec['corsPolicy']>): HttpRoute['corsPolicy'] {
  const { allowOrigin, ...rest } = cors;
  return {
    ...rest,
    ...from(field(cors, 'allowOrigin'), { allowOrigins: nonEmpty(allowOrigin?.map((exact) => ({ exact }))) }),
    maxAge: canonicalDuration(cors.maxAge),
  };
}

/** To Envoy, `%` starts a variable. */
function addedHeaders(written: StringMap): HttpRoute['headers'] {
  const values = Object.entries(written).map(([name, value]) => [name, value.replaceAll('%', '%%')]);
  return values.length ? { request: from(written, { add: { ...written, ...Object.fromEntries(values) } }) } : undefined;
}

export function httpRouteOf(db: Database, rule: RouteRule, match: Match): HttpRoute {
  const { spec, metadata } = rule;
  const { redirect, rewrite, httpFault, corsPolicy, appendHeaders } = spec;
  const shares = sharesOf(spec);
  const route = routeTargets(db, rule).map((target, at) => ({
    ...shareFor(db, target, rewrite?.authority !== undefined),
    ...from(field(shares[at], 'weight'), { weight: (shares.length > 1 && shares[at]?.weight) || undefined }),
  }));
  const timeout = spec.httpReqTimeout?.simpleTimeout;
  const mirror = mirrorTarget(db, rule);
  return {
    ...from(field(metadata, 'name'), { name: metadata.name }),
    ...from([field(spec, 'match'), condition([nameFields(spec, 'destination'), field(spec, 'precedence')])], {
      match: Object.keys(match).length ? [match] : undefined,
    }),
    ...from(field(spec, 'route'), { route: nonEmpty(route) }),
    ...from(field(spec, 'redirect'), { redirect: redirect && { ...redirect, redirectCode: 302 } }),
    ...from(field(spec, 'rewrite'), { rewrite }),
    ...from(field(timeout, 'timeout'), { timeout: canonicalDuration(timeout?.timeout) }),
    ...from(field(spec, 'httpReqRetries'), { retries: retriesOf(spec.httpReqRetries?.simpleRetry) }),
    ...from(field(spec, 'httpFault'), { fault: httpFault && faultOf(httpFault) }),
    ...from(field(spec, 'mirror'), { mirror: mirror && destinationFor(mirror) }),
    ...from(field(spec, 'corsPolicy'), { corsPolicy: corsPolicy && corsOf(corsPolicy) }),
    ...from(field(spec, 'appendHeaders'), { headers: appendHeaders && addedHeaders(appendHeaders) }),
  };
}
