import { posix } from 'node:path';
import { unescape as decode } from 'node:querystring';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesRegex } from '../../inspect/trace/matchers.ts';
import { CLIMBING_PATH, deceptivePaths, everyHostSpelling, everyPathSpelling } from './spellings.ts';

const SLASHES = ['/', '/', '/', '//', '%2f', '%5C', '\\', '%252F'];
const SEGMENTS = ['a', 'A', '%61', '%2541', 'b', 'b', 'b;x', 'c', '.', '%2e', '..', '.%2E', '..;', ';', 'b%3fc'];
const paths = fc
  .array(fc.tuple(fc.constantFrom(...SLASHES), fc.constantFrom(...SEGMENTS)), { minLength: 1, maxLength: 4 })
  .map((parts) => parts.flat().join('').replace(/^[^/]/, '/$&'));

/** What applications make of a path: each does some of these steps, in this order. */
function readings(path: string) {
  const steps = [
    (text) => text.replace(/;[^/]*/g, ''),
    decode,
    decode,
    (text) => text.split('?')[0],
    (text) => text.replaceAll('\\', '/'),
    (text) => text.replace(/;[^/]*/g, ''),
    (text) => posix.normalize(text.replace(/\/\.$/, '/')),
    (text) => text.toLowerCase(),
  ];
  const all = new Set([path]);
  for (const step of steps) for (const each of [...all]) all.add(step(each));
  return [...all];
}

const RULES: [string, RegExp][] = [
  ['/a/b', /^\/a\/b$/],
  ['/a/*', /^\/a\//],
  ['*/b', /\/b$/],
  ['/{*}/b', /^\/[^/]+\/b$/],
  ['/a/{**}', /^\/a\//],
];
const samples = fc.sample(paths, { seed: 1, numRuns: 4000 });

test.each(RULES)('where %s denies, it matches whatever an application could read as it', (value, meaning) => {
  const meant = samples.filter((path) => readings(path).some((reading) => meaning.test(reading)));
  const regexes = [everyPathSpelling(value), CLIMBING_PATH];
  expect(meant.length).toBeGreaterThan(20);
  expect(meant.filter((path) => !regexes.some((regex) => matchesRegex(regex, path)))).toEqual([]);
});

test.each(RULES.slice(1))('where %s allows, no application reads the path as another', (value, meaning) => {
  const allowed = samples.filter((path) => meaning.test(path) && !matchesRegex(deceptivePaths(value), path));
  expect(allowed.length).toBeGreaterThan(5);
  expect(allowed.filter((path) => !readings(path).every((reading) => meaning.test(reading)))).toEqual([]);
});

test("a rule's own text is neither a regex nor one spelling", () => {
  const matches = (value: string, path: string) => matchesRegex(everyPathSpelling(value), path);
  expect([matches('/a.b+', '/A%2eb%2B'), matches('/a.b+', '/axbb')]).toEqual([true, false]);
  expect([
    matches('/café', '/CAF%C3%89'),
    matches('/a%20b', '/a%2520b'),
    matches('/', '//'),
    matches('/', '/a'),
  ]).toEqual([true, true, true, false]);
});

test.each([
  ['a.example:8080', 'A.example.', true],
  ['a.example:*', 'me@a.example.:1', true],
  ['a.*', '%61.example', true],
  ['a.*', 'ab.example', false],
  ['*.example', 'a.example.org', false],
  ['[::1]', '[::1]:80', true],
])('the host %s against %s', (value, host, matches) => {
  expect(matchesRegex(everyHostSpelling(value), host)).toBe(matches);
});
