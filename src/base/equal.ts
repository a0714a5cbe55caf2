import { CHUNK_LENGTH, knownChunksOf } from './hash.ts';

type Fields = Readonly<Record<string, unknown>>;

/**
 * Structural equality of immutable data: primitives, arrays, plain objects, and Maps and Sets in insertion order.
 * A field that is `undefined` counts as absent; symbol keys do not count.
 */
export function equal(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return Object.is(a, b);
  if (Array.isArray(a)) return Array.isArray(b) && equalLists(a, b);
  if (a instanceof Map) return b instanceof Map && a.size === b.size && equalLists([...a], [...b]);
  if (a instanceof Set) return b instanceof Set && a.size === b.size && equalLists([...a], [...b]);
  return !Array.isArray(b) && !(b instanceof Map) && !(b instanceof Set) && equalFields(a as Fields, b as Fields);
}

function equalLists(a: readonly unknown[], b: readonly unknown[]): boolean {
  if (a.length !== b.length) return false;
  if (a.length <= CHUNK_LENGTH) return equalItems(a, b);
  // Two versions of a long list mostly share all chunks but one.
  const [ours, theirs] = [knownChunksOf(a), knownChunksOf(b)];
  const areCutAlike =
    ours.length > 1 && ours.every((chunk, at) => chunk === theirs[at] || chunk.length === theirs[at]?.length);
  return areCutAlike ? equalItems(ours, theirs) : equalItems(a, b);
}

function equalItems(a: readonly unknown[], b: readonly unknown[]): boolean {
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at] && !equal(a[at], b[at])) return false;
  return true;
}

function equalFields(a: Fields, b: Fields): boolean {
  let surplus = 0;
  for (const key in a) {
    if (a[key] === undefined) continue;
    if (!Object.hasOwn(b, key) || !equal(a[key], b[key])) return false;
    surplus++;
  }
  for (const key in b) if (b[key] !== undefined) surplus--;
  return surplus === 0;
}
