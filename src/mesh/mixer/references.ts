import type { Database } from '../../base/database.ts';
import {
  isBuiltInAdapter,
  isMixerKind,
  isTemplate,
  OTHER_DECIDERS,
  OTHER_OBSERVERS,
} from '../../resources/mixer/kinds.ts';
import type { MixerResource } from '../../resources/mixer/parts.ts';
import { standardObject } from '../../resources/mixer/standard.ts';
import { objects } from '../objects.ts';
import { rootNamespace } from '../settings.ts';

export type Role = 'handler' | 'instance';

export interface Reference {
  readonly name: string;
  readonly kind: string;
  readonly namespace: string;
}

const isKindOf = (role: Role, word: string): boolean =>
  word === role ||
  (role === 'handler' ? isBuiltInAdapter(word) : isTemplate(word)) ||
  OTHER_OBSERVERS.includes(word) ||
  OTHER_DECIDERS.includes(word);

/** `NAME`, `NAME.KIND`, `NAME.NAMESPACE` or `NAME.KIND.NAMESPACE`. */
export function parseReference(text: string, role: Role, namespace: string): Reference {
  const parts = text.split('.');
  const [last = '', beforeLast = ''] = parts.toReversed();
  const nameBefore = (count: number): string => parts.slice(0, -count).join('.');
  if (parts.length > 2 && isKindOf(role, beforeLast)) return { name: nameBefore(2), kind: beforeLast, namespace: last };
  if (parts.length === 1) return { name: text, kind: role, namespace };
  return isKindOf(role, last)
    ? { name: nameBefore(1), kind: last, namespace }
    : { name: nameBefore(1), kind: role, namespace: last };
}

export const fullName = ({ name, kind, namespace }: Reference): string => `${name}.${kind}.${namespace}`;

/** One team's rule must not spend another's quota, or write to its metrics. */
export const mayName = (db: Database, from: string, namespace: string): boolean =>
  namespace === from || [from, namespace].includes(rootNamespace(db));

export function findReferenced(db: Database, { name, kind, namespace }: Reference): MixerResource | undefined {
  if (!isMixerKind(kind)) return undefined;
  return (
    objects(kind).named(db, namespace, name) ??
    (namespace === rootNamespace(db) ? standardObject(kind, name, namespace) : undefined)
  );
}
