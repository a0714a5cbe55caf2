import type { FieldPath } from '../../base/diagnostic.ts';
import { redact } from '../../envoy/redact.ts';
import { itemName } from '../diff/item-names.ts';
import { descend, type Heritage, NO_HERITAGE } from './attribution.ts';

export interface Leaf {
  /** An item of a list is given by its name, or by its place if it has none of its own. */
  readonly path: FieldPath;
  /** A scalar, or an empty message. It is no key or token. */
  readonly value: unknown;
  readonly heritage: Heritage;
}

type Node = Readonly<Record<string, unknown>>;

/** What each item of a list is called in a field's path. */
export function labelsOf(list: string, items: readonly unknown[]): (string | number)[] {
  const names = items.map((item) => itemName(list, item));
  const areDistinct = new Set(names).size === names.length;
  return names.map((name, at) => (areDistinct ? (name ?? at) : at));
}

/** Every field of a resource that has no fields of its own, in order. */
export function leavesOf(resource: object): Leaf[] {
  const leaves: Leaf[] = [];
  // Redacting keeps the shape but not the origins, so the two are walked side by side.
  const visit = (value: unknown, shown: unknown, path: FieldPath, heritage: Heritage): void => {
    const keys =
      typeof value === 'object' && value ? Object.keys(value).filter((key) => (value as Node)[key] !== undefined) : [];
    if (!keys.length) return void leaves.push({ path, value: shown, heritage });
    const labels = Array.isArray(value) ? labelsOf(String(path.at(-1)), shown as unknown[]) : keys;
    for (const [at, key] of keys.entries()) {
      const inner = (value as Node)[key];
      visit(inner, (shown as Node)[key], [...path, labels[at] ?? key], descend(heritage, value as object, key, inner));
    }
  };
  visit(resource, redact(resource), [], NO_HERITAGE);
  return leaves;
}
