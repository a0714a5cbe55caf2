import fc from 'fast-check';
import { expect, test } from 'vitest';
import { equal } from '../../base/equal.ts';
import { compare } from './compare.ts';
import { configChanges } from './config-changes.ts';

const filters = (...names: string[]) => ({ httpFilters: names.map((name) => ({ name })) });
const route = (prefix: string, cluster: string) => ({ match: { prefix }, route: { cluster } });

test('an inserted item is one change, and says what it precedes', () => {
  expect(compare(filters('a', 'c'), filters('a', 'b', 'c'))).toEqual([
    { path: ['httpFilters', 'b'], action: 'added', after: { name: 'b' }, precedes: 'c' },
  ]);
});

test('order counts only where Envoy minds it', () => {
  expect(compare(filters('a', 'b'), filters('b', 'a'))).toEqual([
    { path: ['httpFilters'], action: 'reordered', before: ['a', 'b'], after: ['b', 'a'] },
  ]);
  const hosts = [{ name: 'a', domains: ['x', 'y'] }, { name: 'b' }];
  expect(
    compare({ virtualHosts: hosts }, { virtualHosts: [{ name: 'b' }, { name: 'a', domains: ['y', 'x'] }] }),
  ).toEqual([]);
});

test('a route without a name is followed through an edit of its match or of its action', () => {
  const before = { routes: [route('/a', 'one'), route('/', 'two')] };
  const after = { routes: [route('/new', 'three'), route('/b', 'one'), route('/', 'four')] };
  expect(compare(before, after).map(({ path, action }) => `${action} ${path.join(' ')}`)).toEqual([
    'added routes /new*',
    'changed routes /b* match prefix',
    'changed routes /* route cluster',
  ]);
});

test('a changed secret is a change that does not show it', () => {
  const holding = (value: string) => ({
    list: [{ header: { key: 'authorization', value } }],
    privateKey: { inlineString: value },
  });
  const changes = compare(holding('first-one'), holding('second-one'));
  expect(changes.map(({ path }) => path.at(-1))).toEqual(['value', 'privateKey']);
  expect(JSON.stringify(changes)).not.toMatch(/-one/);
});

test('values differ exactly when they are not equal', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('a', 'b', 1, false),
      fc.array(tie('value'), { minLength: 1, maxLength: 3 }),
      fc.dictionary(fc.constantFrom('name', 'list', 'constructor'), tie('value')),
    ),
  }));
  fc.assert(
    fc.property(value, value, (a, b) => {
      expect(compare(a, b).length === 0).toBe(equal(a, b));
      expect(compare(a, structuredClone(a))).toEqual([]);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

const EMPTY = { listeners: [], routes: [], clusters: [], endpoints: [], extensionConfigs: [] };

test('a resource that only moves between parts has not changed', () => {
  const [a, b] = [{ name: 'a' }, { name: 'b' }];
  expect(configChanges({ ...EMPTY, clusters: [[a, b], []] }, { ...EMPTY, clusters: [[a], [{ ...b }]] })).toEqual([]);
});

const chain = (name: string, filter = 'same') => ({ name, filters: [{ name: filter }] });

test.each([
  ['an added chain', { filterChains: [chain('a'), chain('b'), chain('c')] }, undefined],
  ['a changed chain', { filterChains: [chain('a'), chain('b', 'other')] }, ['b']],
  ['a removed chain', { filterChains: [chain('b')] }, ['a']],
  ['a changed default chain', { defaultFilterChain: chain('d', 'other') }, ['default']],
  ['a field of the listener', { listenerFiltersTimeout: '1s' }, 'all'],
  ['the loss of every chain', { filterChains: undefined }, 'all'],
])('what drains after %s', (_, fields, drains) => {
  const listener = { name: 'l', filterChains: [chain('a'), chain('b')], defaultFilterChain: chain('d') };
  const [change] = configChanges(
    { ...EMPTY, listeners: [[listener]] },
    { ...EMPTY, listeners: [[{ ...listener, ...fields }]] },
  );
  expect([change.action, change.drains]).toEqual(['changed', drains]);
});
