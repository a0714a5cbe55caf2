import { describe, expect, test } from 'vitest';
import { formatTrace } from '../../src/cli/inspect/trace-text.ts';
import { parseCall } from '../../src/inspect/trace/request.ts';
import { besides, envoyFilter, lua, patch, ROUTER } from '../support/compile.ts';
import { deployment, edgeRoutes, gateway, istio, service, subsets, to } from '../support/manifests.ts';
import { tracer } from '../support/trace.ts';

const web = [
  service('web'),
  deployment('web-v1'),
  deployment('web-v2'),
  subsets('web', 'v1', 'v2', 'v3'),
  deployment('client'),
];
const routes = (...http: object[]) => istio('VirtualService', 'web', { hosts: ['web'], http });

describe.each(['glassmesh', 'istio'] as const)('for %s', (target) => {
  const trace = tracer(
    [
      web,
      routes(
        { match: [{ headers: { 'end-user': { exact: 'jason' } } }], route: [to('web', 'v2')] },
        { route: [to('web', 'v1')] },
      ),
    ],
    target,
  );

  test('each step names its line, and an earlier route says why it did not match', () => {
    const { status, destinations, certain, step, steps } = trace('client', 'http://web/');
    expect({ status, destinations, certain }).toEqual({
      status: null,
      destinations: ['web-v1.default'],
      certain: true,
    });
    expect(step('header end-user must be "jason", but is absent')).toMatchObject({
      mark: 'skipped',
      object: 'VirtualService/default/web',
      source: expect.stringContaining('end-user'),
    });
    expect(step('outbound|80|v1|web').also?.map(({ object }) => object)).toContain('DestinationRule/default/web');
    expect(step('ends mutual TLS from spiffe://cluster.local/ns/default/sa/client').proxy).toBe('web-v1.default');
    expect([...new Set(steps.map(({ stage }) => stage))].sort()).toEqual([
      'chain',
      'cluster',
      'end',
      'endpoint',
      'filter',
      'host',
      'listener',
      'network',
      'route',
    ]);
  });

  test('a header changes the way', () => {
    expect(trace('client', 'http://web/', { headers: { 'End-User': 'jason' } }).destinations).toEqual([
      'web-v2.default',
    ]);
  });
});

test('weights and faults divide the requests', () => {
  const fault = { abort: { httpStatus: 418, percentage: { value: 20 } } };
  const traced = tracer([
    web,
    routes({ fault, route: [to('web', 'v1', 50), to('web', 'v2', 25), to('web', 'v3', 25)] }),
  ])('client', 'http://web/');
  expect(traced.results.map(({ percent, status, destinations }) => [percent, status ?? destinations?.[0]])).toEqual([
    [40, 'web-v1.default'],
    [20, 418],
    [20, 'web-v2.default'],
    [20, 503],
  ]);
  expect(traced.status).toBeNull();
  expect(formatTrace(traced)).toMatch(
    /80% of requests:[\s\S]*40% of requests:[\s\S]*20% {2}503: no healthy upstream .* subset v3/,
  );
});

test('a missing subset lists those that exist', () => {
  const { status, step } = tracer([web, routes({ route: [to('web', 'v9')] })])('client', 'http://web/');
  expect([status, step('the subsets are "v1", "v2", "v3"').object]).toEqual([503, 'VirtualService/default/web']);
});

test('plain text at a STRICT port names the policy', () => {
  const rules = [
    istio('PeerAuthentication', 'strict', { mtls: { mode: 'STRICT' } }),
    istio('DestinationRule', 'web', { host: 'web', trafficPolicy: { tls: { mode: 'DISABLE' } } }),
  ];
  const { status, step } = tracer([service('web'), deployment('web'), deployment('client'), rules])(
    'client',
    'http://web/',
  );
  expect([status, step('the port takes only TLS').object, step('in plain text').proxy]).toEqual([
    503,
    'PeerAuthentication/default/strict',
    'client.default',
  ]);
});

describe('filters', () => {
  const filter = (value: object, ...more: object[]) =>
    envoyFilter('added', [patch('HTTP_FILTER', 'INSERT_BEFORE', besides(ROUTER), value), ...more]);
  const edge = (...more: object[]) =>
    tracer([web, gateway(), edgeRoutes({ route: [to('web', 'v1')] }), more])('ingress', 'http://shop.test/');

  test('Lua makes the outcome uncertain', () => {
    const { certain, destinations, step } = edge(filter(lua('script')));
    expect([certain, destinations]).toEqual([false, ['web-v1.default']]);
    expect(step('script runs Lua')).toMatchObject({ mark: 'uncertain', object: 'EnvoyFilter/istio-system/added' });
  });

  test('unless the route turns it off', () => {
    const off = {
      typed_per_filter_config: {
        script: { '@type': 'type.googleapis.com/envoy.config.route.v3.FilterConfig', disabled: true },
      },
    };
    expect(edge(filter(lua('script'), patch('HTTP_ROUTE', 'MERGE', { context: 'GATEWAY' }, off))).certain).toBe(true);
  });

  test('a withheld filter refuses the traffic', () => {
    const { status, diagnostics } = edge(filter(lua('script', 'function (')));
    expect([status, diagnostics[0].object]).toEqual([403, 'EnvoyFilter/istio-system/added']);
  });
});

test('TLS is routed by its SNI, and passes through to a host outside', () => {
  const entry = istio('ServiceEntry', 'api', {
    hosts: ['api.example.com'],
    ports: [{ number: 443, name: 'tls', protocol: 'TLS' }],
    resolution: 'DNS',
  });
  const trace = tracer([deployment('client'), entry]);
  expect(trace('client', 'https://api.example.com/').step('outbound|443||api.example.com').object).toBe(
    'ServiceEntry/default/api',
  );
  expect(trace('client', 'https://other.example.com/').step('PassthroughCluster')).toBeDefined();
});

test('a certificate that is not in the input leaves the outcome open', () => {
  const tls = { mode: 'SIMPLE', credentialName: 'edge' };
  const edge = gateway([{ port: { number: 443, name: 'https', protocol: 'HTTPS' }, hosts: ['*'], tls }]);
  const { certain, destinations } = tracer([web, edge, edgeRoutes({ route: [to('web', 'v1')] })])(
    'ingress',
    'https://a/',
  );
  expect([certain, destinations]).toEqual([false, ['web-v1.default']]);
});

test('a route that leads back to its gateway ends', () => {
  const loop = edgeRoutes({
    route: [{ destination: { host: 'istio-ingressgateway.istio-system.svc.cluster.local', port: { number: 80 } } }],
  });
  expect(tracer([gateway(), loop])('ingress', 'http://a/').step('in a loop')).toBeDefined();
});

test('only the proxies on the way are compiled, and one of equal replicas', () => {
  const replicas = ['a', 'b', 'c'].map((name) =>
    deployment(`replica-${name}`, { labels: { app: 'replica', 'service.istio.io/canonical-name': 'replica' } }),
  );
  for (const { spec } of replicas) Object.assign(spec.template.spec, { serviceAccountName: 'replica' });
  for (const { spec } of replicas) spec.selector.matchLabels.app = 'replica';
  const { destinations, compiler } = tracer([web, service('replica'), replicas])('client', 'http://replica/');
  expect([destinations.length, compiler.db.runs.get('frame')]).toEqual([3, 2]);
});

test('tokens in the request and in the routes are not shown', () => {
  const rule = { match: [{ headers: { 'x-api-key': { exact: 'wanted-0123' } } }], route: [to('web')] };
  const { steps, results } = tracer([web, routes(rule, { route: [to('web')] })])(
    'client',
    'http://web/?token=query-0123',
    { headers: { 'x-api-key': 'given-0123' } },
  );
  expect(JSON.stringify([steps, results])).toContain('x-api-key');
  expect(JSON.stringify([steps, results])).not.toContain('-0123');
});

test.each([
  [{ url: 'ftp://web/' }, 'bad-url'],
  [{ url: 'tcp://web' }, 'bad-url'],
  [{ url: 'http://web:99999/' }, 'bad-url'],
  [{ url: 'http://web/', headers: ['no colon'] }, 'bad-header'],
  [{ url: 'http://web/', method: 'G T' }, 'bad-method'],
])('%j is refused', (question, code) => {
  expect(() => parseCall(question)).toThrow(expect.objectContaining({ code }));
});
