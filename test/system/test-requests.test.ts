import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import { createServer } from 'node:net';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import { listenOnLoopback } from '../../src/local/sockets.ts';
import {
  deployment,
  edgeRoutes,
  gateway,
  insertHttpFilter,
  istio,
  service,
  subsets,
  to,
} from '../support/manifests.ts';
import { filterOn, luaOn, project } from '../support/prove.ts';

const prefix = (path: string, rest: object) => ({
  match: [{ uri: { prefix: path } }],
  route: [to('web', 'v1')],
  ...rest,
});
const onResponse = (code: string) => `function envoy_on_response(h) ${code} end`;

const GUARD = `function envoy_on_request(h)
  local path = h:headers():get(":path")
  h:logInfo("guard saw " .. path)
  if path == "/crash" then error("no such user") end
  if path == "/stop" then h:respond({[":status"] = "401"}, "who are you") end
  if path == "/audit" then
    local answer = h:httpCall("outbound|80||audit.default.svc.cluster.local", {[":method"] = "GET", [":path"] = "/log", [":authority"] = "audit"}, "", 30000)
    h:headers():add("x-audit", answer[":status"])
  end
end`;

const PER_ROUTE = { '@type': 'type.googleapis.com/envoy.extensions.filters.http.lua.v3.LuaPerRoute', disabled: true };

const early = (kind: string, name: string, spec: object) => ({
  apiVersion: 'config.istio.io/v1alpha2',
  kind,
  metadata: { name },
  spec,
});

const MESH = [
  ['taken', 'spare'].map((name) =>
    early('RouteRule', name, {
      destination: { name: 'tagged' },
      match: { request: { headers: { 'x-rule': { exact: name } } } },
      rewrite: { uri: `/${name}` },
    }),
  ),
  early('handler', 'limits', {
    compiledAdapter: 'memquota',
    params: { quotas: [{ name: 'calls', maxAmount: 2, validDuration: '1h' }] },
  }),
  early('instance', 'calls', {
    compiledTemplate: 'quota',
    params: { dimensions: { caller: 'source.workload.name | "unknown"' } },
  }),
  early('rule', 'limit', {
    match: 'destination.labels["app"] == "chat" && request.path == "/limited"',
    actions: [{ handler: 'limits', instances: ['calls'] }],
  }),
  {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'IngressClass',
    metadata: { name: 'istio' },
    spec: { controller: 'istio.io/ingress-controller' },
  },
  [deployment('shaky'), service('shaky')],
  {
    ...luaOn('shaky', 'unloadable', 'error("at once")'),
    metadata: { name: 'unloadable', annotations: { 'glassmesh/optional': 'true' } },
  },
  ['client', 'web-v1', 'web-v2', 'chat', 'tagged', 'guarded', 'audit', 'idle'].map((name) => deployment(name)),
  deployment('plain', { annotations: { 'sidecar.istio.io/inject': 'false' } }),
  service('web', { http: 80, grpc: 9000, tcp: 5432 }),
  ['chat', 'tagged', 'guarded', 'audit', 'idle'].map((name) => service(name)),
  subsets('web', 'v1', 'v2'),
  istio('PeerAuthentication', 'web', { selector: { matchLabels: { app: 'web' } }, mtls: { mode: 'STRICT' } }),
  gateway([
    { port: { number: 80, name: 'http', protocol: 'HTTP' }, hosts: ['*'] },
    {
      port: { number: 443, name: 'https', protocol: 'HTTPS' },
      hosts: ['*'],
      tls: { mode: 'SIMPLE', credentialName: 'edge' },
    },
  ]),
  edgeRoutes({ route: [{ destination: { host: 'web', subset: 'v1', port: { number: 80 } } }] }),
  istio('VirtualService', 'web', {
    hosts: ['web'],
    http: [
      prefix('/old', { rewrite: { uri: '/new' }, headers: { request: { set: { 'x-via': 'mesh' } } } }),
      prefix('/hasty', { timeout: '0.3s' }),
      prefix('/retry', { retries: { attempts: 3, retryOn: '5xx' } }),
      prefix('/mirror', { mirror: { host: 'web', subset: 'v2' } }),
      prefix('/fault', { fault: { abort: { httpStatus: 503, percentage: { value: 50 } } } }),
      prefix('/split', { route: [to('web', 'v1', 80), to('web', 'v2', 20)] }),
      prefix('/never', {}),
      { route: [to('web', 'v1')] },
    ],
    tcp: [{ match: [{ port: 5432 }], route: [to('web', 'v2')] }],
  }),
  istio('ServiceEntry', 'pay', {
    hosts: ['pay.invalid'],
    ports: [{ number: 80, name: 'http', protocol: 'HTTP' }],
    resolution: 'DNS',
  }),
  filterOn(
    'chat',
    'buffer',
    insertHttpFilter('SIDECAR_INBOUND', 'envoy.filters.http.buffer', 'envoy.extensions.filters.http.buffer.v3.Buffer', {
      max_request_bytes: 65536,
    }),
  ),
  luaOn('tagged', 'team-a', onResponse('h:headers():add("x-team", "a")')),
  luaOn('tagged', 'team-b', onResponse('h:headers():add("x-team", "b")')),
  luaOn('guarded', 'guard', GUARD, 'lua.guard'),
  luaOn('guarded', 'late', onResponse(''), 'lua.late'),
  luaOn('audit', 'off', onResponse(''), 'lua.off'),
  filterOn('audit', 'switch-off', {
    applyTo: 'HTTP_ROUTE',
    match: { context: 'SIDECAR_INBOUND' },
    patch: { operation: 'MERGE', value: { typed_per_filter_config: { 'lua.off': PER_ROUTE } } },
  }),
  filterOn(
    'client',
    'quick',
    {
      applyTo: 'CLUSTER',
      match: { cluster: { service: 'chat.default.svc.cluster.local' } },
      patch: { operation: 'MERGE', value: { connect_timeout: '9s' } },
    },
    {
      applyTo: 'CLUSTER',
      match: { cluster: { service: 'idle.default.svc.cluster.local' } },
      patch: { operation: 'MERGE', value: { connect_timeout: '9s' } },
    },
    {
      applyTo: 'HTTP_FILTER',
      match: {
        context: 'SIDECAR_OUTBOUND',
        listener: {
          filterChain: {
            filter: {
              name: 'envoy.filters.network.http_connection_manager',
              subFilter: { name: 'envoy.filters.http.cors' },
            },
          },
        },
      },
      patch: { operation: 'REMOVE' },
    },
  ),
  {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name: 'site' },
    spec: {
      ingressClassName: 'istio',
      rules: [
        {
          host: 'site.invalid',
          http: {
            paths: ['/a', '/b'].map((path) => ({
              path,
              pathType: 'Prefix',
              backend: { service: { name: 'chat', port: { number: 80 } } },
            })),
          },
        },
      ],
    },
  },
];

const call = (url: string, expected: object, request = {}, backends?: object) => ({
  backends,
  request: { from: 'client', url, ...request },
  expect: expected,
});
const outside = { from: 'ingress' };

const PASSING = {
  'HTTP from outside': call(
    'http://shop.invalid/?a=1',
    { status: 200, pod: 'web-v1', json: { path: '/?a=1' } },
    outside,
  ),
  'an Ingress': call('http://site.invalid/a', { pod: 'chat' }, outside),
  'HTTPS, checked against a CA': call(
    'https://shop.invalid/',
    { received: { headers: { 'x-forwarded-proto': 'https' } } },
    { ...outside, tls: { ca: 'ca.pem' } },
  ),
  'HTTPS for a name that the certificate lacks': call(
    'https://other.invalid/',
    { failure: 'closed' },
    { ...outside, tls: { ca: 'ca.pem' } },
  ),
  'HTTP/2': call(
    'https://shop.invalid/',
    { status: 200, json: { method: 'POST' }, received: { body: 'two' } },
    { ...outside, http2: true, body: 'two' },
  ),
  'a WebSocket': call(
    'wss://shop.invalid/',
    { status: 101, body: 'hello', pod: 'web-v1' },
    { ...outside, body: 'hello' },
  ),
  'a refused WebSocket': call('ws://web/', { status: 403 }, {}, { web: { status: 403 } }),
  gRPC: call(
    'grpc://web:9000/a.B/C',
    { grpcStatus: 0, bodyBase64: 'CAE=', pod: 'web-v1', received: { path: '/a.B/C', bodyBase64: 'CAE=' } },
    { bodyBase64: 'CAE=' },
  ),
  'a gRPC error that is retried': call(
    'grpc://web:9000/a.B/C',
    { grpcStatus: 14, received: { count: 3 } },
    {},
    { web: { grpcStatus: 14 } },
  ),
  'a scripted gRPC message': call('grpc://web:9000/a.B/C', { body: 'fine' }, {}, { web: { body: 'fine' } }),
  TCP: call('tcp://web:5432', { body: 'select', pod: 'web-v2', received: { body: 'select' } }, { body: 'select' }),
  'scripted TCP': call('tcp://web:5432', { body: { prefix: 'no' } }, {}, { 'deploy/web-v2': { body: 'no rows' } }),
  'plain text under STRICT': call('http://web/', { failure: 'closed', received: { count: 0 } }, { from: 'plain' }),
  'what the backend received': call(
    'http://web/old',
    { received: { method: 'PUT', path: '/new', headers: { 'x-via': 'mesh', 'x-n': 1 }, json: { a: [1] } } },
    { method: 'PUT', headers: { 'x-n': 1 }, body: '{"a":[1],"b":2}' },
  ),
  'a scripted answer': call(
    'http://web/',
    { status: 418, headers: { 'x-tea': { regex: '^gr.+n$' } }, body: { contains: 'pot', lacks: 'coffee' } },
    {},
    { web: { status: 418, headers: { 'x-tea': 'green' }, body: 'teapot' } },
  ),
  'a slow backend': call(
    'http://web/',
    { took: { over: '190ms' }, received: { body: 'late' } },
    { body: 'late' },
    { web: { delay: '200ms' } },
  ),
  'a silent backend and a timeout': call(
    'http://web/hasty',
    { status: 504, counters: [{ name: 'upstream_rq_timeout', proxy: 'client', rose: 1 }] },
    {},
    { web: { fail: 'hang' } },
  ),
  'a silent backend and none': call(
    'http://web/',
    { failure: 'timeout' },
    { timeout: '300ms' },
    { web: { fail: 'hang' } },
  ),
  'a reset': call('http://web/', { status: 503 }, {}, { web: { fail: 'reset' } }),
  retries: call('http://web/retry', { status: 200, received: { count: 3 } }, {}, { web: { status: 500, times: 2 } }),
  'a mirror': call('http://web/mirror', {
    pod: 'web-v1',
    received: [{ count: 1 }, { pod: 'web-v2', path: '/mirror' }],
  }),
  'a split by pod': call('http://web/split', { split: { 'web-v1': 80, 'web-v2': 20 }, tolerance: 15 }),
  'a split by status': call('http://web/fault', { split: { 503: 50, web: 50 }, tolerance: 20 }),
  'an outside host': call(
    'http://pay.invalid/',
    { status: 402, pod: 'pay.invalid' },
    {},
    { 'pay.invalid': { status: 402 } },
  ),
  "a filter's own call starts its pod": call(
    'http://guarded/audit',
    { received: [{ headers: { 'x-audit': 202 } }, { pod: 'audit', path: '/log' }] },
    {},
    { audit: { status: 202 } },
  ),
  'filters that ran, and a log line': call('http://guarded/x', {
    ran: ['guard', { filter: 'lua.late', proxy: 'guarded' }],
    notRan: [{ filter: 'guard', proxy: 'client' }],
    logs: [
      { contains: 'guard saw /x', proxy: 'guarded' },
      { regex: 'saw /aud', absent: true },
    ],
  }),
  'a filter behind one that answers': call('http://guarded/stop', {
    status: 401,
    ran: ['guard'],
    notRan: ['late'],
    received: { count: 0 },
  }),
  'a filter that its route turns off': call('http://audit/', { ran: ['switch-off'], notRan: ['off'] }),
  'an expected Lua error': call('http://guarded/crash', { luaErrors: 1 }),
  'plain HTTP through the buffer': call('http://chat/', { status: 200, ran: ['buffer'] }),
  'a RouteRule': call('http://tagged/', { received: { path: '/taken' } }, { headers: { 'x-rule': 'taken' } }),
  'a quota': call('http://chat/limited', { split: { chat: 50, 429: 50 }, tolerance: 1 }, { repeat: 4 }),
  'a real application': call(
    'http://real/x',
    { body: 'real /x', pod: 'real', received: { body: 'in' } },
    { body: 'in' },
  ),
  'a real application, told to fail': call('http://real/x', { status: 500 }, {}, { real: { status: 500 } }),
  'a real gRPC application': call('grpc://real:9000/a.B/C', { grpcStatus: 5, pod: 'real' }),
  'a real application that speaks first': call('tcp://real:3306', { body: 'welcome', pod: 'real' }, { body: '' }),
};

const FAILING = {
  'a buffer breaks WebSockets': [
    call('ws://chat/', { body: 'hello' }, { body: 'hello', timeout: '1s' }),
    'no answer came within 1 s',
  ],
  'two filters write one header': [
    call('http://tagged/', { headers: { 'x-team': 'a' } }),
    'the header x-team of the answer is "b, a", but should be "a"',
  ],
  'a Lua error behind a 200': [
    call('http://guarded/crash', { status: 200 }),
    '1 Lua error occurred, but there should be 0',
  ],
  'an error status that nobody expects': [
    call('http://guarded/stop', { headers: { server: { absent: true } } }),
    'the status is 401, but should be below 400',
  ],
  'the wrong pod': [
    call('http://web/', { pod: 'web-v2' }),
    'web-v1.default answered 200, but web-v2.default should have',
  ],
  'the wrong split': [
    call('http://web/split', { split: { 'web-v1': 20, 'web-v2': 80 }, tolerance: 20 }),
    'but should have 20% ± 20',
  ],
  'a pod outside the split': [
    call('http://web/split', { split: { 'web-v1': 100 } }),
    'web-v2.default answered 200, which the split does not list',
  ],
  'a later request': [
    call('http://web/', { status: 500 }, { repeat: 5 }, { web: { status: 500, times: 2 } }),
    'in request 3, the status is 200, but should be 500',
  ],
  'a gRPC error': [
    call('grpc://web:9000/a.B/C', { pod: 'web' }, {}, { web: { grpcStatus: 7 } }),
    'the gRPC status is 7, but should be 0',
  ],
  'a token': [
    call(
      'http://web/',
      { status: 201, received: { headers: { authorization: 'Bearer wanted-0123456789' } } },
      { headers: { authorization: 'Bearer sent-0123456789' } },
    ),
    'the header authorization of the request at web-v1.default is [redacted]',
  ],
  'a filter that did not run': [call('http://guarded/stop', { status: 200, ran: ['late'] }), 'late did not run'],
  'a counter that stayed': [
    call('http://web/', { status: 201, counters: [{ name: 'upstream_rq_retry' }] }),
    'the counter upstream_rq_retry rose by 0, but should rise by at least 1',
  ],
  'a line that was not logged': [
    call('http://guarded/y', { logs: [{ contains: 'guard saw /x' }] }),
    'no log line has "guard saw /x"',
  ],
  'a filter that Envoy rejects': [
    call('http://shaky/', { ran: ['unloadable'] }),
    'the Envoy of shaky.default rejected EnvoyFilter/default/unloadable',
  ],
  'a misspelt filter': [call('http://web/', { notRan: ['gaurd'] }), 'there is no EnvoyFilter "gaurd"'],
  'a misspelt backend': [
    call('http://web/', { status: 200 }, {}, { 'web.defualt': { status: 500 } }),
    'there is no proxy "web.defualt"',
  ],
};

const files = project();
let run: Awaited<ReturnType<typeof files.json>>;
const resultOf = (name: string) => run.tests.find((each) => each.name === name);
const lineOf = ({ file, line }) => files.read(file).split('\n')[line - 1].trim();

const servers = await Promise.all([
  listenOnLoopback(
    createHttpServer((request, response) => request.resume().on('end', () => response.end(`real ${request.url}`))),
  ),
  listenOnLoopback(
    createHttp2Server().on('stream', (stream) =>
      stream.resume().respond({ 'content-type': 'application/grpc', 'grpc-status': '5' }, { endStream: true }),
    ),
  ),
  listenOnLoopback(createServer((socket) => socket.write('welcome'))),
]);
afterAll(() => servers.map((server) => server.close()));

beforeAll(async () => {
  const { certificate, key } = await selfSignedCertificate(['shop.invalid']);
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'edge', namespace: 'istio-system' },
    stringData: { 'tls.crt': certificate, 'tls.key': key },
  };
  const address = [80, 9000, 3306].map((port, at) => `${port}=127.0.0.1:${servers[at].port}`).join(',');
  const real = [
    deployment('real', { annotations: { 'glassmesh/address': address } }),
    service('real', { http: 80, grpc: 9000, tcp: 3306 }),
  ];
  files.save('ca.pem', certificate);
  files.saveYaml('mesh.yaml', MESH, secret, real);
  const tests = [...Object.entries(PASSING), ...Object.entries(FAILING).map(([name, [spec]]) => [name, spec])];
  files.saveYaml('mesh.test.yaml', { tests: tests.map(([name, spec]) => ({ name, ...spec })) });
  run = await files.json('test', '-f', '.', '--junit', 'out/results.xml');
}, 300_000);

test.each(Object.keys(PASSING))('passes: %s', (name) => {
  expect(resultOf(name).failures).toEqual([]);
});

test.each(Object.entries(FAILING))('fails: %s', (name, [, message]) => {
  const { passed, failures } = resultOf(name);
  expect(passed).toBe(false);
  expect(failures).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining(message), file: 'mesh.test.yaml' }),
  );
});

describe('a failure', () => {
  const citedIn = (name: string) => resultOf(name).evidence.trace.steps.flatMap(({ object }) => object ?? []);

  test('points at the line of the test, and its trace at the filters', () => {
    const { failures } = resultOf('two filters write one header');
    expect(lineOf(failures[0])).toBe('x-team: a');
    expect(failures[0].note).toContain('it came 2 times');
    expect(citedIn('two filters write one header')).toEqual(
      expect.arrayContaining(['EnvoyFilter/default/team-a', 'EnvoyFilter/default/team-b']),
    );
    expect(citedIn('a buffer breaks WebSockets')).toContain('EnvoyFilter/default/buffer');
  });

  test("has Lua's message and Envoy's reason", () => {
    expect(resultOf('a Lua error behind a 200').failures[0].note).toContain('no such user');
    expect(resultOf('an error status that nobody expects').evidence.observed).toContainEqual(
      expect.stringMatching(/^guarded.default: 401 .*lua_response/),
    );
  });

  test('shows no token', () => {
    expect(JSON.stringify(run) + files.read('out/results.xml')).not.toContain('0123456789');
  });
});

test('it exits with 1, and JUnit has each test', () => {
  const [passed, failed] = [Object.keys(PASSING).length, Object.keys(FAILING).length];
  expect(run).toMatchObject({ status: 1, passed, failed });
  const xml = files.read('out/results.xml');
  expect(xml).toContain(`<testsuites name="glassmesh" tests="${passed + failed}" failures="${failed}"`);
  expect(xml.match(/<failure /g)).toHaveLength(failed);
  expect(xml).toContain('What the config says of GET http://tagged/ from client.default');
});

test('a proxy that no request needs is not started', () => {
  expect(run.started).toContain('audit.default');
  expect(run.started).not.toContain('idle.default');
});

test('coverage lists the routes and patches that no request reached', () => {
  const { routes, patches } = run.coverage;
  expect([...routes.unreached, ...patches.unreached].map(({ object, field }) => `${object} ${field}`)).toEqual([
    'VirtualService/default/web spec.http[6]',
    'Ingress/default/site spec.rules[0].http.paths[1]',
    'RouteRule/default/spare spec',
    'EnvoyFilter/default/off spec.configPatches[0]',
    'EnvoyFilter/default/quick spec.configPatches[1]',
    'EnvoyFilter/default/unloadable spec.configPatches[0]',
  ]);
  expect(lineOf(routes.unreached[0])).toBe('- match:');
});
