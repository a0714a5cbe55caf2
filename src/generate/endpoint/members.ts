import type { Database } from '../../base/database.ts';
import { condition, field, from } from '../../base/origin.ts';
import type { Envoy } from '../../envoy/types.ts';
import type { DestinationRule } from '../../mesh/destination-rules.ts';
import type { Endpoint } from '../../mesh/endpoint.ts';
import { selects } from '../../mesh/labels.ts';
import { mtlsModes } from '../../mesh/peer-authentication.ts';
import type { Service } from '../../mesh/service.ts';
import {
  CANONICAL_NAME_LABELS,
  CANONICAL_REVISION_LABELS,
  CLUSTER_ID,
  canonicalName,
  canonicalRevision,
} from '../../mesh/workload.ts';
import type { Place } from '../../view/place.ts';
import { subsetOf } from '../../view/traffic-policy.ts';
import { addressOf } from '../address.ts';

/** One cluster of a service. */
export interface Destination {
  readonly service: Service;
  readonly rule: DestinationRule | undefined;
  readonly port: number;
  readonly subset: string;
  /** It is a passthrough gateway's cluster, which carries the clients' own mutual TLS. */
  readonly sni: boolean;
}

/** An endpoint as one cluster has it. */
export interface Member extends Pick<Endpoint, 'address' | 'port' | 'health' | 'workload'> {
  readonly weight: number;
  /** What picks its transport socket. */
  readonly tlsMode: string | undefined;
}

const DRAINING = 'istio.io/draining';
const HEALTH = { healthy: 'HEALTHY', unhealthy: 'UNHEALTHY', draining: 'DRAINING', terminating: undefined } as const;

function isUsable({ health, workload }: Endpoint, service: Service, { node = '', visibleNetworks }: Place): boolean {
  if (service.nodeLocal && workload.node !== node) return false;
  if (workload.network && visibleNetworks?.includes(workload.network) === false) return false;
  // Envoy fails over by the share of unhealthy endpoints, so a service that prefers the near ones needs to see them.
  if (health === 'terminating' || (health === 'unhealthy' && !service.prefer)) return false;
  return (
    (health !== 'draining' && !workload.labels[DRAINING]) || Boolean(service.labels?.['istio.io/persistent-session'])
  );
}

function tlsModeOf(db: Database, { rule, subset, port }: Destination, endpoint: Endpoint): Pick<Member, 'tlsMode'> {
  const { workload } = endpoint;
  // Here alone, a subset does not inherit from its rule, and a port's settings do inherit from their policy.
  const policy = subset ? subsetOf(rule, subset)?.trafficPolicy : rule?.trafficPolicy;
  const tls = policy?.portLevelSettings?.find((each) => each.port?.number === port && each.tls)?.tls ?? policy?.tls;
  const modes = !tls && workload.tlsMode === 'istio' ? mtlsModes(db, workload.namespace, workload.labels) : undefined;
  const mutual = modes ? (modes.ports[endpoint.port] ?? modes.mode) !== 'DISABLE' : tls?.mode === 'ISTIO_MUTUAL';
  return from([field(workload, 'tlsMode'), field(tls, 'mode'), condition(modes)], {
    tlsMode: mutual && workload.tlsMode !== 'disabled' ? workload.tlsMode || undefined : undefined,
  });
}

export function membersOf(
  db: Database,
  destination: Destination,
  endpoints: readonly Endpoint[],
  place: Place,
): Member[] {
  const { service, rule } = destination;
  const selector = subsetOf(rule, destination.subset)?.labels;
  return endpoints
    .filter((endpoint) => selects(selector, endpoint.workload.labels) && isUsable(endpoint, service, place))
    .map((endpoint) => {
      const { labels, weight = 1 } = endpoint.workload;
      const chosen = selector && [selector, field(labels, ...Object.keys(selector))];
      return {
        ...from(condition([chosen, field(endpoint.workload, 'network')]), endpoint),
        ...(labels[DRAINING] ? from(field(labels, DRAINING), { health: 'draining' }) : {}),
        ...from(field(endpoint.workload, 'weight'), { weight }),
        ...tlsModeOf(db, destination, endpoint),
      };
    });
}

export function lbEndpoint(member: Member): Envoy<'envoy.config.endpoint.v3.LbEndpoint'> {
  const { address, port, health, tlsMode, workload, weight } = member;
  const { name, namespace, labels } = workload;
  const revision = canonicalRevision(labels);
  const description = [name, namespace, canonicalName(labels, name), revision === 'latest' ? '' : revision, CLUSTER_ID];
  const socketMatch = { 'envoy.transport_socket_match': tlsMode ? { tlsMode } : undefined };
  const describedBy = [
    field(workload, 'name', 'namespace'),
    field(labels, ...CANONICAL_NAME_LABELS, ...CANONICAL_REVISION_LABELS),
  ];
  return {
    ...from(field(member, 'address', 'port'), { endpoint: { address: addressOf(address, port) } }),
    ...from(field(member, 'health'), { healthStatus: health && HEALTH[health] }),
    metadata: {
      filterMetadata: {
        ...(from(field(member, 'tlsMode'), socketMatch) as object),
        ...from(describedBy, { istio: { workload: description.join(';') } }),
      },
    },
    ...from(field(member, 'weight'), { loadBalancingWeight: weight }),
  };
}
