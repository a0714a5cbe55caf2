import { present, unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { query } from '../base/query.ts';
import type { ClusterLoadAssignment } from '../envoy/types.ts';
import { resolvesByDns } from '../mesh/service.ts';
import { narrowed, ruleIn, serviceIn } from '../view/destination.ts';
import type { EndpointView } from '../view/endpoints.ts';
import { parseClusterName } from './cluster-name.ts';
import { loadAssignment } from './endpoint/assignment.ts';

const hostsIn = query('hosts of clusters', (_db, names: readonly string[]) =>
  unique(present(names.map((name) => parseClusterName(name)?.host))),
);

/** The part of a view that these clusters' endpoints depend on. */
export function viewFor(
  db: Database,
  { destinations, place }: EndpointView,
  clusterNames: readonly string[],
): EndpointView {
  const services = present(hostsIn(db, clusterNames).map((host) => serviceIn(destinations.services, host)));
  return { destinations: narrowed(destinations, services), place };
}

/** A name that means nothing to the mesh, such as one that a patch made up, gets an assignment without endpoints. */
export function generateEndpoints(db: Database, view: EndpointView, clusterName: string): ClusterLoadAssignment {
  const name = parseClusterName(clusterName);
  const service = name && serviceIn(view.destinations.services, name.host);
  if (!name || !service || resolvesByDns(service)) return { clusterName };
  const { port, subset, sni } = name;
  const destination = { service, rule: ruleIn(db, view.destinations, service), port, subset, sni };
  const assignment = loadAssignment(db, destination, view.place);
  return assignment.clusterName === clusterName ? assignment : { ...assignment, clusterName };
}
