import { expect, test } from 'vitest';
import { GATEWAY, lua, managerOf, patch, patched } from '../../test/support/compile.ts';
import { blame } from '../base/origin.ts';

const patches = [
  patch('CLUSTER', 'MERGE', { cluster: { name: 'BlackHoleCluster' } }, { connect_timeout: '1m' }),
  patch('HTTP_FILTER', 'INSERT_FIRST', {}, lua('stamp')),
];
const origin = (index: number, ...path: string[]) => ({
  object: 'EnvoyFilter/istio-system/test',
  path: ['spec', 'configPatches', index, 'patch', 'value', ...path],
});

test.each(['istio', 'glassmesh'] as const)(
  "for %s, a patched field blames the patch's own field, as it was spelt",
  (target) => {
    const { config, named } = patched(GATEWAY, patches, { mode: 'recording', target });
    expect(blame(named('clusters', 'BlackHoleCluster'), ['connectTimeout'])[0]).toEqual(origin(0, 'connect_timeout'));
    expect(blame(named('clusters', 'BlackHoleCluster'), ['name'])).toEqual([]);
    expect(blame(managerOf(config), ['httpFilters', 0, 'typedConfig', 'defaultSourceCode', 'inlineString'])[0]).toEqual(
      origin(1, 'typed_config', 'default_source_code', 'inline_string'),
    );
  },
);

test('effects are kept only while recording', () => {
  expect(patched(GATEWAY, patches, { mode: 'recording' }).outcomes[0].effects).toMatchObject([
    { resource: 'BlackHoleCluster', before: { connectTimeout: '10s' }, after: { connectTimeout: '60s' } },
  ]);
  expect(patched(GATEWAY, patches).outcomes[0].effects).toEqual([]);
});
