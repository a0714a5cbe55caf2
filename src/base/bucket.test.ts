import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Bucket } from './bucket.ts';

test('it reads as its members in order, whatever came and went between reads', () => {
  const toggles = fc.array(fc.array(fc.nat(60), { maxLength: 40, size: 'max' }), { maxLength: 12 });
  const property = fc.property(toggles, (rounds) => {
    const bucket = new Bucket<number>((a, b) => a - b);
    const members = new Set<number>();
    for (const round of rounds) {
      const [earlier, copy] = [bucket.sorted, [...bucket.sorted]];
      for (const value of round) {
        const action = members.has(value) ? 'delete' : 'add';
        bucket[action](value);
        members[action](value);
      }
      expect(bucket.size).toBe(members.size);
      expect(bucket.sorted).toEqual([...members].sort((a, b) => a - b));
      expect(earlier).toEqual(copy);
    }
  });
  fc.assert(property, { seed: 1 });
});
