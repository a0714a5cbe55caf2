import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { glassmesh } from '../support/cli.ts';
import { besides, envoyFilter, lua, MANAGER, patch, ROUTER, typed } from '../support/compile.ts';
import { deployment, gateway, istio, service, subsets, to } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { type Answer, exchange } from '../support/requests.ts';
import { tracer } from '../support/trace.ts';
import { envoyRoute, istioRule, request } from '../support/trace-cases.ts';

const seed = Number(process.env.TRACE_SEED ?? 5);
const [HOSTS, REQUESTS] = [12, 500];
const sample = <Value>(arbitrary: fc.Arbitrary<Value>, numRuns: number) =>
  fc.sample(arbitrary, { seed, numRuns, unbiased: true });
const names = (prefix: string) => Array.from({ length: HOSTS }, (_, at) => `${prefix}${at}`);

const rules = sample(fc.array(istioRule, { minLength: 6, maxLength: 6 }), HOSTS);
const routes = sample(fc.array(envoyRoute, { minLength: 6, maxLength: 6 }), HOSTS);
const answering = (name: string, domains: string[], status: number) => ({
  name,
  domains,
  routes: [{ match: { prefix: '/' }, direct_response: { status } }],
});
const virtualHosts = [
  ...names('raw').map((name, at) => ({ name, domains: [`${name}.test`], routes: routes[at] })),
  answering('suffix', ['*.wild.test'], 201),
  answering('longer suffix', ['*.b.wild.test', '*-x.wild.test'], 202),
  answering('prefix', ['a.*'], 203),
  { ...answering('secure', ['secure.test'], 200), require_tls: 'ALL' },
];
const HOST_SPELLINGS = [
  'a.wild.test',
  'a.b.wild.test',
  'b.wild.test',
  '.wild.test',
  'a-x.wild.test',
  'a.test',
  'a.',
  'A.Wild.test:81',
  'secure.test:80',
  'none.test',
  'raw0.test.',
];

const server = (number: number, protocol: string, hosts: string[], tls?: object) => ({
  port: { number, name: `${protocol.toLowerCase()}-${number}-${hosts[0].length}`, protocol },
  hosts,
  tls,
});
const app = (name: string, ports?: Record<string, number>, metadata = {}) => [
  service(name, ports),
  deployment(name, metadata),
];
const clientTls = (host: string, tls: object) => istio('DestinationRule', host, { host, trafficPolicy: { tls } });
const mutualTls = (name: string, mode: string) =>
  istio('PeerAuthentication', name, { selector: { matchLabels: { app: name } }, mtls: { mode } });
const routed = (name: string, ...http: object[]) => [
  service(name),
  istio('VirtualService', name, { hosts: [name], http }),
];
const slashes = patch(
  'NETWORK_FILTER',
  'MERGE',
  { listener: { filterChain: { filter: { name: MANAGER } } } },
  {
    typed_config: typed('filters.network.http_connection_manager.v3.HttpConnectionManager', {
      merge_slashes: true,
      path_with_escaped_slashes_action: 'UNESCAPE_AND_FORWARD',
    }),
  },
);
const EGRESS = { istio: 'egressgateway' };

const manifests = [
  [
    service('web'),
    deployment('web-v1'),
    deployment('web-v2'),
    subsets('web', 'v1', 'v2', 'empty'),
    deployment('client'),
  ],
  gateway([
    server(80, 'HTTP', ['*.test']),
    server(443, 'HTTPS', ['rule0.test', '*.rule0.test'], { mode: 'SIMPLE', credentialName: 'edge' }),
  ]),
  names('rule').map((name, at) => [
    service(name),
    istio('VirtualService', name, { hosts: [name, `${name}.test`], gateways: ['edge', 'mesh'], http: rules[at] }),
  ]),
  envoyFilter(
    'raw',
    virtualHosts.map((host) =>
      patch('VIRTUAL_HOST', 'ADD', { context: 'GATEWAY', routeConfiguration: { name: 'http.8080' } }, host),
    ),
  ),

  [app('strict'), mutualTls('strict', 'STRICT'), clientTls('strict', { mode: 'DISABLE' })],
  [app('plain'), mutualTls('plain', 'DISABLE'), clientTls('plain', { mode: 'ISTIO_MUTUAL' })],
  [
    app('misnamed'),
    clientTls('misnamed', { mode: 'ISTIO_MUTUAL', subjectAltNames: ['spiffe://cluster.local/ns/default/sa/other'] }),
  ],
  app('bare', undefined, { labels: { 'sidecar.istio.io/inject': 'false' } }),
  [
    app('forced', undefined, { labels: { 'sidecar.istio.io/inject': 'false' } }),
    clientTls('forced', { mode: 'ISTIO_MUTUAL' }),
  ],
  app('mixed', { tcp: 9000, unnamed: 9001 }),
  routed('cors', { route: [to('web', 'v1')], corsPolicy: { allowOrigins: [{ exact: 'http://good.test' }] } }),
  routed('tagged', { route: [{ ...to('web', 'v1'), headers: { request: { set: { 'x-tag': 'on' } } } }] }),
  envoyFilter(
    'tagged',
    [
      patch(
        'HTTP_ROUTE',
        'INSERT_FIRST',
        { context: 'SIDECAR_INBOUND' },
        { match: { prefix: '/', headers: [{ name: 'x-tag' }] }, direct_response: { status: 226 } },
      ),
    ],
    {},
    { namespace: 'default' },
  ),

  [
    deployment('closed'),
    istio('Sidecar', 'closed', {
      workloadSelector: { labels: { app: 'closed' } },
      outboundTrafficPolicy: { mode: 'REGISTRY_ONLY' },
    }),
  ],
  [
    deployment('narrow'),
    istio('Sidecar', 'narrow', {
      workloadSelector: { labels: { app: 'narrow' } },
      egress: [{ hosts: ['istio-system/*'] }],
    }),
  ],

  envoyFilter('slashes', [slashes], { workloadSelector: { labels: { app: 'closed' } } }),

  [service('exit'), deployment('exit', { labels: EGRESS }, { name: 'istio-proxy', image: 'auto' }), app('far')],
  istio('Gateway', 'exit', { selector: EGRESS, servers: [server(80, 'HTTP', ['far.example'])] }),
  istio('ServiceEntry', 'far', {
    hosts: ['far.example'],
    ports: [{ number: 80, name: 'http', protocol: 'HTTP' }],
    resolution: 'DNS',
    endpoints: [{ address: 'far.default.svc.cluster.local' }],
  }),
  istio('VirtualService', 'far', {
    hosts: ['far.example'],
    gateways: ['mesh', 'exit'],
    http: [
      { match: [{ gateways: ['mesh'] }], route: [to('exit')] },
      { match: [{ gateways: ['exit'] }], route: [to('far.example')], rewrite: { uri: '/through/' } },
    ],
  }),
];

const mesh = useMesh({ manifests });
const predict = tracer(manifests);

/** The answer must be one of the endings that the trace gives, down to what the application saw. */
function expectAsTraced({ status, headers, json }: Answer, traced: ReturnType<typeof predict>, what: unknown) {
  const ending = json?.pod
    ? {
        status: null,
        destinations: expect.arrayContaining([json.pod]),
        request: { host: json.headers.host, path: json.path },
      }
    : { status, location: headers.location };
  const story = `${JSON.stringify(what)}\n${traced.steps.map(({ message }) => message).join('\n')}\n`;
  expect
    .soft(
      traced.results.map((each) => ({ location: undefined, ...each })),
      story,
    )
    .toContainEqual(expect.objectContaining(ending));
  return json?.pod ?? status;
}

describe('on generated routes and requests, a trace ends as Envoy does', () => {
  const cases = (hosts: string[], count: number) => sample(fc.tuple(fc.constantFrom(...hosts), request), count);

  test.each([
    ['VirtualServices at the gateway', names('rule').map((name) => `${name}.test`), REQUESTS, 9],
    ['routes that an EnvoyFilter adds', names('raw').map((name) => `${name}.test`), REQUESTS, 5],
    ['domains', HOST_SPELLINGS, 60, 5],
  ])('%s', async (_, hosts, count, variety) => {
    const seen = new Set();
    for (const [host, { path, method, headers: given }] of cases(hosts, count)) {
      const options = { method, headers: { ...given, host } };
      seen.add(
        expectAsTraced(await mesh.ingress(path, options), predict('ingress', `http://edge${path}`, options), [
          path,
          options,
        ]),
      );
    }
    expect(seen.size).toBeGreaterThanOrEqual(variety);
  });

  test.each([
    ['client', 'as Istio does by default', 400],
    ['closed', 'also by decoding and merging slashes', 150],
  ])('VirtualServices from %s, which normalises paths %s', async (from, _, count) => {
    const seen = new Set();
    for (const [host, { path, ...options }] of cases(names('rule'), count)) {
      const url = `http://${host}${path}`;
      seen.add(expectAsTraced(await mesh.request(from, url, options), predict(from, url, options), [url, options]));
    }
    expect(seen.size).toBeGreaterThanOrEqual(7);
  });
});

const preflight = (origin: string) => ({
  method: 'OPTIONS',
  headers: { origin, 'access-control-request-method': 'PUT' },
});

test.each([
  ['plain text at a STRICT port', 'client', 'http://strict/', 503],
  ['mutual TLS at a port that has it off', 'client', 'http://plain/', 503],
  ['a server with another identity', 'client', 'http://misnamed/', 503],
  ['a pod without a sidecar', 'client', 'http://bare/', 'bare.default'],
  ['mutual TLS to a pod without a sidecar', 'client', 'http://forced/', 503],
  ['HTTP on a TCP port', 'client', 'http://mixed:9000/a/../b', 'mixed.default'],
  ['HTTP on a detected port', 'client', 'http://mixed.default:9001/a/../b', 'mixed.default'],
  ['a header that the next proxy routes by', 'client', 'http://tagged/', 226],
  ['an allowed preflight', 'client', 'http://cors/', 200, preflight('http://good.test')],
  ['another preflight', 'client', 'http://cors/', 'web-v1.default', preflight('http://bad.test')],
  ['REGISTRY_ONLY', 'closed', 'http://unknown.invalid/', 502],
  ['a service outside the scope', 'narrow', 'http://far/', 'far.default'],
  ['an egress gateway', 'client', 'http://far.example/page', 'far.default'],
])('%s', async (_, from, url, expected, options = {}) => {
  expect(expectAsTraced(await mesh.request(from, url, options), predict(from, url, options), url)).toBe(expected);
});

test('TCP arrives, or is closed, as traced', async () => {
  expect(predict('client', 'tcp://mixed:9000')).toMatchObject({ status: null, destinations: ['mixed.default'] });
  expect(await exchange(await mesh.connect('client', 'mixed:9000'), 'hello\n')).not.toBe('');
  expect(predict('closed', 'tcp://unknown.invalid:5432')).toMatchObject({ status: 0, destinations: [] });
  expect(await exchange(await mesh.connect('closed', 'unknown.invalid:5432'), 'hello\n').catch(() => '')).toBe('');
});

test.each([
  ['rule0.test', true],
  ['a.b.rule0.test', true],
  ['rule1.test', false],
])('the gateway picks a chain for the SNI %s as traced', async (servername, connects) => {
  const answer = await mesh
    .ingress('/a', { headers: { host: servername }, tls: { servername, rejectUnauthorized: false } })
    .catch(() => undefined);
  const traced = predict('ingress', `https://${servername}/a`);
  expect([!!answer, traced.status !== 0]).toEqual([connects, connects]);
  if (answer) expectAsTraced(answer, traced, servername);
});

test('--server traces what the running mesh serves, with its lines', async () => {
  const traceLive = async () => {
    const { stdout, stderr } = await glassmesh([
      'trace',
      '--server',
      mesh.state.server,
      '--from',
      'client',
      '-H',
      'x-a: b',
      '-o',
      'json',
      'http://far/',
    ]);
    return { ...JSON.parse(stdout), stderr };
  };
  const filter = (source: string) =>
    envoyFilter(
      'script',
      [patch('HTTP_FILTER', 'INSERT_BEFORE', besides(ROUTER, 'SIDECAR_INBOUND'), lua('script', source))],
      { workloadSelector: { labels: { app: 'far' } } },
    );
  await mesh.apply('script', filter('function envoy_on_request() end'));
  expect((await traceLive()).steps).toContainEqual(
    expect.objectContaining({ mark: 'uncertain', file: expect.stringContaining('script.yaml') }),
  );

  // The files alone would mean a refusal. The mesh goes on with the version that it accepted.
  await mesh.expectOutput(/script/, () => mesh.write('script', filter('function (')));
  const { outcome, stderr } = await traceLive();
  expect(outcome).toMatchObject({ status: null, destinations: ['far.default'], certain: false });
  expect(stderr).toContain('EnvoyFilter/istio-system/script');
  expect((await mesh.request('client', 'http://far/')).json.pod).toBe('far.default');
});
