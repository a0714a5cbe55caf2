import type { Database } from '../base/database.ts';
import { clusterIps } from '../mesh/directory.ts';
import { objects } from '../mesh/objects.ts';
import { lowerOtherKinds } from '../mesh/store.ts';
import type { Change, Resource } from '../resources/kinds.ts';
import type { Outside } from './outside.ts';
import { podIps } from './pod-plan.ts';

function meshAddresses(resource: Resource): readonly string[] {
  switch (resource.kind) {
    case 'Pod':
      return podIps(resource);
    case 'Service':
      return clusterIps(resource);
    case 'EndpointSlice':
      return (resource.endpoints ?? []).flatMap(({ targetRef, addresses }) =>
        targetRef?.kind === 'Pod' ? addresses : [],
      );
    default:
      return [];
  }
}

/** Stores the changed objects, and closes the real network to the addresses of the pods and Services among them. */
export function recordChanges(db: Database, outside: Outside, changes: readonly Change[]): void {
  db.update(() => {
    for (const change of changes) {
      if (change.type === 'refuse') continue;
      const resource = change.type === 'put' ? change.resource : undefined;
      objects(change.kind).set(db, change.id, resource);
      for (const address of resource ? meshAddresses(resource) : []) outside.reserve(address);
    }
    lowerOtherKinds(db);
  });
}
