// For functions that take each item of a list by itself: a change then revisits one chunk, and not the list.

import { byIdentity, cached } from './cached.ts';
import { flattened, withoutCommonEnds } from './collections.ts';
import type { Database } from './database.ts';
import { CHUNK_LENGTH, chunksOf, joined, knownChunksOf } from './hash.ts';
import { type Query, query } from './query.ts';

export { chunksOf, joined };

/** `withoutCommonEnds`, which passes over a chunk that both lists have in one step. */
export function differingMiddles<Item>(before: readonly Item[], after: readonly Item[]): [Item[], Item[]] {
  const [olds, news] = withoutCommonEnds(knownChunksOf(before), knownChunksOf(after));
  return withoutCommonEnds(joined(olds), joined(news));
}

/** One list of several, with the chunks of each. */
export const concatenated = <Item>(lists: readonly (readonly Item[])[]): readonly Item[] =>
  joined(flattened(lists.map(chunksOf)));

/** For a function that reads the database. */
export function chunkwise<Item, Args extends readonly unknown[], Result>(
  name: string,
  compute: Query<[items: readonly Item[], ...Args], readonly Result[]>,
): Query<[items: readonly Item[], ...Args], readonly Result[]> {
  const ofChunk = query(name, compute);
  return (db, items, ...args) =>
    items.length > CHUNK_LENGTH
      ? joined(chunksOf(items).map((chunk) => ofChunk(db, chunk, ...args)))
      : compute(db, items, ...args);
}

/** An edit reads one group of this many items again, and the results of the other groups. */
const GROUP_LENGTH = 10;

/** For the items of a query's list, which stays while the results of its items change. It gives a result for each group. */
export function groupwise<Item, Args extends readonly unknown[], Result>(
  name: string,
  itemsOf: Query<Args, readonly Item[]>,
  compute: Query<[items: readonly Item[], ...Args], Result>,
): Query<Args, Result[]> {
  const groupAt = query(name, (db, start: number, ...args: Args) =>
    compute(db, itemsOf(db, ...args).slice(start, start + GROUP_LENGTH), ...args),
  );
  return (db, ...args) => {
    const items = itemsOf(db, ...args);
    if (items.length <= GROUP_LENGTH) return [compute(db, items, ...args)];
    const results: Result[] = [];
    for (let start = 0; start < items.length; start += GROUP_LENGTH) results.push(groupAt(db, start, ...args));
    return results;
  };
}

/** For a function of the items alone. It gives a result for each chunk. */
export function perChunk<Item, Result>(
  compute: (items: readonly Item[]) => Result,
): (items: readonly Item[]) => Result[] {
  const ofChunk = byIdentity(compute);
  return (items) => (items.length > CHUNK_LENGTH ? chunksOf(items).map((chunk) => ofChunk(chunk)) : [compute(items)]);
}

/** Like `filter`. A chunk or a list that passes whole stays the same object. */
export function chunkFilter<Item>(test: (item: Item) => boolean): (items: readonly Item[]) => readonly Item[] {
  const keptOf = perChunk((chunk: readonly Item[]) => (chunk.every(test) ? chunk : chunk.filter(test)));
  return (items) => {
    const kept = joined(keptOf(items));
    return kept.length === items.length ? items : kept;
  };
}

/** `cached`, where `combine` makes a long list's result from those of its chunks. */
export function cachedByChunk<Item, Rest extends [settings?: object], Result extends object>(
  name: string,
  compute: (db: Database, items: readonly Item[], ...rest: Rest) => Result,
  combine: (results: Result[], items: readonly Item[]) => Result,
): (db: Database, items: readonly Item[], ...rest: Rest) => Result {
  const ofChunk = cached(name, compute);
  const ofList = cached(`${name} in chunks`, (db, items: readonly Item[], ...rest: Rest) =>
    combine(
      chunksOf(items).map((chunk) => ofChunk(db, chunk, ...rest)),
      items,
    ),
  );
  return (db, items, ...rest) => (items.length > CHUNK_LENGTH ? ofList : ofChunk)(db, items, ...rest);
}
