import type { Database } from '../../../base/database.ts';
import type { FieldPath } from '../../../base/diagnostic.ts';
import { destinationOf, outsideHostOf, type RouteRule } from '../../../lower/early/tables.ts';
import { mirrorTarget, routeTargets, type Target } from '../../../lower/early/targets.ts';
import { endpointsOf } from '../../../mesh/endpoints.ts';
import { pickLabels, selects } from '../../../mesh/labels.ts';
import { objects } from '../../../mesh/objects.ts';
import { allServices, servicesWithHost } from '../../../mesh/services.ts';
import { idOf } from '../../../resources/kinds.ts';
import { formatLabels } from '../../names.ts';
import type { Finding, Rule } from '../rule.ts';
import { didYouMean, listOf } from '../words.ts';

function missing(db: Database, object: string, path: FieldPath, host: string, outcome: string): Finding {
  const meant = didYouMean(
    host,
    allServices(db).map((service) => service.host),
  );
  const message = `${object} names ${host}, and no Service, ServiceEntry or EgressRule has that host, so ${outcome}`;
  return { object, path, message, help: `${meant}name a service that exists, or add one` };
}

function* inTarget(
  db: Database,
  rule: RouteRule,
  { host, version }: Target,
  path: FieldPath,
  outcome: string,
): Iterable<Finding> {
  const object = idOf(rule);
  const [service] = servicesWithHost(db, host);
  if (!service) {
    if (host !== destinationOf(rule)) yield missing(db, object, path, host, outcome);
    return;
  }
  const found = service.ports.flatMap(({ port }) => endpointsOf(db, service, port)).map(({ workload }) => workload);
  // Endpoints whose pods are not in the input have no labels to go by.
  const isKnown =
    found.length && found.every(({ labels }) => Object.keys(labels).some((key) => !key.includes('topology')));
  if (!version || !isKnown || found.some(({ labels }) => selects(version.labels, labels))) return;
  const keys = Object.keys(version.labels);
  const have = listOf(found.map(({ labels }) => formatLabels(pickLabels(labels, keys)) || 'no such label'));
  const message = `${object} sends to ${formatLabels(version.labels)}, but the endpoints of ${host} have ${have}, so ${outcome}`;
  yield {
    object,
    path,
    severity: 'warning',
    message,
    help: 'use the labels of the pods, or deploy pods with these labels first',
  };
}

export const earlyDeadEnd: Rule = {
  code: 'early-dead-end',
  severity: 'error',
  explanation: `A RouteRule or DestinationPolicy names a service that does not exist, or a rule sends to labels that none of
    its endpoints have. It is an error where requests are sent to a missing service, and a warning otherwise.`,
  *check({ db }) {
    for (const resource of [...objects('RouteRule').all(db), ...objects('DestinationPolicy').all(db)]) {
      const host = destinationOf(resource);
      if (!servicesWithHost(db, outsideHostOf(db, host) ?? host).length)
        yield {
          ...missing(db, idOf(resource), ['spec', 'destination'], host, 'it applies to nothing'),
          severity: 'warning',
        };
      if (resource.kind !== 'RouteRule') continue;
      const { route = [] } = resource.spec;
      for (const [at, target] of routeTargets(db, resource).entries()) {
        if (route.length < 2 || route[at]?.weight)
          yield* inTarget(db, resource, target, ['spec', 'route', at], 'those requests get 503');
      }
      const mirror = mirrorTarget(db, resource);
      if (mirror) yield* inTarget(db, resource, mirror, ['spec', 'mirror'], 'nothing is mirrored');
    }
  },
};
