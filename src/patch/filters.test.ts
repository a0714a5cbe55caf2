import { expect, test } from 'vitest';
import {
  addedFilters,
  besides,
  GATEWAY,
  lua,
  MANAGER,
  managerOf,
  patch,
  patched,
  ROUTER,
  typed,
} from '../../test/support/compile.ts';

const http = (operation: string, anchor: string | undefined, value?: object, more = {}) =>
  patch('HTTP_FILTER', operation, anchor ? besides(anchor) : { context: 'GATEWAY' }, value, more);
const intoManager = (fields: object) =>
  patch(
    'NETWORK_FILTER',
    'MERGE',
    { listener: { filterChain: { filter: { name: MANAGER } } } },
    {
      typed_config: typed('filters.network.http_connection_manager.v3.HttpConnectionManager', fields),
    },
  );

test('inserts go next to the anchor as it is when their turn comes', () => {
  const { config, results } = patched(GATEWAY, [
    http('INSERT_AFTER', 'a', lua('early')),
    http('INSERT_BEFORE', ROUTER, lua('a')),
    http('INSERT_BEFORE', ROUTER, lua('b')),
    http('INSERT_AFTER', 'a', lua('c')),
    http('INSERT_AFTER', 'a', lua('d')),
    http('INSERT_FIRST', 'absent', lua('first')),
    http('ADD', undefined, lua('last')),
  ]);
  expect(addedFilters(config)).toEqual(['first', 'a', 'd', 'c', 'b', ROUTER, 'last']);
  expect(results).toEqual(['missed', ...Array(6).fill('applied')]);
});

test('REPLACE takes the first of a name and REMOVE all, and neither works without one', () => {
  const thrice = Array(3).fill(http('INSERT_FIRST', undefined, lua('a')));
  const { config, results } = patched(GATEWAY, [
    ...thrice,
    http('REPLACE', 'a', lua('b')),
    http('REMOVE', 'a'),
    http('REMOVE', undefined),
  ]);
  expect(addedFilters(config)).toEqual(['b', ROUTER]);
  expect(results.slice(3)).toEqual(['applied', 'applied', 'no-effect']);
});

test('a merge sees filters that later patches insert, and a name renames', () => {
  const merge = { name: 'renamed', typed_config: typed('filters.http.lua.v3.Lua', { stat_prefix: 'x' }) };
  const { config } = patched(GATEWAY, [
    http('MERGE', 'a', merge),
    http('INSERT_FIRST', undefined, lua('a', '-- kept')),
  ]);
  expect(managerOf(config).httpFilters[0]).toMatchObject({
    name: 'renamed',
    typedConfig: { statPrefix: 'x', defaultSourceCode: { inlineString: '-- kept' } },
  });
});

test('a merge of false says why nothing happened', () => {
  const { config, outcomes } = patched(GATEWAY, [intoManager({ use_remote_address: false })]);
  expect(managerOf(config).useRemoteAddress).toBe(true);
  expect(outcomes).toMatchObject([
    { outcome: 'no-effect', reason: expect.stringContaining('typed_config.use_remote_address') },
  ]);
});

test('a merge of another type is skipped with a warning, and later patches still apply', () => {
  const patches = [http('MERGE', ROUTER, lua('x')), http('INSERT_FIRST', undefined, lua('a'))];
  const { results, diagnostics } = patched(GATEWAY, patches, { target: 'glassmesh' });
  expect(results).toEqual(['no-effect', 'applied']);
  expect(diagnostics).toMatchObject([
    { code: 'istiod-panics', severity: 'warning', path: ['spec', 'configPatches', 0, 'patch'] },
  ]);
  expect(patched(GATEWAY, patches).diagnostics).toMatchObject([
    { severity: 'error', message: expect.stringContaining('cannot predict') },
  ]);
});

test('filterClass places filters by class, and in their order within one', () => {
  const classes = { s1: 'STATS', z1: 'AUTHZ', n1: 'AUTHN', z2: 'AUTHZ', s2: 'STATS', n2: 'AUTHN' };
  const patches = Object.entries(classes).map(([name, filterClass]) =>
    http('ADD', undefined, lua(name), { filterClass }),
  );
  const { config } = patched(GATEWAY, patches, { target: 'glassmesh' });
  expect(addedFilters(config)).toEqual(['n1', 'n2', 'z1', 'z2', 's1', 's2', ROUTER]);
  const names = managerOf(config).httpFilters.map(({ name }) => name);
  expect([names[names.indexOf('z2') + 1], names[names.indexOf('s1') - 1]]).toEqual([
    'envoy.filters.http.grpc_stats',
    'envoy.filters.http.cors',
  ]);
  expect(addedFilters(patched(GATEWAY, patches).config)[0]).toBe(ROUTER);
});
