import { groupBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { destinationOf, egressHostOf, egressServices, outsideHostOf } from '../../lower/early/tables.ts';
import { objects } from '../../mesh/objects.ts';
import { EGRESS_ANNOTATION } from '../../resources/early/routing.ts';
import { idOf, type Resource } from '../../resources/kinds.ts';
import type { Successor } from './early-objects.ts';

export interface EarlyReport {
  readonly object: ObjectId;
  /** The objects that say the same. */
  readonly becomes: readonly ObjectId[];
}

export function reportEarlyObjects(db: Database, successors: readonly Successor[], notes: string[]): EarlyReport[] {
  const byHost = groupBy(successors, ({ host }) => host);
  const report = (resource: Resource, host: string, kinds: RegExp): EarlyReport => ({
    object: idOf(resource),
    becomes: (byHost.get(outsideHostOf(db, host) ?? host) ?? []).flatMap(({ id }) => (kinds.test(id) ? id : [])),
  });
  const own = [
    ...objects('RouteRule')
      .all(db)
      .map((rule) => report(rule, destinationOf(rule), /^(VirtualService|DestinationRule)/)),
    ...objects('DestinationPolicy')
      .all(db)
      .map((policy) => report(policy, destinationOf(policy), /^DestinationRule/)),
    ...objects('EgressRule')
      .all(db)
      .map((rule) => report(rule, egressHostOf(rule), /^(ServiceEntry|DestinationRule)/)),
  ];
  if (own.length) notes.push('Apply the new objects first, and then delete the early ones.');
  const services = egressServices(db);
  for (const service of services)
    notes.push(
      `Keep ${idOf(service)}, and remove its annotation ${EGRESS_ANNOTATION} once the new objects are applied.`,
    );
  return [...own, ...services.map((service) => report(service, service.spec.externalName ?? '', /./))];
}
