import { it } from 'vitest';
import { edgeRoutes, meshRoutes, onGateway, patch, ruleTester, toWeb } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('unreachable-route');

const rule = (match, name = 'r') => ({ name, match: [match], route: toWeb() });
const prefix = (text) => ({ uri: { prefix: text } });
const since = (day) => ({ creationTimestamp: `2025-01-0${day}T00:00:00Z` });

it('stands on the newer VirtualService of a host', () => {
  const [api, orders] = [[rule(prefix('/api'), 'api')], [rule(prefix('/api/orders'), 'orders')]];
  fires(
    [edgeRoutes('api', api, {}, since(1)), edgeRoutes('orders', orders, {}, since(2))],
    ['VirtualService/shop/orders:', '(prefix /api) in the older VirtualService/shop/api', 'one VirtualService'],
  );
  isQuiet([edgeRoutes('api', api, {}, since(2)), edgeRoutes('orders', orders, {}, since(1))]);
});

it('knows what covers what within one', () => {
  const canary = { headers: { 'x-canary': { exact: 'on' } } };
  const covering = [
    [prefix('/api'), prefix('/api/v2')],
    [prefix('/api'), { uri: { exact: '/api/a' }, ...canary }],
    [prefix('/api'), { uri: { regex: '/api/[0-9]+' } }],
    [{ uri: { regex: '/api/.*' } }, prefix('/api/v2')],
    [{ uri: { regex: '/u/[0-9]+' } }, { uri: { exact: '/u/7' } }],
    [{ ...prefix('/API'), ignoreUriCase: true }, prefix('/api/a')],
    [{ headers: { 'x-canary': {} } }, canary],
  ];
  for (const [first, second] of covering)
    fires(meshRoutes([rule(first), rule(second)]), ['move http[1] before http[0]']);
  const apart = [
    [prefix('/api/v2'), prefix('/api')],
    [{ ...prefix('/api'), ...canary }, prefix('/api/a')],
    [prefix('/api'), { uri: { regex: '/api|/other' } }],
    [prefix('/api'), { uri: { regex: '/api?' } }],
    [prefix('/api'), { ...prefix('/api/a'), ignoreUriCase: true }],
    [{ ...prefix('/'), sourceLabels: { app: 'db' } }, prefix('/a')],
    [{ ...prefix('/'), port: 81 }, prefix('/a')],
  ];
  for (const [first, second] of apart) isQuiet(meshRoutes([rule(first), rule(second)]));
});

it('sees a route that a patch puts after the catch-all', () => {
  const ping = (operation) =>
    onGateway(
      patch('HTTP_ROUTE', operation, {}, { name: 'ping', match: { path: '/ping' }, direct_response: { status: 200 } }),
    );
  fires(ping('ADD'), ['EnvoyFilter/istio-system/filter:', 'INSERT_FIRST']);
  isQuiet(ping('INSERT_FIRST'));
});
