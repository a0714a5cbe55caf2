import { expect, test } from 'vitest';
import { istio, service } from '../../test/support/manifests.ts';
import { SmallMesh } from '../../test/support/small-mesh.ts';
import { servicesVisibleTo } from '../mesh/services.ts';
import { destinationRuleFor, destinationsOf } from './destination.ts';
import { trafficPolicyFor } from './traffic-policy.ts';

const HOST = 'web.shop.svc.cluster.local';
const web = service('web', undefined, { namespace: 'shop' });
const rule = (name: string, namespace: string, spec = {}) =>
  istio('DestinationRule', name, { host: HOST, ...spec }, { namespace });

function ruleOf(rules, namespace: string, labels = {}) {
  const { db } = new SmallMesh([web, rules]);
  return destinationRuleFor(db, { namespace, labels }, servicesVisibleTo(db, namespace)[0]);
}

test("the client's namespace wins, even by a wildcard, then the service's, then the root", () => {
  const rules = [
    rule('root', 'istio-system'),
    rule('own', 'shop', { exportTo: ['b'] }),
    rule('all', 'a', { host: '*.local' }),
  ];
  expect(['a', 'b', 'c'].map((namespace) => ruleOf(rules, namespace).name)).toEqual(['all', 'own', 'root']);
});

test('a rule with a selector applies only to the clients that it selects', () => {
  const rules = [rule('general', 'a'), rule('special', 'a', { workloadSelector: { matchLabels: { app: 'x' } } })];
  expect(ruleOf(rules, 'a', { app: 'x' }).name).toBe('special');
  expect(ruleOf(rules, 'a', { app: 'y' }).name).toBe('general');
});

test('rules for one host pool their subsets, and the first traffic policy stands', () => {
  const simple = (name: string) => ({ loadBalancer: { simple: name } });
  const merged = ruleOf(
    [
      rule('a', 'shop', { subsets: [{ name: 'v1', labels: { from: 'a' } }] }),
      rule('b', 'shop', {
        subsets: [{ name: 'v1', labels: { from: 'b' } }, { name: 'v2' }],
        trafficPolicy: simple('RANDOM'),
      }),
      rule('c', 'shop', { trafficPolicy: simple('ROUND_ROBIN') }),
    ],
    'other',
  );
  expect(merged).toMatchObject({
    name: 'a',
    subsets: [{ name: 'v1', labels: { from: 'a' } }, { name: 'v2' }],
    trafficPolicy: simple('RANDOM'),
  });
});

test("a subset inherits from its host, and a port's settings inherit nothing", () => {
  const [tls, loadBalancer] = [{ mode: 'SIMPLE' }, { simple: 'RANDOM' }];
  const trafficPolicy = { tls, portLevelSettings: [{ port: { number: 81 }, loadBalancer }] };
  const merged = ruleOf(
    rule('a', 'shop', { trafficPolicy, subsets: [{ name: 'v1', trafficPolicy: { loadBalancer } }] }),
    'shop',
  );
  expect(trafficPolicyFor(merged, 80, 'v1')).toMatchObject({ tls, loadBalancer });
  expect(trafficPolicyFor(merged, 81, 'v1')).toMatchObject({ tls: undefined, loadBalancer });
});

test('namespaces whose rules come out the same share their destinations', () => {
  const { db } = new SmallMesh([web, rule('own', 'shop'), rule('override', 'odd')]);
  const of = (namespace: string) => destinationsOf(db, servicesVisibleTo(db, namespace), { namespace, labels: {} });
  expect(of('shop')).toBe(of('other'));
  expect(of('odd').overrides.get(HOST).name).toBe('override');
});
