import { field, from } from '../../base/origin.ts';
import type { CircuitBreaker, VersionPolicy } from '../../resources/early/routing.ts';
import type { Istio } from '../../resources/istio.ts';
import { canonicalDuration } from './lowered.ts';

export type TrafficPolicy = Istio<'istio.networking.v1alpha3.TrafficPolicy'>;

const BALANCERS = { ROUND_ROBIN: 'ROUND_ROBIN', LEAST_CONN: 'LEAST_REQUEST', RANDOM: 'RANDOM' } as const;

/** What is left out has Envoy's default, as it had then. Today's DestinationRule would have no limit. */
function breaking(breaker: CircuitBreaker): TrafficPolicy {
  const setting = <Name extends string, Value>(
    name: Name,
    key: keyof CircuitBreaker,
    value: Value,
  ): { [Key in Name]: Value } => from(field(breaker, key), { [name]: value } as { [Key in Name]: Value });
  const http = {
    ...setting('http1MaxPendingRequests', 'httpMaxPendingRequests', breaker.httpMaxPendingRequests || 1024),
    ...setting('http2MaxRequests', 'httpMaxRequests', breaker.httpMaxRequests || 1024),
    ...setting(
      'maxRequestsPerConnection',
      'httpMaxRequestsPerConnection',
      breaker.httpMaxRequestsPerConnection || undefined,
    ),
    ...setting('maxRetries', 'httpMaxRetries', breaker.httpMaxRetries || 3),
  };
  return {
    connectionPool: { tcp: setting('maxConnections', 'maxConnections', breaker.maxConnections || 1024), http },
    outlierDetection: {
      ...setting('consecutive5xxErrors', 'httpConsecutiveErrors', breaker.httpConsecutiveErrors || 5),
      ...setting('interval', 'httpDetectionInterval', canonicalDuration(breaker.httpDetectionInterval)),
      ...setting('baseEjectionTime', 'sleepWindow', canonicalDuration(breaker.sleepWindow)),
      ...setting('maxEjectionPercent', 'httpMaxEjectionPercent', breaker.httpMaxEjectionPercent || undefined),
    },
  };
}

/** It has no field for what the policy does not say, so that it can be spread over another. */
export function trafficPolicyOf({ loadBalancing, circuitBreaker }: VersionPolicy): TrafficPolicy {
  const balancer = loadBalancing?.name && from(field(loadBalancing, 'name'), { simple: BALANCERS[loadBalancing.name] });
  return {
    ...(balancer && from(balancer, { loadBalancer: balancer })),
    ...(circuitBreaker?.simpleCb && from(field(circuitBreaker, 'simpleCb'), breaking(circuitBreaker.simpleCb))),
  };
}
