import { groupBy } from '../../base/collections.ts';
import { equal } from '../../base/equal.ts';
import { hash } from '../../base/hash.ts';
import { isObject } from '../../envoy/json.ts';
import { itemName, kinOf } from './item-names.ts';

export interface Item {
  readonly value: unknown;
  /** Its place in its own list. */
  readonly at: number;
  readonly name: string | undefined;
}

export interface Pairing {
  /** Each item of the new list, in order, with the one that it was. */
  readonly items: readonly (readonly [before: Item | undefined, after: Item])[];
  readonly removed: readonly Item[];
}

/** Finds what each item was: by its name, and among items that share a name or have none, by its value. */
export function pairItems(list: string, before: readonly unknown[], after: readonly unknown[]): Pairing {
  const itemsOf = (values: readonly unknown[], others: ReadonlySet<unknown>): Item[] =>
    values.map((value, at) => ({ value, at, name: others.has(value) ? undefined : itemName(list, value) }));
  const [olds, news] = [itemsOf(before, new Set(after)), itemsOf(after, new Set(before))];
  const partners = new Map<Item, Item>();
  const left = new Set(olds);

  const pairBy = (keyOf: (item: Item) => unknown, fits: (old: Item, item: Item) => boolean = () => true): void => {
    if (!left.size || partners.size === news.length) return;
    const candidates = groupBy(left, keyOf);
    for (const item of news) {
      const group = partners.has(item) ? undefined : candidates.get(keyOf(item));
      const at = group?.findIndex((old) => fits(old, item)) ?? -1;
      const [old] = at < 0 ? [] : (group?.splice(at, 1) ?? []);
      if (!old) continue;
      partners.set(item, old);
      left.delete(old);
    }
  };
  pairBy(({ value }) => value);
  pairBy(
    ({ name, value }) => name ?? hash(value),
    (old, item) => equal(old.value, item.value),
  );
  pairBy(
    ({ name }) => name,
    (old, item) => old.name !== undefined || (isObject(old.value) && isObject(item.value)),
  );
  pairBy(({ value }) => kinOf(list, value) ?? {});
  return { items: news.map((item) => [partners.get(item), item]), removed: [...left] };
}
