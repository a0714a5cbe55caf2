import { expect, test } from 'vitest';
import { inspecting } from '../../../test/support/inspect.ts';
import { deployment, edgeRoutes, gateway, istio, loopbackEntry, service, to } from '../../../test/support/manifests.ts';
import { serviceGraph } from './graph.ts';

const app = (name: string) => ({ matchLabels: { app: name } });
const { nodes, calls } = inspecting({
  mesh: [
    ['web', 'cart', 'old'].map((name) => service(name)),
    ['web-v1', 'web-v2', 'cart', 'job'].map((name) => deployment(name)),
    loopbackEntry('bank.test', [9]),
    gateway(),
    edgeRoutes({ route: [to('web')] }),
    istio('VirtualService', 'old', { hosts: ['old', 'cart'], http: [{ route: [to('cart')] }] }),
    istio('PeerAuthentication', 'cart', { selector: app('cart'), portLevelMtls: { 80: { mode: 'STRICT' } } }),
    istio('Sidecar', 'job', {
      workloadSelector: { labels: { app: 'job' } },
      egress: [{ hosts: ['./bank.test', 'istio-system/*'] }],
    }),
    ...[
      ['ALLOW', 'web'],
      ['DENY', 'job'],
    ].map(([action, caller]) =>
      istio('AuthorizationPolicy', caller, {
        selector: app('cart'),
        action,
        rules: [{ from: [{ source: { principals: [`cluster.local/ns/default/sa/${caller}`] } }] }],
      }),
    ),
  ],
}).ask({ modeFor: () => 'shared', answer: ({ source, proxies }) => serviceGraph(source.db, proxies) });

test('each service has its workloads and their mutual TLS, and a workload without one stands alone', () => {
  expect(
    nodes.map(({ kind, name, workloads, mtls }) =>
      [kind, name, ...workloads.map((each) => each.name), ...mtls].join(' '),
    ),
  ).toEqual([
    'external bank.test',
    'service cart cart STRICT',
    'workload job job PERMISSIVE',
    'service old',
    'service web web-v1 web-v2 PERMISSIVE',
    'gateway istio-ingressgateway istio-ingressgateway',
  ]);
});

test('calls come from routes, from policies that allow a caller, and from Sidecars that name a host', () => {
  expect(
    calls.map(({ from, to, reason, object }) => `${from.split('.')[0]} ${to.split('.')[0]} ${reason} ${object}`),
  ).toEqual([
    'istio-ingressgateway web routed VirtualService/default/edge',
    'old cart routed VirtualService/default/old',
    'web cart allowed AuthorizationPolicy/default/web',
    'job bank imported Sidecar/default/job',
  ]);
});
