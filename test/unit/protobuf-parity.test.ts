// Holds our encoder and decoders equal to @bufbuild/protobuf, which reads the makers' descriptors and not our tables.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import * as library from '@bufbuild/protobuf';
import { type DescField, type DescMessage, ScalarType } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { expect, test } from 'vitest';
import { decode } from '../../src/envoy/decode.ts';
import { encode } from '../../src/envoy/encode.ts';
import { envoySchema } from '../../src/envoy/envoy-schema.ts';
import { fromBinary } from '../../src/envoy/from-binary.ts';
import { Mutator } from '../support/mutate.ts';

const descriptors = gunzipSync(readFileSync(new URL('../../generated/envoy/descriptors.binpb.gz', import.meta.url)));
const registry = library.createFileRegistry(library.fromBinary(FileDescriptorSetSchema, descriptors));
// The metrics types are proto2, whose lists the library leaves unpacked. Readers take both forms.
const names = envoySchema
  .messageNames()
  .filter((name) => !/^(google.protobuf|io.prometheus|envoy.service.metrics)\./.test(name));
const dice = new Mutator(1);

const JSON_VALUES = [null, 0, -1.5, '', 'a', false, [], [1, [null], { a: {} }], {}, { a: null, b: [''] }];
const WELL_KNOWN: Record<string, unknown[]> = {
  Duration: ['0s', '1s', '0.001s', '-0.000001s', '-3.000000001s', '86400.500s'],
  Timestamp: ['1970-01-01T00:00:00Z', '1969-12-31T23:59:59.500Z', '2024-02-29T12:00:00.000000001Z'],
  Value: JSON_VALUES,
  ListValue: [[], JSON_VALUES],
  Struct: [{}, { a: JSON_VALUES, b: { c: 1 } }],
};

function scalar(type: ScalarType) {
  const name = ScalarType[type] as string;
  if (name === 'STRING') return dice.pick(['', 'a', 'é😀', 'long '.repeat(40)]);
  if (name === 'BYTES') return dice.pick(['', 'AA==', '+/8=']);
  if (name === 'BOOL') return dice.pick([true, false]);
  if (name === 'FLOAT' || name === 'DOUBLE') return dice.pick([0, 0.5, -2.25, 1024, 'NaN', '-Infinity']);
  const unsigned = /^(UINT|FIXED)/.test(name);
  if (name.endsWith('32')) return dice.pick([0, 1, 128, ...(unsigned ? [2 ** 32 - 1] : [-1, -(2 ** 31), 2 ** 31 - 1])]);
  return dice.pick(['0', '300', '9007199254740993', unsigned ? '18446744073709551615' : '-9223372036854775808']);
}

function item(field: DescField, depth: number) {
  if (field.message) return message(field.message, depth + 1);
  return field.enum ? dice.pick(field.enum.values).name : scalar(field.scalar as ScalarType);
}

function message(type: DescMessage, depth: number): unknown {
  if (type.typeName === 'google.protobuf.Any') {
    const name =
      dice.random() < 0.2 ? `google.protobuf.${dice.pick(['StringValue', 'Struct', 'Duration'])}` : dice.pick(names);
    const value = message(registry.getMessage(name) as DescMessage, depth + 1);
    return {
      '@type': `type.googleapis.com/${name}`,
      ...(name.startsWith('google.protobuf.') ? { value } : (value as object)),
    };
  }
  if (type.typeName.startsWith('google.protobuf.') && type.name !== 'Empty') {
    return type.name in WELL_KNOWN
      ? dice.pick(WELL_KNOWN[type.name] ?? [])
      : scalar(type.fields[0]?.scalar as ScalarType);
  }
  const members = type.members.filter(() => dice.random() < [1, 0.5, 0.25, 0.1, 0][Math.min(depth, 4)]);
  const fields = members.map((member) => (member.kind === 'oneof' ? dice.pick(member.fields) : member));
  return Object.fromEntries(
    fields.map((field) => {
      if (field.fieldKind === 'list') return [field.jsonName, [item(field, depth), item(field, depth)]];
      // The library writes entries in the order given, so they are given sorted.
      if (field.fieldKind === 'map') return [field.jsonName, { 0: item(field, depth), 7: item(field, depth) }];
      return [field.jsonName, item(field, depth)];
    }),
  );
}

test('every message type is encoded and decoded as the protobuf library does it', () => {
  expect(names.length).toBeGreaterThan(1000);
  for (const name of names) {
    const type = registry.getMessage(name) as DescMessage;
    const json = message(type, 0) as library.JsonValue;
    const theirs = library.fromJson(type, json, { registry });
    const canonical = library.toJson(type, theirs, { registry });
    const bytes = library.toBinary(type, theirs);

    expect(decode(envoySchema, name, json), name).toMatchObject({ errors: [], unknown: [] });
    expect(decode(envoySchema, name, json).value, name).toEqual(canonical);
    expect(Buffer.from(encode(name as never, canonical as never)).toString('hex'), name).toBe(
      Buffer.from(bytes).toString('hex'),
    );
    expect(fromBinary(name as never, bytes), name).toEqual(canonical);
  }
});
