import { expect, test } from 'vitest';
import { besides, envoyFilter, GATEWAY, lua, patch, ROUTER, shop } from '../../../test/support/compile.ts';
import { inspecting } from '../../../test/support/inspect.ts';
import { deployment, istio, toYaml } from '../../../test/support/manifests.ts';
import * as explain from '../answers/explain.ts';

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

const { ask } = inspecting({ shop, 'stamp.yaml': stamp, more: [astray, invalid] });
const explained = (object?: string, namespace?: string) => ask(explain, { object, namespace });

const rowsOf = (...patches) =>
  inspecting({ shop, api: deployment('api'), filter: envoyFilter('test', patches) }).ask(explain).rows;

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
  const { rows, objects } = explained();
  expect(rows.filter(({ object }) => object === 'EnvoyFilter/default/stamp')).toMatchObject([
    { proxy: 'web.default', outcome: 'withheld' },
  ]);
  expect(objects[0].idle).toMatch(
    /none in default has the labels istio=ingressgateway, and only a filter in istio-system/,
  );
});

test('an object can be named in short, and a wrong name gets help', () => {
  const names = [['astray'], ['envoyfilter/astray'], ['stamp', 'default'], ['stamp.default'], ['default/stamp']];
  expect(names.map((name) => explained(...name).objects[0].object.split('/')[2])).toEqual([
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

test.each([
  ['the target port for a Service port', besides(ROUTER, 'SIDECAR_INBOUND', { portNumber: 80 }), 8080],
  ["a filter's name for its old one", besides('envoy.router', 'SIDECAR_INBOUND'), ROUTER],
  ['a name for a slip', besides('envoy.filters.http.cosr', 'SIDECAR_INBOUND'), 'envoy.filters.http.cors'],
])('a miss offers %s', (_, match, nearest) => {
  const { miss, reason } = rowsOf(patch('HTTP_FILTER', 'INSERT_BEFORE', match, lua('a'))).at(-1);
  expect(miss.nearest).toBe(nearest);
  expect(reason).toContain(`the nearest is ${JSON.stringify(nearest)}`);
});

test('proxies that a patch changed alike are one group, whose first row has the change', () => {
  const rows = rowsOf(patch('CLUSTER', 'MERGE', { context: 'SIDECAR_OUTBOUND' }, { connect_timeout: '1s' }));
  const applied = rows.filter(({ outcome }) => outcome === 'applied');
  expect(applied.map(({ proxy, group }) => [proxy, group])).toEqual([
    ['api.default', 0],
    ['web.default', 0],
  ]);
  expect(applied[0].changes).toMatchObject([
    { type: 'cluster', fields: [{ path: ['connectTimeout'], before: '10s', after: '1s' }] },
  ]);
  expect(applied[1].changes).toBeUndefined();
});

test('an insert says where it landed, and shows no token', () => {
  const value = lua('auth', 'local token = "hunter2hunter2"');
  const { changes } = rowsOf(patch('HTTP_FILTER', 'INSERT_BEFORE', besides(ROUTER), value)).find((row) => row.changes);
  expect(changes).toMatchObject([
    { names: ['0.0.0.0_8080'], fields: [{ path: ['httpFilters', 'auth'], action: 'added', precedes: ROUTER }] },
  ]);
  expect(JSON.stringify(changes)).not.toContain('hunter2');
});

test('only the proxies that an object selects are compiled', () => {
  expect(explained('astray').runs.get('frame')).toBeUndefined();
});
