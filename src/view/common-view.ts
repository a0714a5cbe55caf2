// In a mesh without Sidecar objects, most namespaces see the same. They are given one view, so that it is built once.
import type { Database } from '../base/database.ts';
import { intern, query } from '../base/query.ts';
import { namespacesWithOwnServices } from '../mesh/services.ts';
import { hasOwnRoutes } from '../mesh/virtual-services.ts';
import { importsEverything } from './egress.ts';
import type { Scope } from './scope.ts';

/** No object is in a namespace without a name, or is exported to it. */
const COMMON_SCOPE: Scope = { namespace: '', egress: [{ namespace: '', imports: [['*', '*']] }] };

const seesOnlyPublic = query('sees only what is public', (db, { namespace, egress = [] }: Scope) => {
  const [only, other] = egress;
  if (!only || other || !importsEverything(only) || only.port || only.bind || only.uncaptured) return false;
  return !namespacesWithOwnServices(db).has(namespace) && !hasOwnRoutes(db, namespace);
});

/** A scope with the same services and routes. Origins, and the tests of sharing, need a proxy's own. */
export function commonScope(db: Database, scope: Scope): Scope {
  const shares = db.mode !== 'recording' && db.mode !== 'unshared';
  return shares && seesOnlyPublic(db, scope) ? intern(db, COMMON_SCOPE) : scope;
}
