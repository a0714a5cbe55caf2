import { afterEach, expect, test, vi } from 'vitest';
import { Lingering } from './lingering.ts';

afterEach(() => vi.useRealTimers());

test('it lets go of each after a while, and of the oldest at once if many leave together', () => {
  vi.useFakeTimers();
  const lingering = new Lingering();
  const released = [];
  for (let at = 0; at < 258; at++) lingering.keep(() => released.push(at));
  expect(released).toEqual([0, 1]);
  vi.advanceTimersByTime(10_000);
  expect(released).toEqual(Array.from({ length: 258 }, (_, at) => at));
});
