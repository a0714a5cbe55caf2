import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decode } from '../../../src/envoy/decode.ts';
import { formatDuration, parseDuration } from '../../../src/envoy/duration.ts';
import { encode } from '../../../src/envoy/encode.ts';
import { envoySchema } from '../../../src/envoy/envoy-schema.ts';
import { fromBinary } from '../../../src/envoy/from-binary.ts';
import { VALUE_TYPES } from '../../../src/resources/patch-types.ts';
import { envoyFilter, GATEWAY, patch, shop, TestMesh } from '../../support/compile.ts';
import { damaged, oddText, runs } from '../../support/fuzz.ts';
import { Mutator } from '../../support/mutate.ts';

const UNITS = { ns: 1n, us: 1000n, µs: 1000n, ms: 10n ** 6n, s: 10n ** 9n, m: 60n * 10n ** 9n, h: 3600n * 10n ** 9n };

test('a duration is the sum of its terms', () => {
  const term = fc.tuple(fc.bigInt(0n, 10n ** 7n), fc.constantFrom(...Object.keys(UNITS)));
  const property = fc.property(fc.array(term, { minLength: 1 }), (terms) => {
    const sum = terms.reduce((total, [count, unit]) => total + count * UNITS[unit], 0n);
    expect(parseDuration(terms.flat().join(''))).toBe(sum < 2n ** 63n ? sum : undefined);
  });
  fc.assert(property, runs(300));
});

test('any text is no duration, or one that survives being written', () => {
  const pieces = fc.array(fc.constantFrom(...'0159.-+smhnu ', 'ms', '9'.repeat(19))).map((each) => each.join(''));
  const property = fc.property(fc.oneof(oddText, pieces), (text) => {
    const nanos = parseDuration(text);
    if (nanos === undefined) return;
    expect(text).toMatch(/^[-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|ms|s|m|h))+)$/);
    expect(parseDuration(formatDuration(nanos))).toBe(nanos);
  });
  fc.assert(property, runs(1000));
});

function sampleOf(typeName: string, seed: number) {
  const mutator = new Mutator(seed);
  let value = mutator.minimal(typeName);
  for (let step = 0; step < 4; step++) value = mutator.mutate(typeName, value);
  return value;
}

const patchValue = fc
  .constantFrom(...Object.entries(VALUE_TYPES))
  .chain(([applyTo, typeName]) =>
    damaged(fc.noBias(fc.nat()).map((seed) => sampleOf(typeName, seed))).map((value) => ({ applyTo, typeName, value })),
  );

test('whatever is read of a patch value is canonical, and can be encoded', () => {
  const property = fc.property(patchValue, ({ typeName, value: written }) => {
    const { value } = decode(envoySchema, typeName, written);
    expect(decode(envoySchema, typeName, value)).toMatchObject({ value, errors: [], unknown: [] });
    const bytes = encode(typeName, value);
    expect(encode(typeName, fromBinary(typeName, bytes)).length).toBe(bytes.length);
  });
  fc.assert(property, runs(400));
});

test('no patch value makes the compiler fail', () => {
  const mesh = new TestMesh({ shop });
  const operation = fc.constantFrom('MERGE', 'ADD', 'INSERT_FIRST');
  const property = fc.property(patchValue, operation, ({ applyTo, value }, how) => {
    mesh.save({ filter: envoyFilter('a', [patch(applyTo, how, {}, value)]) });
    const found = [...mesh.inputs.view([]).diagnostics(), ...mesh.compile(GATEWAY).diagnostics];
    expect(found.filter(({ code }) => code === 'internal')).toEqual([]);
    mesh.save({ filter: undefined });
  });
  fc.assert(property, runs(100));
});
