import { expect, test } from 'vitest';
import { GATEWAY, shop } from '../../../test/support/compile.ts';
import { inspecting } from '../../../test/support/inspect.ts';
import { istio, to } from '../../../test/support/manifests.ts';
import * as explain from '../answers/explain.ts';

const balance = (name, host, simple, metadata) =>
  istio('DestinationRule', name, { host, trafficPolicy: { loadBalancer: { simple } } }, metadata);

const { ask } = inspecting({
  shop,
  more: [
    balance('web', 'web', 'RANDOM', { annotations: { 'glassmesh/description': 'Spreads the load.' } }),
    balance('wide', '*.default.svc.cluster.local', 'ROUND_ROBIN'),
    balance('nowhere', 'wbe', 'RANDOM'),
    istio('VirtualService', 'astray', { hosts: ['a.example'], gateways: ['gone'], http: [{ route: [to('web')] }] }),
    istio('VirtualService', 'broken', { hosts: ['web'], http: [{}] }),
    istio('Gateway', 'lonely', {
      selector: { istio: 'nobody' },
      servers: [{ port: { number: 81, name: 'http', protocol: 'HTTP' }, hosts: ['*'] }],
    }),
    istio('Sidecar', 'unmatched', { workloadSelector: { labels: { app: 'api' } }, egress: [{ hosts: ['./*'] }] }),
  ],
});

test('an object shows its description, the proxies that it reaches and what it made there', () => {
  const { objects, rows } = ask(explain, { object: 'dr/web' });
  expect(objects[0].description).toBe('Spreads the load.');
  expect(rows.map(({ proxy, patch, outcome }) => [proxy, patch, outcome])).toEqual([
    [GATEWAY, null, 'applied'],
    ['web.default', null, 'applied'],
  ]);
  expect(rows[0].changes[0]).toMatchObject({ type: 'cluster', names: ['outbound|80||web.default.svc.cluster.local'] });
  expect(rows[0].changes[0].fields).toContainEqual(expect.objectContaining({ path: ['lbPolicy'], after: 'RANDOM' }));
});

test('only the proxies that it can reach are compiled', () => {
  const { rows, runs } = ask(explain, { object: 'virtualservices/shop' });
  expect(rows.map(({ proxy }) => proxy)).toEqual([GATEWAY]);
  expect(runs.get('selection')).toBe(1);
});

test('an object that another outranks names it', () => {
  expect(ask(explain, { object: 'wide', proxy: 'web' }).rows).toMatchObject([
    { outcome: 'no-effect', reason: 'DestinationRule/default/web is in force here' },
  ]);
});

test.each([
  ['nowhere', 'none sees a service with the host wbe.default.svc.cluster.local'],
  ['astray', 'no proxy serves the Gateway default/gone'],
  ['lonely', 'no gateway has the labels istio=nobody'],
  ['unmatched', 'none in default has the labels app=api'],
  ['broken', 'it is invalid'],
])('%s says why it reaches nothing', (object, why) => {
  const { objects, rows } = ask(explain, { object });
  expect(rows).toEqual([]);
  expect(objects[0].idle).toContain(why);
});
