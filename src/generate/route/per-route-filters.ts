import { nonEmpty, present } from '../../base/collections.ts';
import { field, from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import { toSeconds } from '../../envoy/duration.ts';
import type { Any, Envoy, Route } from '../../envoy/types.ts';
import type { Istio } from '../../resources/istio.ts';
import type { HttpRule } from '../../view/route/http-rules.ts';
import { stringMatcher } from './match.ts';

type Fraction = Envoy<'envoy.type.v3.FractionalPercent'>;

/** In the order of their codes. */
const GRPC_STATUSES =
  `OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS PERMISSION_DENIED
  RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS
  UNAUTHENTICATED`.split(/\s+/);

export const exactShare = (percent = 0): Fraction => ({
  numerator: Math.trunc(percent * 10_000) || undefined,
  denominator: 'MILLION',
});

export const wholeShare = (percent: number | undefined): Fraction => ({ numerator: percent || undefined });

function faultConfig({ delay, abort }: Istio<'istio.networking.v1alpha3.HTTPFaultInjection'>): Any {
  const { httpStatus, grpcStatus } = abort ?? {};
  const aborts = abort && (httpStatus !== undefined || grpcStatus !== undefined);
  return any('envoy.extensions.filters.http.fault.v3.HTTPFault', {
    delay: delay?.fixedDelay
      ? from(delay, {
          fixedDelay: delay.fixedDelay,
          percentage: delay.percentage ? exactShare(delay.percentage.value) : wholeShare(delay.percent),
        })
      : undefined,
    abort: aborts
      ? from(abort, {
          httpStatus,
          grpcStatus: grpcStatus === undefined ? undefined : Math.max(GRPC_STATUSES.indexOf(grpcStatus), 0),
          percentage: abort.percentage && exactShare(abort.percentage.value),
        })
      : undefined,
  });
}

function corsConfig(cors: Istio<'istio.networking.v1alpha3.CorsPolicy'>): Any {
  const origins: (Envoy<'envoy.type.matcher.v3.StringMatcher'> | undefined)[] =
    cors.allowOrigins?.map(stringMatcher) ?? cors.allowOrigin?.map((exact) => ({ exact })) ?? [];
  const listed = (key: 'allowMethods' | 'allowHeaders' | 'exposeHeaders'): object =>
    from(field(cors, key), { [key]: cors[key]?.join(',') || undefined });
  return any('envoy.extensions.filters.http.cors.v3.CorsPolicy', {
    ...from(field(cors, 'allowOrigins', 'allowOrigin'), { allowOriginStringMatch: nonEmpty(present(origins)) }),
    ...listed('allowMethods'),
    ...listed('allowHeaders'),
    ...listed('exposeHeaders'),
    ...from(field(cors, 'maxAge'), { maxAge: cors.maxAge && String(Math.trunc(toSeconds(cors.maxAge))) }),
    ...from(field(cors, 'allowCredentials'), { allowCredentials: cors.allowCredentials }),
    filterEnabled: { defaultValue: wholeShare(100) },
    ...from(field(cors, 'unmatchedPreflights'), {
      forwardNotMatchingPreflights: cors.unmatchedPreflights !== 'IGNORE',
    }),
  });
}

export function perRouteFilters(rule: HttpRule): Route['typedPerFilterConfig'] {
  const { fault, corsPolicy } = rule;
  if (!fault && !corsPolicy) return undefined;
  return {
    ...(fault && from(field(rule, 'fault'), { 'envoy.filters.http.fault': faultConfig(fault) })),
    ...(corsPolicy && from(field(rule, 'corsPolicy'), { 'envoy.filters.http.cors': corsConfig(corsPolicy) })),
  };
}
