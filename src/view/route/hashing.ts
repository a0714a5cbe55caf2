import type { Istio } from '../../resources/istio.ts';
import type { DestinationRule } from '../destination.ts';

export type ConsistentHash = Istio<'istio.networking.v1alpha3.LoadBalancerSettings.ConsistentHashLB'>;
type TrafficPolicy = Istio<'istio.networking.v1alpha3.TrafficPolicy'>;

export function subsetPolicy(rule: DestinationRule | undefined, subset: string | undefined): TrafficPolicy | undefined {
  return rule?.subsets?.find(({ name }) => name === subset)?.trafficPolicy;
}

function hashIn(policy: TrafficPolicy | undefined, port: number | undefined): ConsistentHash | undefined {
  const ofPort = port === undefined ? undefined : policy?.portLevelSettings?.find((each) => each.port?.number === port);
  return ofPort?.loadBalancer?.consistentHash ?? policy?.loadBalancer?.consistentHash;
}

/** What requests are hashed on. Unlike a cluster, a route inherits it even where a narrower policy has another balancer. */
export function requestHashOf(
  rule: DestinationRule | undefined,
  port: number | undefined,
  subset?: string,
): ConsistentHash | undefined {
  return hashIn(subsetPolicy(rule, subset), port) ?? hashIn(rule?.trafficPolicy, port);
}
