import { expect, test } from 'vitest';
import { formatPath } from './diagnostic.ts';
import { blame, field, from, recordOrigins } from './origin.ts';

const input = { spec: { rules: [{ timeout: '1s', 'x-name': 'a' }] } };
const generate = ({ spec: { rules } }) => ({
  fixed: true,
  routes: rules.map((rule) =>
    from(rule, { match: '/', action: { ...from(field(rule, 'timeout'), { limit: rule.timeout }) } }),
  ),
  copied: { ...rules[0] },
});
const blamed = (output, ...path) => blame(output, path).map((origin) => formatPath(origin.path));

test('an output field blames the input field that made it, then those around it', () => {
  const output = generate(recordOrigins(input, 'Kind/ns/name'));
  expect(blamed(output, 'routes', 0, 'action', 'limit')).toEqual(['spec.rules[0].timeout', 'spec.rules[0]']);
  expect(blamed(output, 'routes', 0, 'match')).toEqual(['spec.rules[0]']);
  expect(blamed(output, 'copied', 'x-name')).toEqual(['spec.rules[0]["x-name"]']);
  expect(blame(output, ['routes', 0, 'match'])[0].object).toBe('Kind/ns/name');
});

test('a default blames nothing', () => {
  expect(blamed(generate(recordOrigins(input, 'Kind/ns/name')), 'fixed')).toEqual([]);
});

test('origins stay out of JSON', () => {
  expect(JSON.stringify(generate(recordOrigins(input, 'Kind/ns/name')))).toBe(JSON.stringify(generate(input)));
});

test('without recording, tagging copies nothing', () => {
  const value = { a: 1 };
  expect(from([input, field(input, 'spec')], value)).toBe(value);
});
