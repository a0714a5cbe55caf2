import { it } from 'vitest';
import { edgeRoutes, istio, meshRoutes, ruleTester, toWeb, WEB } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('missing-subset');

const rule = (spec = {}, metadata = {}) =>
  istio(
    'DestinationRule',
    'web',
    { host: WEB, subsets: [{ name: 'v1', labels: { version: 'v1' } }], ...spec },
    metadata,
  );
const canary = (subset) => edgeRoutes('canary', [{ route: toWeb({ subset }) }], { hosts: ['canary.example.com'] });

it('lists the subsets that exist', () => {
  fires([rule(), canary('v2')], ['error VirtualService/shop/canary', 'only the subsets v1']);
  fires(meshRoutes([{ route: toWeb({ subset: 'v1' }) }]), ['no DestinationRule']);
});

it('names a rule that has the subset and does not reach the proxy', () => {
  fires(
    [rule({ exportTo: ['.'] }), canary('v1')],
    ['DestinationRule/shop/web defines it', 'export it to istio-system'],
  );
  fires([rule({}, { namespace: 'other' }), canary('v1')], ['DestinationRule/other/web defines it']);
});

it('stands on a delegate', () => {
  const leaf = istio('VirtualService', 'leaf', { http: [{ route: toWeb({ subset: 'v2' }) }] });
  fires(
    [rule(), leaf, edgeRoutes('root', [{ delegate: { name: 'leaf' } }], { hosts: ['a.example.com'] })],
    ['VirtualService/shop/leaf:'],
  );
});

it('is quiet when it is defined', () => {
  isQuiet([rule(), canary('v1')]);
});
