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

const hashes = new WeakMap<object, number>();

/** An entry in a WeakMap costs about as much as hashing this many values, and most small objects are seen once. */
const WORTH_REMEMBERING = 8;
let hashed = 0;

const mix = (hash: number, next: number): number => Math.imul(hash ^ next, 0x01000193) ^ (hash >>> 15);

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
    if (Array.isArray(value)) result = hashItems(value);
    else result = value instanceof Map || value instanceof Set ? hashItems([...value]) : hashFields(value as Fields);
    if (hashed - before >= WORTH_REMEMBERING) {
      hashes.set(value, result);
      hashed = before;
    }
  }
  return result;
}

/** The hash of a value that is asked about again and again, however small it is. */
export function lastingHash(value: unknown): number {
  if (typeof value !== 'object' || value === null) return hash(value);
  let result = hashes.get(value);
  if (result === undefined) {
    result = hash(value);
    hashes.set(value, result);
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
