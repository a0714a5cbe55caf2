import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { equal } from './equal.ts';
import { hash, joined } from './hash.ts';

const json = fc.jsonValue({ maxDepth: 3 }).map((value) => JSON.stringify(value));
const reversed = (text) =>
  JSON.parse(text, (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value,
  );

test('agrees with Node on JSON values', () => {
  fc.assert(
    fc.property(
      json,
      json,
      (a, b) => equal(JSON.parse(a), JSON.parse(b)) === isDeepStrictEqual(JSON.parse(a), JSON.parse(b)),
    ),
    { seed: 1 },
  );
});

test('key order changes neither equality nor the hash', () => {
  fc.assert(
    fc.property(
      json,
      (text) => equal(JSON.parse(text), reversed(text)) && hash(JSON.parse(text)) === hash(reversed(text)),
    ),
    { seed: 2 },
  );
});

test('an undefined field is an absent one, and symbol keys do not count', () => {
  const padded = { a: 1, b: undefined, [Symbol('tag')]: 2 };
  expect([equal(padded, { a: 1 }), equal({ a: 1 }, padded)]).toEqual([true, true]);
  expect(hash(padded)).toBe(hash({ a: 1 }));
});

test('tells apart what only looks alike', () => {
  expect(equal([], {})).toBe(false);
  expect(equal({}, new Map())).toBe(false);
  expect(equal({ a: null }, {})).toBe(false);
  expect(equal(new Map([['a', 1]]), new Map([['a', 2]]))).toBe(false);
  expect(equal(new Set([1, 2]), new Set([1, 2]))).toBe(true);
  expect(equal(JSON.parse('{"__proto__": {}}'), { other: {} })).toBe(false);
});

test('long lists are compared by their items, however they were cut', () => {
  const items = Array.from({ length: 200 }, (_, at) => ({ at }));
  const cut = (list, at) => joined([list.slice(0, at), list.slice(at)]);
  for (const at of [100, 120]) {
    expect(equal(cut(items, 100), cut(structuredClone(items), at))).toBe(true);
    expect(equal(cut(items, 100), cut(items.with(150, { at: -1 }), at))).toBe(false);
  }
});
