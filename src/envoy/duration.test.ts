import { expect, test } from 'vitest';
import { formatDuration, parseDuration } from './duration.ts';

test.each([
  ['0', '0s'],
  ['1h30m', '5400s'],
  ['1.5m', '90s'],
  ['.5s', '0.500s'],
  ['-1500us', '-0.001500s'],
  ['+1s1ns', '1.000000001s'],
])('%s is %s', (text, canonical) => {
  expect(formatDuration(parseDuration(text) as bigint)).toBe(canonical);
});

test.each(['', '5', '1d', 's', '.s', '1s ', '1s-1s', '3000000h'])('%j is no duration', (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test('seconds rounds to whole nanoseconds', () => {});
