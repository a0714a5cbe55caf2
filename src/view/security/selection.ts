import { unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { field, type Source } from '../../base/origin.ts';
import { byAge, type ObjectTable, objects } from '../../mesh/objects.ts';
import { indexBySelector } from '../../mesh/selection.ts';
import { rootNamespace } from '../../mesh/settings.ts';
import type { ResourceOf } from '../../resources/kinds.ts';
import { type Attachment, attaches, type Selectable } from '../patch-selection.ts';

type PolicyKind = 'AuthorizationPolicy' | 'RequestAuthentication';
type Policy = ResourceOf<PolicyKind | 'PeerAuthentication'>;

export function attachmentOfPolicy({ metadata, spec }: Policy): Attachment {
  const { selector, targetRef, targetRefs } = spec as ResourceOf<PolicyKind>['spec'];
  return {
    namespace: metadata.namespace,
    selector: selector?.matchLabels,
    targetRefs: targetRef ? [targetRef] : targetRefs,
  };
}

/** The fields that say where a policy applies, as an origin. */
export const placement = ({ spec }: ResourceOf<PolicyKind>): Source =>
  field(spec, 'selector', 'targetRef', 'targetRefs');

function finderOf<Value extends Policy>(table: ObjectTable<Value>): (db: Database, proxy: Selectable) => Value[] {
  const bySelector = indexBySelector(table, (policy) => attachmentOfPolicy(policy).selector);
  const withoutSelector = table.index((policy) =>
    attachmentOfPolicy(policy).selector ? [] : [policy.metadata.namespace],
  );
  return (db, proxy) =>
    unique([proxy.namespace, rootNamespace(db)]).flatMap((namespace) =>
      [...bySelector(db, namespace, proxy.labels), ...withoutSelector(db, namespace)]
        .filter((policy) => attaches(db, attachmentOfPolicy(policy), proxy))
        .sort(byAge),
    );
}

/** The policies that select a proxy: its namespace's and then the mesh's, the oldest first. */
export const authorizationPoliciesFor = finderOf(objects('AuthorizationPolicy'));
export const requestAuthenticationsFor = finderOf(objects('RequestAuthentication'));
