import { condition, field, from } from '../base/origin.ts';
import type { DestinationRule, Subset, TrafficPolicy } from '../mesh/destination-rules.ts';

/** What one layer says for a port. A port's own settings replace the layer whole, even where they are silent. */
function forPort(policy: TrafficPolicy | undefined, port: number): TrafficPolicy {
  const own = policy?.portLevelSettings?.find((settings) => settings.port?.number === port);
  if (!own) return policy ?? {};
  const silent = { connectionPool: undefined, loadBalancer: undefined, outlierDetection: undefined, tls: undefined };
  return { ...silent, ...own };
}

export function subsetOf(rule: DestinationRule | undefined, name: string | undefined): Subset | undefined {
  return name ? rule?.subsets.find((subset) => subset.name === name) : undefined;
}

/** The policy for one port of a host, or of one of its subsets, whose settings lie over the host's. */
export function trafficPolicyFor(rule: DestinationRule | undefined, port: number, subsetName?: string): TrafficPolicy {
  if (!rule) return {};
  const subset = subsetOf(rule, subsetName);
  const ports = [rule, subset].map((each) => each?.trafficPolicy?.portLevelSettings?.map((own) => field(own, 'port')));
  return from(condition([field(rule, 'host', 'selector', 'exportTo'), ports]), {
    ...forPort(rule.trafficPolicy, port),
    ...forPort(subset?.trafficPolicy, port),
  });
}
