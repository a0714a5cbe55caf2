import { expect, test } from 'vitest';
import { envoyFilter, GATEWAY, patch, patched, shop, TestMesh } from '../../test/support/compile.ts';

const add = (match: object) => patch('CLUSTER', 'ADD', match, { name: 'own' });

test.each([
  [{ proxy: { proxyVersion: '^1\\.20' } }, { condition: 'proxy.proxyVersion', wanted: '^1\\.20', found: ['1.29.6'] }],
  [
    { proxy: { metadata: { NAMESPACE: 'shop' } } },
    { condition: 'proxy.metadata', wanted: 'NAMESPACE=shop', found: ['NAMESPACE=istio-system'] },
  ],
  [{ proxy: { metadata: { constructor: 'x' } } }, { condition: 'proxy.metadata', wanted: 'constructor=x', found: [] }],
  [{ context: 'SIDECAR_INBOUND' }, { condition: 'context', wanted: 'SIDECAR_INBOUND', found: ['GATEWAY'] }],
  [{ proxy: { proxyVersion: '29' } }, undefined],
])('%j on a gateway misses by %j', (match, miss) => {
  expect(patched(GATEWAY, [add(match)]).outcomes[0].miss).toEqual(miss);
});

test('a patch for waypoints, which is not validated, only misses', () => {
  expect(patched(GATEWAY, [{ match: { context: 'WAYPOINT', waypoint: { portNumber: 1 } } }]).results).toEqual([
    'missed',
  ]);
});

test('patches of one object that differ by metadata would share a cache entry in istiod', () => {
  const merge = (NAME: string) => patch('CLUSTER', 'MERGE', { proxy: { metadata: { NAME } } }, { alt_stat_name: NAME });
  expect(patched('web', [merge('web')]).diagnostics).toEqual([]);
  expect(patched('web', [merge('web'), merge('api')]).diagnostics.map(({ code }) => code)).toEqual([
    'istiod-leaks',
    'istiod-leaks',
  ]);
});

test('BOOTSTRAP patches apply when a proxy starts, unless Envoy would reject them', () => {
  const flush = (interval: string) => patch('BOOTSTRAP', 'MERGE', {}, { stats_flush_interval: interval });
  const mesh = new TestMesh({ shop, filter: envoyFilter('flush', [flush('7s')]) });
  const start = () => mesh.compiler.bootstrap(mesh.identity('web'), { node: { id: 'web' } });
  expect(start()).toEqual({ node: { id: 'web' }, statsFlushInterval: '7s' });
  mesh.save({ filter: envoyFilter('flush', [flush('10m')]) });
  expect([start().statsFlushInterval, mesh.compile('web').outcomes()[0].outcome]).toEqual(['7s', 'withheld']);
  expect(patched('web', [flush('7s')]).results).toEqual(['no-effect']);
});
