import { expect, test } from 'vitest';
import { encode } from './encode.ts';
import { fromBinary } from './from-binary.ts';

const NODE = 'envoy.config.core.v3.Node';

test('bytes that end early are refused', () => {
  const bytes = encode(NODE, { metadata: { a: { b: 'some text' } } });
  for (let length = 1; length < bytes.length; length++) {
    expect(() => fromBinary(NODE, bytes.subarray(0, length))).toThrow('not a valid envoy.config.core.v3.Node');
  }
});

test('nesting is bounded', () => {
  let metadata = {};
  for (let level = 0; level < 200; level++) metadata = { metadata };
  expect(() => fromBinary(NODE, encode(NODE, { metadata }))).toThrow('nested more than 100 levels');
});

test('an unknown field is skipped, and __proto__ is a key like any other', () => {
  const known = encode(NODE, { metadata: JSON.parse('{"__proto__": {"a": 1}}') });
  const node = fromBinary(NODE, Uint8Array.of(0xf8, 0x7f, 1, ...known));
  expect(JSON.stringify(node)).toBe('{"metadata":{"__proto__":{"a":1}}}');
});
