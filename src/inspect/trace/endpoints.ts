// Which endpoints Envoy's load balancer uses, and for what share of the requests.
import { groupBy } from '../../base/collections.ts';
import type { Cluster, ClusterLoadAssignment, Envoy } from '../../envoy/types.ts';

type LbEndpoint = Envoy<'envoy.config.endpoint.v3.LbEndpoint'>;
type Locality = Envoy<'envoy.config.endpoint.v3.LocalityLbEndpoints'>;

export interface Share {
  readonly endpoint: LbEndpoint;
  readonly weight: number;
}

const OVERPROVISIONING = 140;
const PANIC_THRESHOLD = 50;

const isHealthy = ({ healthStatus = 'UNKNOWN' }: LbEndpoint): boolean =>
  ['UNKNOWN', 'HEALTHY', 'DEGRADED'].includes(healthStatus);

/** A draining endpoint that came by discovery counts neither for nor against its priority's health. */
const membersOf = ({ lbEndpoints = [] }: Locality): LbEndpoint[] =>
  lbEndpoints.filter(({ healthStatus }) => healthStatus !== 'DRAINING');

function spread(shares: readonly Share[], total: number): Share[] {
  const sum = shares.reduce((all, { weight }) => all + weight, 0);
  return shares.map(({ endpoint, weight }) => ({ endpoint, weight: (weight / sum) * total }));
}

function withinPriority(localities: readonly Locality[], byLocality: boolean, panics: boolean): Share[] {
  return localities.flatMap((locality) => {
    const usable = membersOf(locality).filter((endpoint) => panics || isHealthy(endpoint));
    const shares = usable.map((endpoint) => ({ endpoint, weight: endpoint.loadBalancingWeight ?? 1 }));
    return byLocality && !panics ? spread(shares, locality.loadBalancingWeight ?? 0) : shares;
  });
}

/** A priority takes as much as its health allows, and the next takes the rest. With too few healthy, health is ignored. */
export function balance(cluster: Cluster, assignment: ClusterLoadAssignment): Share[] {
  const { healthyPanicThreshold, localityWeightedLbConfig } = cluster.commonLbConfig ?? {};
  const threshold = healthyPanicThreshold ? (healthyPanicThreshold.value ?? 0) : PANIC_THRESHOLD;
  const levels = [...groupBy(assignment.endpoints ?? [], ({ priority = 0 }) => priority)]
    .sort(([a], [b]) => a - b)
    .map(([, localities]) => {
      const members = localities.flatMap(membersOf);
      const healthy = members.filter(isHealthy).length / (members.length || 1);
      const health = Math.min(
        100,
        Math.floor(healthy * (assignment.policy?.overprovisioningFactor ?? OVERPROVISIONING)),
      );
      return { localities, size: members.length, health, isLow: healthy * 100 < threshold };
    });
  const total = Math.min(
    100,
    levels.reduce((sum, { health }) => sum + health, 0),
  );
  const allPanic = total < 100 && levels.every(({ isLow }) => isLow);
  let left = 100;
  return levels.flatMap(({ localities, size, health, isLow }) => {
    const load = allPanic ? size : Math.min(left, (health * 100) / (total || 1));
    left -= load;
    const shares = withinPriority(localities, !!localityWeightedLbConfig, isLow && total < 100).filter(
      ({ weight }) => weight > 0,
    );
    return load > 0 ? spread(shares, load) : [];
  });
}
