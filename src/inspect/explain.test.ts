import { expect, test } from 'vitest';
import { besides, envoyFilter, GATEWAY, lua, patch, ROUTER, shop, TestMesh } from '../../test/support/compile.ts';
import { istio, toYaml } from '../../test/support/manifests.ts';
import { explain } from './explain.ts';

const stamp = envoyFilter('stamp', [
  patch('HTTP_FILTER', 'INSERT_BEFORE', besides(ROUTER, 'GATEWAY', { portNumber: 80 }), lua('stamp')),
  patch('CLUSTER', 'ADD', {}, { name: 'own' }),
]);
const astray = envoyFilter(
  'astray',
  stamp.spec.configPatches,
  { workloadSelector: { labels: { istio: 'ingressgateway' } } },
  { namespace: 'default' },
);
const invalid = istio('EnvoyFilter', 'stamp', { configPatches: [patch('CLUSTER', 'MERGE', {}, { type: 'NONSENSE' })] });

function explained(object?: string, namespace?: string) {
  const { compiler, inputs } = new TestMesh({ shop, 'stamp.yaml': stamp, more: [astray, invalid] });
  return explain(compiler, compiler.proxies(), { object, namespace, locate: inputs.view([]).locate });
}

test('each patch has a row for each proxy that its object selects, at the line of the condition that failed', () => {
  const { rows } = explained('EnvoyFilter/istio-system/stamp');
  expect(rows.map(({ patch, proxy, outcome }) => [patch, proxy, outcome])).toEqual([
    [0, GATEWAY, 'missed'],
    [0, 'web.default', 'missed'],
    [1, GATEWAY, 'applied'],
    [1, 'web.default', 'applied'],
  ]);
  expect(rows[0].file).toBe('stamp.yaml');
  expect(toYaml(stamp).split('\n')[rows[0].line - 1]).toContain('"portNumber": 80');
});

test('a refused filter is withheld, and one that selects nothing says why', () => {
  const { rows, filters } = explained();
  expect(rows.filter(({ object }) => object === 'EnvoyFilter/default/stamp')).toMatchObject([
    { proxy: 'web.default', outcome: 'withheld' },
  ]);
  expect(filters[0].idle).toMatch(
    /none in default has the labels istio=ingressgateway, and only a filter in istio-system/,
  );
});

test('an object can be named in short, and a wrong name gets help', () => {
  const names = [['astray'], ['envoyfilter/astray'], ['stamp', 'default'], ['stamp.default'], ['default/stamp']];
  expect(names.map((name) => explained(...name).filters[0].object.split('/')[2])).toEqual([
    'astray',
    'astray',
    'stamp',
    'stamp',
    'stamp',
  ]);
  expect(() => explained('stamp')).toThrow(/could be any of/);
  expect(() => explained('astrey')).toThrow(
    expect.objectContaining({
      diagnostic: expect.objectContaining({ help: 'did you mean "EnvoyFilter/default/astray"?' }),
    }),
  );
});
