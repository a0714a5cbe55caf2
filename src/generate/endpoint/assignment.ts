import { chunkwise } from '../../base/chunks.ts';
import { nonEmpty } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { condition, field, from, type Source } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import type { ClusterLoadAssignment } from '../../envoy/types.ts';
import type { Endpoint } from '../../mesh/endpoint.ts';
import { endpointsOf, hostEndpoints } from '../../mesh/endpoints.ts';
import { isIp } from '../../mesh/ip.ts';
import { networkGateways } from '../../mesh/network-gateways.ts';
import { resolvesByDns, type Service } from '../../mesh/service.ts';
import { type LocalitySetting, localityPolicyFor } from '../../view/locality-policy.ts';
import { narrowPlace, type Place } from '../../view/place.ts';
import { subsetOf, trafficPolicyFor } from '../../view/traffic-policy.ts';
import { outboundClusterName, sniClusterName } from '../cluster-name.ts';
import { byLocality, localityEndpoints, withMembers } from './groups.ts';
import { applyLocality } from './locality.ts';
import { type Destination, membersOf } from './members.ts';
import { throughGateways } from './networks.ts';

export function clusterNameOf({ service, port, subset, sni }: Destination): string {
  return (sni ? sniClusterName : outboundClusterName)(service.host, port, subset);
}

/** The inputs that `clusterNameOf` spells out. */
export function nameSources({ service, rule, port, subset }: Destination): Source {
  const written = service.ports.find((each) => each.port === port);
  return [
    field(subsetOf(rule, subset), 'name'),
    field(service, 'host'),
    field(written, 'port'),
    condition(field(service, 'ports')),
  ];
}

function localityPolicyOf(db: Database, { service, rule, port, subset }: Destination): LocalitySetting | undefined {
  return localityPolicyFor(db, service, trafficPolicyFor(rule, port, subset));
}

const membersOnPort = chunkwise(
  'members on a port',
  (db, endpoints: readonly Endpoint[], destination: Destination, place: Place) => {
    const { service, port } = destination;
    const name = service.ports.find((each) => each.port === port && each.protocol !== 'UDP')?.name;
    // Envoy does not resolve the names that come by endpoint discovery.
    const candidates = endpoints.filter(
      (endpoint) => endpoint.portName === name && (!endpoint.address || !endpoint.port || isIp(endpoint.address)),
    );
    return membersOf(db, destination, candidates, place);
  },
);

function assign(db: Database, destination: Destination, place: Place): ClusterLoadAssignment {
  const { service, port } = destination;
  const byDns = resolvesByDns(service);
  const members = byDns
    ? membersOf(db, destination, endpointsOf(db, service, port), place)
    : membersOnPort(db, hostEndpoints(db, service.host, service.namespace), destination, place);
  const gateways = byDns ? [] : networkGateways(db);
  let groups = gateways.length
    ? throughGateways(byLocality(members), gateways, place)
    : byLocality(members.filter(({ address }) => address));
  if (destination.sni) {
    groups = groups.map((group) =>
      withMembers(
        group,
        group.members.filter(({ tlsMode }) => tlsMode === 'istio'),
      ),
    );
  }
  const ranked = applyLocality(groups, localityPolicyOf(db, destination), place, !byDns);
  const sources = [nameSources(destination), condition(field(service, 'resolution'))];
  return {
    ...from(sources, { clusterName: clusterNameOf(destination) }),
    endpoints: nonEmpty(ranked.map(localityEndpoints)),
  };
}

// The parts of a destination are shared values, whose hashes are known. The whole is new on every call.
const assignment = query(
  'loadAssignment',
  (db, service: Service, rule: Destination['rule'], port: number, subset: string, sni: boolean, place: Place) =>
    assign(db, { service, rule, port, subset, sni }, place),
);

/** Clients in different places share one assignment unless their place changes it. This is the part that does. */
export const placeFor = (db: Database, destination: Destination, place: Place): Place =>
  narrowPlace(place, destination.service, localityPolicyOf(db, destination));

/** `place` is from `placeFor`. */
export function loadAssignment(db: Database, destination: Destination, place: Place): ClusterLoadAssignment {
  const { service, rule, port, subset, sni } = destination;
  return assignment(db, service, rule, port, subset, sni, place);
}
