import { toSeconds } from '../envoy/duration.ts';
import type { Cluster, ClusterLoadAssignment, Envoy } from '../envoy/types.ts';
import { checkIp } from './address.ts';
import { all, each, eachByChunk, NONE, type Problems, problem, under } from './problem.ts';

export function checkCluster(cluster: Cluster): Problems {
  return all(
    cluster.clusterType ? NONE : checkDiscovery(cluster),
    under(checkEjectionTimes(cluster.outlierDetection), 'outlierDetection'),
  );
}

function checkDiscovery({
  type = 'STATIC',
  lbPolicy,
  loadBalancingPolicy,
  edsClusterConfig,
  loadAssignment,
}: Cluster): Problems {
  const refuse = (rest: string, field: keyof Cluster): Problems =>
    problem('bad-cluster', `a cluster of type ${type} ${rest}`, field);
  if (type === 'EDS' && !edsClusterConfig) return refuse('needs an eds_cluster_config', 'edsClusterConfig');
  if (type !== 'EDS' && edsClusterConfig) return refuse('takes no eds_cluster_config', 'edsClusterConfig');
  if (
    !loadBalancingPolicy &&
    (type === 'ORIGINAL_DST') !== (lbPolicy === 'CLUSTER_PROVIDED') &&
    lbPolicy !== 'LOAD_BALANCING_POLICY_CONFIG'
  ) {
    return refuse(`${type === 'ORIGINAL_DST' ? 'needs' : 'cannot have'} the lb_policy CLUSTER_PROVIDED`, 'lbPolicy');
  }
  if (type === 'ORIGINAL_DST' && loadAssignment) return refuse('takes no load_assignment', 'loadAssignment');
  if (type === 'LOGICAL_DNS') {
    const [locality, ...others] = loadAssignment?.endpoints ?? [];
    if (locality?.lbEndpoints?.length !== 1 || others.length > 0)
      return refuse('needs exactly one endpoint', 'loadAssignment');
  }
  return type === 'STATIC' && loadAssignment ? under(checkEndpointIps(loadAssignment), 'loadAssignment') : NONE;
}

const checkLbEndpointIps = eachByChunk(({ endpoint }: Envoy<'envoy.config.endpoint.v3.LbEndpoint'>): Problems => {
  const socket = endpoint?.address?.socketAddress;
  return socket?.resolverName
    ? NONE
    : under(checkIp(socket?.address), 'endpoint', 'address', 'socketAddress', 'address');
});

/** Only DNS clusters resolve names. */
export function checkEndpointIps({ endpoints }: ClusterLoadAssignment): Problems {
  return under(
    each(endpoints, ({ lbEndpoints = [] }) => under(checkLbEndpointIps(lbEndpoints), 'lbEndpoints')),
    'endpoints',
  );
}

function checkEjectionTimes(detection: Cluster['outlierDetection']): Problems {
  if (!detection?.maxEjectionTime) return NONE;
  const { baseEjectionTime = '30s', maxEjectionTime } = detection;
  // Envoy compares whole milliseconds.
  if (toSeconds(baseEjectionTime) - toSeconds(maxEjectionTime) < 0.001) return NONE;
  return problem(
    'field-rule',
    `max_ejection_time is ${maxEjectionTime}, below the base_ejection_time of ${baseEjectionTime}`,
    'maxEjectionTime',
  );
}
