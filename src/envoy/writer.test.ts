import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Writer } from './writer.ts';

const size = fc.constantFrom(0, 1, 24, 25, 127, 128, 16_383, 16_384, 70_000, 2 ** 21);

test('a text in a message has the bytes that the library gives it, whatever length was expected', () => {
  const writer = new Writer();
  const property = fc.property(fc.constantFrom('a', 'aé', '€', '😀', '\ud800'), size, size, (unit, count, expected) => {
    const text = unit.repeat(Math.min(count, 70_000));
    const start = writer.reset().delimited(300).open(expected);
    writer.delimited(1).text(text);
    writer.close(start, expected);
    const library = new BinaryWriter().tag(300, WireType.LengthDelimited).fork();
    expect(writer.view().equals(library.tag(1, WireType.LengthDelimited).string(text).join().finish())).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
