/** Orders by code unit, as Go orders ASCII strings. `localeCompare` would depend on the machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

/** The first item of each key, in order. */
export function uniqueBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] {
  return [...groupBy(items, keyOf).values()].map(([first]) => first);
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** A map's entries by key, since equal inputs may list their keys in any order. */
export function sortedEntries<Value>(fields: Readonly<Record<string, Value>> | undefined): [string, Value][] {
  return Object.entries(fields ?? {}).sort(([a], [b]) => compareText(a, b));
}

/** Like `flat`, which calls into V8's runtime for each item. */
export function flattened<Item>(lists: readonly (readonly Item[])[]): Item[] {
  const items: Item[] = [];
  for (const list of lists) for (let at = 0; at < list.length; at++) items.push(list[at] as Item);
  return items;
}

/** The items that are there: `present([always, condition && sometimes])`. */
export function present<Item>(items: readonly (Item | undefined | false)[]): Item[] {
  return items.filter((item): item is Item => item !== undefined && item !== false);
}

/** Canonical proto JSON has no empty lists. */
export function nonEmpty<Item>(items: readonly Item[] | undefined): readonly Item[] | undefined {
  return items?.length ? items : undefined;
}

/** What is left of two lists without the items that both start with, and those that both end with. */
export function withoutCommonEnds<Item>(before: readonly Item[], after: readonly Item[]): [Item[], Item[]] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shorter && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  return [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
}

/** Finding a place and copying the list beats comparing all of it, for this many items. */
const FEW_TO_PLACE = 8;

/** A sorted list with more items, each after those that it is level with. */
export function withSorted<Item>(
  sorted: readonly Item[],
  more: readonly Item[],
  order: (a: Item, b: Item) => number,
): readonly Item[] {
  if (more.length > FEW_TO_PLACE) return [...sorted, ...more].sort(order);
  let items = sorted;
  for (const item of more) {
    let low = 0;
    for (let high = items.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (order(items[middle] as Item, item) > 0) high = middle;
      else low = middle + 1;
    }
    items = items.toSpliced(low, 0, item);
  }
  return items;
}

/** Compares by identity. A plain loop, since every query call comes through here. */
export function sameItems(a: readonly unknown[], b: readonly unknown[]): boolean {
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false;
  return true;
}

/** `after`, unless it holds the same items as `before`, which then stays shared. */
export function keepList<Item>(before: readonly Item[], after: readonly Item[]): readonly Item[] {
  return sameItems(before, after) ? before : after;
}
