import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { AddressPool } from './address-pool.ts';

const [high, low] = createHash('sha256').update('shop/web').digest();
const SEEDED = { seed: 'shop/web' };

test('a clash takes the next free address, and neither moves later', () => {
  const pool = new AddressPool(100);
  pool.update(new Map(Object.entries({ a: SEEDED, b: SEEDED })));
  expect([pool.addressOf('a'), pool.addressOf('b')]).toEqual([`10.100.${high}.${low}`, `10.100.${high}.${low + 1}`]);
  pool.update(new Map(Object.entries({ a: undefined, b: SEEDED })));
  expect([pool.addressOf('a'), pool.addressOf('b')]).toEqual([undefined, `10.100.${high}.${low + 1}`]);
});

test('an object that states an address displaces the one that was given it', () => {
  const pool = new AddressPool(100);
  pool.update(new Map([['a', SEEDED]]));
  expect(pool.update(new Map([['b', { stated: [pool.addressOf('a')] }]]))).toEqual(['a']);
  expect(pool.addressOf('a')).toBe(`10.100.${high}.${low + 1}`);
});

test('no block of addresses is filled by more than half', () => {
  const pool = new AddressPool(100);
  const ids = Array.from({ length: 40_000 }, (_, at) => `shop/${at}`);
  pool.update(new Map(ids.map((id) => [id, { seed: id }])));
  expect(ids.filter((id) => pool.addressOf(id).startsWith('10.100.')).length).toBeLessThan(33_000);
});
