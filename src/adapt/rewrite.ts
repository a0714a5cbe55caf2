import { nonEmpty, sameItems } from '../base/collections.ts';
import type { Fields } from '../envoy/json.ts';

/** `value` with these fields, or `value` itself if it has them already. */
export function withFields<Value extends object>(value: Value, fields: NoInfer<Partial<Value>>): Value {
  for (const key in fields) if (fields[key] !== value[key]) return { ...value, ...fields };
  return value;
}

/** Changes each item, and drops those that become `undefined`. The list stays the same object if its items do. */
export function mapItems<Item>(
  items: readonly Item[] | undefined,
  change: (item: Item) => Item | undefined,
): readonly Item[] | undefined {
  if (!items) return undefined;
  const changed = items.map(change);
  return sameItems(changed, items) ? items : nonEmpty(changed.filter((item) => item !== undefined));
}

/** Remembers the result for each object, so that the parts which resources share are changed once and stay shared. */
export function onceEach<Value extends object, Result>(change: (value: Value) => Result): (value: Value) => Result {
  const results = new WeakMap<Value, Result>();
  return (value) => {
    if (!results.has(value)) results.set(value, change(value));
    return results.get(value) as Result;
  };
}

/** A function that applies `change` to every object in a value, innermost first, and copies only what changes. */
export function rewriter(change: (fields: Fields) => Fields): <Value>(value: Value) => Value {
  const rewriteObject = onceEach((value: object): unknown => {
    if (Array.isArray(value)) return mapItems(value, rewrite);
    const fields = Object.fromEntries(Object.entries(value).map(([key, item]) => [key, rewrite(item)]));
    return change(withFields(value as Fields, fields));
  });
  function rewrite<Value>(value: Value): Value {
    return typeof value === 'object' && value !== null ? (rewriteObject(value) as Value) : value;
  }
  return rewrite;
}
