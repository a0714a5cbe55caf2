import type { Database } from '../../../base/database.ts';
import type { ResourceOf } from '../../../resources/kinds.ts';
import { objects } from '../../../resources/objects.ts';
import type { Annotations } from '../annotations.ts';
import { matching } from '../formats.ts';

const REFERENCE = matching(/^([a-z\d-]+\/)?[a-z\d.-]+$/, 'a name, or namespace/name');

/** The object that an annotation names. Traffic is refused if that is missing, or is in another namespace. */
export function referredBy<K extends 'Secret' | 'ConfigMap'>(
  db: Database,
  annotations: Annotations,
  name: string,
  kind: K,
  namespace: string,
): ResourceOf<K> | undefined {
  const reference = annotations.guard(name, REFERENCE);
  if (reference === undefined) return undefined;
  const [own = '', owner = namespace] = reference.split('/').reverse();
  if (owner !== namespace) {
    const text = `names the ${kind} ${reference}, but an Ingress may read only those of its own namespace`;
    return annotations.refuse(name, text, `copy the ${kind} to ${namespace}, and name that copy`);
  }
  return (
    objects(kind).named(db, namespace, own) ??
    annotations.refuse(name, `names the ${kind} ${namespace}/${own}, which does not exist`, `create that ${kind}`)
  );
}
