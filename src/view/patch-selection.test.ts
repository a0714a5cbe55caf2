import { expect, test } from 'vitest';
import { envoyFilter, GATEWAY, patch, shop, TestMesh } from '../../test/support/compile.ts';

const filter = (name: string, spec = {}, metadata = {}) =>
  envoyFilter(name, [patch('CLUSTER', 'ADD', {}, { name })], spec, metadata);
const local = { namespace: 'default' };
const selected = (pod: string, filters: object[], target?: 'istio') =>
  new TestMesh({ shop, filters }, { target })
    .compile(pod)
    .outcomes()
    .map(({ object }) => object.split('/')[2]);

test('the order is priority, the root namespace, age, and then name and namespace as one text', () => {
  const filters = [
    filter('late', { priority: 1 }),
    filter('own', {}, { ...local, creationTimestamp: '2001-01-01T00:00:00Z' }),
    filter('a'),
    filter('a-b'),
    filter('old', {}, { creationTimestamp: '2020-01-01T00:00:00Z' }),
    filter('early', { priority: -1 }, local),
  ];
  expect(selected('web', filters)).toEqual(['early', 'old', 'a-b', 'a', 'own', 'late']);
});

test('only a selector in the root namespace reaches other namespaces', () => {
  const gateways = { workloadSelector: { labels: { istio: 'ingressgateway' } } };
  const filters = [filter('root', { workloadSelector: { labels: { app: 'web' } } }), filter('astray', gateways, local)];
  expect([selected('web', filters), selected(GATEWAY, filters)]).toEqual([['root'], []]);
});

test('a reference to a Service selects its workloads, which in istiod it does not', () => {
  const refer = (name: string) => filter(name, { targetRefs: [{ group: '', kind: 'Service', name }] }, local);
  expect(selected('web', [refer('web'), refer('other')])).toEqual(['web']);
  expect(selected('web', [refer('web')], 'istio')).toEqual([]);
});
