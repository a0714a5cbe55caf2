import { present } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { condition, field, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import type { Cluster } from '../../envoy/types.ts';
import type { DestinationRule, TrafficPolicy } from '../../mesh/destination-rules.ts';
import { hasPersistentSessions, type Service, type ServicePort } from '../../mesh/service.ts';
import { meshSettings } from '../../mesh/settings.ts';
import type { ClusterClient } from '../../view/cluster-client.ts';
import { localityPolicyFor } from '../../view/locality-policy.ts';
import type { Place } from '../../view/place.ts';
import { subsetOf, trafficPolicyFor } from '../../view/traffic-policy.ts';
import { clusterNameOf, loadAssignment, nameSources, placeFor } from '../endpoint/assignment.ts';
import type { Destination } from '../endpoint/members.ts';
import { TCP_METADATA_EXCHANGE } from '../metadata-exchange.ts';
import { statName } from '../stat-name.ts';
import { clientTlsFor } from './client-tls.ts';
import { connectionPoolFields, percent } from './connection-pool.ts';
import { type DiscoveryType, discoveryTypeOf, dnsFields, edsFields, originalDestinationFields } from './discovery.ts';
import { healthCheckFields } from './health-checks.ts';
import { httpOptions, httpOptionsField, speaksHttp2, upgradesToHttp2 } from './http-options.ts';
import { istioMetadata, statPrefix } from './labels.ts';
import { loadBalancerFields } from './load-balancer.ts';
import { outlierDetection } from './outlier-detection.ts';
import { automaticNames, transportFields } from './transport.ts';

interface Plan {
  readonly destination: Destination;
  readonly port: ServicePort;
  readonly policy: TrafficPolicy;
  readonly client: ClusterClient;
  readonly place: Place;
  /** The type before the load balancer has had its say. */
  readonly type: DiscoveryType;
}

const PEER_EXCHANGE_FILTERS = [TCP_METADATA_EXCHANGE];
const WITH_DRAINING = { statuses: ['HEALTHY', 'DRAINING', 'UNKNOWN', 'DEGRADED'] } as const;

const passesThrough = (policy: TrafficPolicy | undefined): boolean => policy?.loadBalancer?.simple === 'PASSTHROUGH';

function names(db: Database, { destination, port, policy }: Plan): Cluster {
  const { service, rule, subset } = destination;
  const settings = meshSettings(db);
  const name = clusterNameOf(destination);
  const pattern = settings.outboundClusterStatName;
  const subsetName = field(subsetOf(rule, subset), 'name');
  const sources = nameSources(destination);
  const originates = policy.tls?.mode === 'SIMPLE' || policy.tls?.mode === 'MUTUAL';
  return {
    ...from(sources, { name }),
    ...from([pattern ? [field(settings, 'outboundClusterStatName'), field(port, 'name')] : [], sources], {
      altStatName: statPrefix(pattern ? statName(pattern, service, { port, subset }) : name),
    }),
    metadata: istioMetadata([service], rule, {
      ...(subset ? from(subsetName, { subset }) : undefined),
      ...from(field(service, 'meshExternal'), { external: (service.meshExternal && !subset) || undefined }),
      ...(originates ? from(field(policy.tls, 'mode'), { alpn_override: 'false' }) : undefined),
    }),
  };
}

/** None for a DNS cluster with nothing to resolve. */
function discovery(db: Database, { destination, policy, client, place, type }: Plan): Cluster | undefined {
  const { service, port } = destination;
  const direct = from(field(policy.loadBalancer, 'simple'), { type: 'ORIGINAL_DST', lbPolicy: 'CLUSTER_PROVIDED' });
  const resolution = field(service, 'resolution');
  if (type === 'ORIGINAL_DST') return { ...from(resolution, direct), ...originalDestinationFields(service, port) };
  const balanced = {
    ...from(resolution, { type }),
    ...from(condition([field(policy, 'loadBalancer'), resolution]), loadBalancerFields(policy.loadBalancer)),
  };
  if (type === 'EDS') {
    const named = [nameSources(destination), condition(resolution)];
    return passesThrough(policy) ? direct : { ...balanced, ...edsFields(clusterNameOf(destination), named) };
  }
  const assignment = loadAssignment(db, destination, placeFor(db, destination, place));
  if (!assignment.endpoints) return undefined;
  const dns = from(resolution, dnsFields(meshSettings(db), client));
  return passesThrough(policy)
    ? { ...dns, ...direct }
    : { ...dns, ...balanced, ...from(condition(resolution), { loadAssignment: assignment }) };
}

function commonLbConfig(db: Database, { destination, policy }: Plan, checked: boolean): Cluster['commonLbConfig'] {
  const { service, subset, sni } = destination;
  const outlier = policy.outlierDetection;
  const locality = localityPolicyFor(db, service, policy);
  const weighted = locality?.distribute ?? locality?.failover ?? locality?.failoverPriority;
  return {
    // In a panic Envoy sends to endpoints that are known to be unhealthy.
    ...((outlier || service.prefer || checked) &&
      from([field(outlier, 'minHealthPercent'), field(policy, 'outlierDetection'), field(service, 'prefer')], {
        healthyPanicThreshold: percent(service.prefer ? 0 : outlier?.minHealthPercent),
      })),
    ...(weighted && from(locality, { localityWeightedLbConfig: {} })),
    ...(hasPersistentSessions(service) && !subset && !sni
      ? from(field(service, 'labels'), { overrideHostStatus: WITH_DRAINING })
      : undefined),
  };
}

function outboundCluster(db: Database, plan: Plan): Cluster | undefined {
  const found = discovery(db, plan);
  if (!found) return undefined;
  const { destination, port, policy, client } = plan;
  const { service, rule, sni } = destination;
  const settings = meshSettings(db);
  const upgrade = upgradesToHttp2(settings, port, policy.connectionPool);
  const http = from(
    upgrade ? field(settings, 'h2UpgradePolicy') : undefined,
    httpOptions(client, port, policy.connectionPool, upgrade),
  );
  const http2 = speaksHttp2(http);
  const version = from(field(http, 'explicitHttpConfig'), { http2 });
  // A passthrough gateway relays the client's own TLS, and could not take part in a check.
  const tls = sni ? undefined : clientTlsFor(db, destination, policy, client);
  const naming = automaticNames(tls);
  const perEndpoint = found.type !== 'ORIGINAL_DST';
  const checked = { host: service.host, port, http2, meshTls: tls?.mode === 'ISTIO_MUTUAL' };
  const wanted = subsetOf(rule, destination.subset)?.healthChecks ?? rule?.healthChecks;
  const checks = perEndpoint && !sni ? healthCheckFields(wanted, checked) : undefined;
  return {
    ...names(db, plan),
    ...found,
    ...connectionPoolFields(settings, policy),
    ...from(field(policy, 'connectionPool'), httpOptionsField(naming ? { ...http, ...naming } : http)),
    ...(policy.outlierDetection &&
      from(field(policy, 'outlierDetection'), { outlierDetection: outlierDetection(policy.outlierDetection) })),
    ...(sni
      ? undefined
      : from(
          condition(field(service, 'resolution')),
          transportFields(db, tls && { tls, service, sockets: client.sockets, ...version }, policy, perEndpoint),
        )),
    ...checks,
    commonLbConfig: commonLbConfig(db, plan, checks !== undefined),
    filters: PEER_EXCHANGE_FILTERS,
  };
}

/** A cluster for each port of a service, and for each subset on each port. Only DNS clusters depend on `place`. */
export const serviceClusters = query(
  'serviceClusters',
  (
    db,
    service: Service,
    rule: DestinationRule | undefined,
    client: ClusterClient,
    place: Place,
    sni: boolean,
  ): readonly Cluster[] =>
    service.ports.flatMap((port) => {
      if (port.protocol === 'UDP') return [];
      const build = (subset: string, type: DiscoveryType): Cluster | undefined => {
        const policy = trafficPolicyFor(rule, port.port, subset);
        const destination = { service, rule, port: port.port, subset, sni };
        return outboundCluster(db, { destination, port, policy, client, place, type });
      };
      const type = discoveryTypeOf(service, client);
      const whole = build('', type);
      if (!whole) return [];
      // A subset cannot bring back the endpoints that its host's policy did away with.
      const subsets = rule?.subsets.map(({ name = '', trafficPolicy }) =>
        build(name, whole.type === 'ORIGINAL_DST' || passesThrough(trafficPolicy) ? 'ORIGINAL_DST' : type),
      );
      return [whole, ...present(subsets ?? [])];
    }),
);
