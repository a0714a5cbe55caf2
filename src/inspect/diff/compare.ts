import { byPair } from '../../base/cached.ts';
import { differingMiddles } from '../../base/chunks.ts';

import type { FieldPath } from '../../base/diagnostic.ts';
import { equal } from '../../base/equal.ts';
import { type Fields, isObject } from '../../envoy/json.ts';
import { holdsSecret, redact } from '../../envoy/redact.ts';
import { itemName, UNORDERED } from './item-names.ts';
import { type Item, pairItems } from './pair-items.ts';

/** One difference between two values. Its values hold no key or token, so a changed key shows as equal marks. */
export interface FieldChange {
  /** An item of a list is given by its name, or by its place if it has none. */
  readonly path: FieldPath;
  readonly action: 'added' | 'removed' | 'changed' | 'reordered';
  /** For `reordered`, the names of the items in order. */
  readonly before?: unknown;
  readonly after?: unknown;
  /** For an item that was added to an ordered list, the item that it comes before, if any. */
  readonly precedes?: string | number;
}

const SAME: readonly FieldChange[] = [];

const under = (step: string | number, changes: readonly FieldChange[]): FieldChange[] =>
  changes.map((change) => ({ ...change, path: [step, ...change.path] }));

function replaced(before: unknown, after: unknown): FieldChange {
  return {
    path: [],
    action: before === undefined ? 'added' : after === undefined ? 'removed' : 'changed',
    before,
    after,
  };
}

const compareFields = byPair((before: Fields, after: Fields): readonly FieldChange[] => {
  if (before['@type'] !== after['@type']) return [replaced(redact(before), redact(after))];
  const changes: FieldChange[] = [];
  const own = (fields: Fields, key: string): unknown => (Object.hasOwn(fields, key) ? fields[key] : undefined);
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const [old, now] = [own(before, key), own(after, key)];
    if (old === now) continue;
    if (!holdsSecret(before, key) && !holdsSecret(after, key)) {
      for (const change of under(key, compare(old, now, key))) changes.push(change);
    } else if (!equal(old, now)) {
      changes.push({ ...replaced(own(redact(before), key), own(redact(after), key)), path: [key] });
    }
  }
  return changes;
});

function compareLists(before: readonly unknown[], after: readonly unknown[], list: string): readonly FieldChange[] {
  // Only an item without a name is known by its place.
  const middles = UNORDERED.has(list) ? differingMiddles(before, after) : undefined;
  const isNamed = middles?.flat().every((item) => itemName(list, item) !== undefined);
  const { items, removed } = middles && isNamed ? pairItems(list, ...middles) : pairItems(list, before, after);
  const label = ({ name, value, at }: Item): string | number => name ?? itemName(list, value) ?? at;
  const isOrdered = !UNORDERED.has(list);
  const changes = [
    ...removed.flatMap((old) => under(label(old), [replaced(redact(old.value), undefined)])),
    ...items.flatMap(([old, item]) => {
      if (old?.value === item.value) return [];
      if (old) return under(label(item), compare(old.value, item.value));
      const next = isOrdered ? items[item.at + 1]?.[1] : undefined;
      return under(label(item), [{ ...replaced(undefined, redact(item.value)), precedes: next && label(next) }]);
    }),
  ];
  const kept = isOrdered ? items.flatMap(([old]) => old ?? []) : [];
  if (kept.every((old, at) => old.at >= (kept[at - 1]?.at ?? 0))) return changes;
  const names = (order: readonly Item[]): unknown[] => order.map(({ value }) => itemName(list, value) ?? redact(value));
  const reordered = { before: names(kept.toSorted((a, b) => a.at - b.at)), after: names(kept) };
  return [...changes, { path: [], action: 'reordered', ...reordered }];
}

/**
 * The differences between two Envoy values, or parts of them. Items of lists are compared by name and not by position.
 * `field` is the name of the field that holds the values, which matters if they are lists. Shared parts cost nothing.
 */
export function compare(before: unknown, after: unknown, field = ''): readonly FieldChange[] {
  if (before === after) return SAME;
  if (isObject(before) && isObject(after)) return compareFields(before, after);
  const [old, now] = [before ?? [], after ?? []];
  if (Array.isArray(old) && Array.isArray(now) && (old.length || now.length)) return compareLists(old, now, field);
  return equal(before, after) ? SAME : [replaced(redact(before), redact(after))];
}
