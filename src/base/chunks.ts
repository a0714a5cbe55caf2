import { byIdentity } from './cached.ts';
import { lastingHash } from './equal.ts';
import { type Query, query } from './query.ts';

type Chunks<Item> = readonly (readonly Item[])[];

const USUAL_LENGTH = 64;

function cut<Item>(items: readonly Item[]): Chunks<Item> {
  const chunks: Item[][] = [];
  let start = 0;
  for (let at = 0; at < items.length; at++) {
    const isEnd = Math.imul(lastingHash(items[at]), 0x9e3779b1) >>> 0 < 2 ** 32 / USUAL_LENGTH;
    if (!isEnd && at < items.length - 1) continue;
    chunks.push(items.slice(start, at + 1));
    start = at + 1;
  }
  return chunks;
}

const cutOnce = byIdentity(cut);

/** Cuts a list where the items' own hashes say, so that adding or changing an item leaves the other chunks equal. */
export function chunksOf<Item>(items: readonly Item[]): Chunks<Item> {
  return items.length > USUAL_LENGTH ? (cutOnce(items) as Chunks<Item>) : [items];
}

/** Like `flat`, which is many times slower. */
export const joined = <Item>(chunks: Chunks<Item>): Item[] => ([] as Item[]).concat(...chunks);

/** For a function that takes each item of a list by itself: a change then revisits one chunk, and not the list. */
export function chunkwise<Item, Args extends readonly unknown[], Result>(
  name: string,
  compute: Query<[items: readonly Item[], ...Args], readonly Result[]>,
): Query<[items: readonly Item[], ...Args], readonly Result[]> {
  const ofChunk = query(name, compute);
  return (db, items, ...args) =>
    items.length > USUAL_LENGTH
      ? joined(chunksOf(items).map((chunk) => ofChunk(db, chunk, ...args)))
      : compute(db, items, ...args);
}
