import { present, unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { query } from '../base/query.ts';
import type { ClusterLoadAssignment } from '../envoy/types.ts';
import { resolvesByDns } from '../mesh/service.ts';
import { narrowed, ruleIn, serviceIn } from '../view/destination.ts';
import type { EndpointView } from '../view/endpoints.ts';
import { ANYWHERE, type Place } from '../view/place.ts';
import { parseClusterName } from './cluster-name.ts';
import { loadAssignment, placeFor } from './endpoint/assignment.ts';
import type { Destination } from './endpoint/members.ts';

const hostsIn = query('hosts of clusters', (_db, names: readonly string[]) =>
  unique(present(names.map((name) => parseClusterName(name)?.host))),
);

/** The part of a view that these clusters' endpoints depend on. */
export const viewFor = query(
  'endpoint view of clusters',
  (db, { destinations, place }: EndpointView, clusterNames: readonly string[]): EndpointView => {
    const services = present(hostsIn(db, clusterNames).map((host) => serviceIn(destinations.services, host)));
    return { destinations: narrowed(destinations, services), place };
  },
);

interface Request {
  readonly clusterName: string;
  readonly destination?: Destination;
  readonly place: Place;
}

// Apart from the assignments, so that a new endpoint does not have every name resolved again.
export const requestsFor = query('endpoint requests', (db, view: EndpointView, names: readonly string[]) =>
  names.map((clusterName): Request => {
    const name = parseClusterName(clusterName);
    const service = name && serviceIn(view.destinations.services, name.host);
    if (!name || !service || resolvesByDns(service)) return { clusterName, place: ANYWHERE };
    const { port, subset, sni } = name;
    const destination = { service, rule: ruleIn(db, view.destinations, service), port, subset, sni };
    return { clusterName, destination, place: placeFor(db, destination, view.place) };
  }),
);

/** A name that means nothing to the mesh, such as one that a patch made up, gets an assignment without endpoints. */
export function generateEndpoints(db: Database, requests: readonly Request[]): ClusterLoadAssignment[] {
  return requests.map(({ clusterName, destination, place }) => {
    const assignment = destination && loadAssignment(db, destination, place);
    return assignment?.clusterName === clusterName ? assignment : { ...assignment, clusterName };
  });
}
