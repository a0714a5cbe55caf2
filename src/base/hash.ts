// Hashes of immutable data, and the chunks of long lists, which those hashes bound and which make them cheap.

type Fields = Readonly<Record<string, unknown>>;
export type Chunks<Item> = readonly (readonly Item[])[];

/** A list that is longer than this is hashed, and worked on, in chunks of about this length. */
export const CHUNK_LENGTH = 64;

const hashes = new WeakMap<object, number>();

/** An entry in a WeakMap costs about as much as hashing this many values, and most small objects are seen once. */
const WORTH_REMEMBERING = 8;
let hashed = 0;

const mix = (hash: number, next: number): number => Math.imul(hash ^ next, 0x01000193) ^ (hash >>> 15);

const scramble = (hash: number): number => Math.imul(hash ^ (hash >>> 16), 0x9e3779b1);

function hashText(text: string): number {
  hashed += text.length >> 5;
  let hash = text.length;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

/** A 32-bit hash that `equal` values share. Hashes are remembered, so objects must not change afterwards. */
export function hash(value: unknown): number {
  hashed++;
  if (typeof value === 'string') return hashText(value);
  if (typeof value === 'number') return value | 0;
  if (typeof value !== 'object' || value === null) return value ? 1231 : 1237;
  let result = hashes.get(value);
  if (result === undefined) {
    const before = hashed;
    if (Array.isArray(value)) result = value.length > CHUNK_LENGTH ? hashChunks(value) : hashItems(value);
    else result = value instanceof Map || value instanceof Set ? hashItems([...value]) : hashFields(value as Fields);
    if (hashed - before >= WORTH_REMEMBERING) {
      hashes.set(value, result);
      hashed = before;
    }
  }
  return result;
}

/** The hash of a short-lived list, which is not worth remembering. */
export function hashItems(items: readonly unknown[]): number {
  let result = 17;
  for (let at = 0; at < items.length; at++) result = mix(result, hash(items[at]));
  return result;
}

function hashFields(fields: Fields): number {
  let sum = 0;
  for (const key in fields)
    if (fields[key] !== undefined) sum = (sum + mix(key.length ^ (key.charCodeAt(0) << 8), hash(fields[key]))) | 0;
  return sum;
}

const sums = new WeakMap<readonly unknown[], number>();

/** A sum, so that it does not depend on where the list is cut. */
function hashChunks(items: readonly unknown[]): number {
  hashed += WORTH_REMEMBERING;
  let total = 0;
  for (const chunk of chunksOf(items)) {
    let sum = sums.get(chunk);
    if (sum === undefined) {
      sum = 0;
      for (const item of chunk) sum = (sum + scramble(hash(item))) | 0;
      sums.set(chunk, sum);
    }
    total = (total + sum) | 0;
  }
  return total;
}

const chunksOfLists = new WeakMap<readonly unknown[], Chunks<unknown>>();
const chunksByFirstItem = new WeakMap<object, readonly unknown[]>();

const endsChunk = (item: unknown): boolean => scramble(hash(item)) >>> 0 < 2 ** 32 / CHUNK_LENGTH;

/** The chunk that an earlier list had here. Finding it looks into no item. */
function knownChunkAt(items: readonly unknown[], start: number): readonly unknown[] | undefined {
  const chunk = chunksByFirstItem.get(items[start] as object);
  if (!chunk) return undefined;
  for (let at = 0; at < chunk.length; at++) if (chunk[at] !== items[start + at]) return undefined;
  return start + chunk.length === items.length || endsChunk(chunk.at(-1)) ? chunk : undefined;
}

function newChunkAt(items: readonly unknown[], start: number): readonly unknown[] {
  let last = start;
  while (last < items.length - 1 && !endsChunk(items[last])) last++;
  const chunk = items.slice(start, last + 1);
  const [first] = chunk;
  if (typeof first === 'object' && first !== null) chunksByFirstItem.set(first, chunk);
  return chunk;
}

/**
 * The chunks that a list was joined from. Any other list is cut where its items' own hashes say, so that adding or
 * changing an item leaves the other chunks equal, and mostly identical.
 */
export function chunksOf<Item>(items: readonly Item[]): Chunks<Item> {
  if (items.length <= CHUNK_LENGTH) return [items];
  const known = chunksOfLists.get(items);
  if (known) return known as Chunks<Item>;
  const chunks: (readonly unknown[])[] = [];
  for (let start = 0; start < items.length; start += chunks.at(-1)?.length ?? 0)
    chunks.push(knownChunkAt(items, start) ?? newChunkAt(items, start));
  chunksOfLists.set(items, chunks);
  return chunks as Chunks<Item>;
}

/** The chunks that a list already has, or else the list as one. */
export const knownChunksOf = <Item>(items: readonly Item[]): Chunks<Item> =>
  (items.length > CHUNK_LENGTH && (chunksOfLists.get(items) as Chunks<Item> | undefined)) || [items];

/** Like `flat`, but many times faster, and the list keeps these chunks. */
export function joined<Item>(chunks: Chunks<Item>): readonly Item[] {
  const filled = chunks.filter((chunk) => chunk.length);
  if (filled.length === 1) return filled[0] as readonly Item[];
  const items = ([] as Item[]).concat(...filled);
  if (items.length > CHUNK_LENGTH) chunksOfLists.set(items, filled);
  return items;
}
