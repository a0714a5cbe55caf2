import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { deployment, edgeRoutes, freshConnections, gateway, istio, service } from '../support/manifests.ts';
import { INGRESS, useMesh } from '../support/mesh.ts';
import { parseSamples, scrape, sumOf } from '../support/metrics.ts';
import { callGrpc, exchange, request, tally } from '../support/requests.ts';
import { meshConfig } from '../support/small-mesh.ts';

const buckets = { 'sidecar.istio.io/statsHistogramBuckets': '{"istiocustom":[7,70000]}' };

const mesh = useMesh({
  workloads: [
    meshConfig({ defaultProviders: { metrics: ['prometheus'] }, outboundTrafficPolicy: { mode: 'REGISTRY_ONLY' } }),
    deployment('web-v1', { annotations: buckets }),
    deployment('api-v2', { namespace: 'shop' }),
    service('api', { http: 80, grpc: 81, tcp: 82 }, { namespace: 'shop' }),
    service('direct', { http: 83 }, { namespace: 'shop' }, { clusterIP: 'None', selector: { app: 'api' } }),
    service('nobody', { tcp: 84 }),
    deployment('plain', { labels: { 'sidecar.istio.io/inject': 'false' } }),
    freshConnections('api', 'shop'),
    gateway(),
    edgeRoutes({ route: [{ destination: { host: 'api.shop.svc.cluster.local', port: { number: 80 } } }] }),
  ],
});

const [WEB, API] = ['web-v1', 'api-v2.shop'];
const BOTH = [
  [WEB, 'source'],
  [API, 'destination'],
];

const WEB_TO_API = {
  source_workload: 'web-v1',
  source_workload_namespace: 'default',
  source_principal: 'spiffe://cluster.local/ns/default/sa/web',
  source_app: 'web',
  source_version: 'v1',
  source_canonical_service: 'web',
  source_canonical_revision: 'v1',
  source_cluster: 'Kubernetes',
  destination_workload: 'api-v2',
  destination_workload_namespace: 'shop',
  destination_principal: 'spiffe://cluster.local/ns/shop/sa/api',
  destination_app: 'api',
  destination_version: 'v2',
  destination_canonical_service: 'api',
  destination_canonical_revision: 'v2',
  destination_cluster: 'Kubernetes',
  destination_service: 'api.shop.svc.cluster.local',
  destination_service_name: 'api',
  destination_service_namespace: 'shop',
};

const labelsAt = (reporter: string, more: object) => ({
  ...WEB_TO_API,
  reporter,
  response_flags: '-',
  connection_security_policy: reporter === 'source' ? 'unknown' : 'mutual_tls',
  ...more,
});

const read = (pod: string, name: string, labels = {}) =>
  expect.poll(() => scrape(mesh, pod, `istio_${name}`, labels), { timeout: 30_000 });
const total = (pod: string, name: string, labels = {}) =>
  expect.poll(async () => sumOf(await scrape(mesh, pod, `istio_${name}`, labels)), { timeout: 30_000 });

describe('the standard metrics', () => {
  test("both reporters count HTTP requests, with Istio's labels", async () => {
    const post = async () =>
      (await mesh.request(WEB, 'http://api.shop/', { method: 'POST', body: 'x'.repeat(1000) })).status;
    expect(await tally(3, post)).toEqual({ 200: 3 });
    for (const [pod, reporter] of BOTH) {
      const labels = labelsAt(reporter, { request_protocol: 'http', response_code: '200', grpc_response_status: '' });
      await read(pod, 'requests_total').toEqual([{ name: 'istio_requests_total', labels, value: 3 }]);
      for (const name of ['request_duration_milliseconds', 'request_bytes', 'response_bytes']) {
        await total(pod, `${name}_count`, labels).toBe(3);
        await total(pod, `${name}_bucket`, { ...labels, le: '+Inf' }).toBe(3);
      }
      await total(pod, 'request_bytes_sum', labels).toBeGreaterThan(3000);
    }
  });

  test('an annotation chooses the buckets', async () => {
    const samples = await scrape(mesh, WEB, 'istio_request_bytes_bucket');
    expect(samples.map(({ labels, value }) => [labels.le, value])).toEqual([
      ['7', 0],
      ['70000', 3],
      ['+Inf', 3],
    ]);
  });

  test('gRPC calls have their status, and their messages are counted', async () => {
    for (const message of ['a', 'b'])
      await callGrpc(await mesh.connect(WEB, 'api.shop:81'), 'http://api.shop:81/Tea/Pour', message);
    for (const [pod, reporter] of BOTH) {
      const labels = labelsAt(reporter, { request_protocol: 'grpc', response_code: '200', grpc_response_status: '0' });
      await total(pod, 'requests_total', labels).toBe(2);
      for (const name of ['request_messages_total', 'response_messages_total']) {
        await read(pod, name).toMatchObject([{ labels: { ...WEB_TO_API, reporter }, value: 2 }]);
      }
    }
  });

  test('a TCP connection counts as opened at once, and its bytes when it closes', async () => {
    const socket = await mesh.connect(WEB, 'api.shop:82');
    socket.write('\0hello');
    await once(socket, 'data');
    for (const [pod, reporter] of BOTH) {
      const labels = labelsAt(reporter, { request_protocol: 'tcp' });
      await read(pod, 'tcp_connections_opened_total').toEqual([{ name: expect.anything(), labels, value: 1 }]);
      await total(pod, 'tcp_connections_closed_total').toBe(0);
    }
    socket.end();
    for (const [pod, reporter] of BOTH) {
      const labels = labelsAt(reporter, { request_protocol: 'tcp' });
      await total(pod, 'tcp_connections_closed_total', labels).toBe(1);
      await total(pod, 'tcp_sent_bytes_total', labels).toBe(6);
      await total(pod, 'tcp_received_bytes_total', labels).toBe(6);
    }
  });

  test('a connection that finds no endpoint is opened and closed, with the reason', async () => {
    expect(await exchange(await mesh.connect(WEB, 'nobody:84'), 'hello').catch(() => '')).toBe('');
    const labels = { destination_service_name: 'nobody', destination_workload: 'unknown', response_flags: 'UH' };
    await total(WEB, 'tcp_connections_opened_total', labels).toBe(1);
    await total(WEB, 'tcp_connections_closed_total', labels).toBe(1);
  });

  test("a gateway reports as a source, and never takes a label from an outsider's Host", async () => {
    await mesh.ingress('/', { headers: { host: 'chosen.example' } });
    const labels = {
      source_workload: 'istio-ingressgateway',
      source_workload_namespace: 'istio-system',
      destination_workload: 'api-v2',
    };
    await total(INGRESS, 'requests_total', { ...labels, reporter: 'source', destination_service_name: 'api' }).toBe(1);
    await total(API, 'requests_total', { ...labels, reporter: 'destination' }).toBe(1);
  });

  test('the target of a headless Service is named by its certificate', async () => {
    await mesh.request(WEB, 'http://direct.shop:83/');
    await total(WEB, 'requests_total', { destination_service_name: 'direct', destination_workload: 'api-v2' }).toBe(1);
  });

  test('a caller without a sidecar is unknown, whatever it claims', async () => {
    await mesh.request('plain', 'http://api.shop/', { headers: { 'x-envoy-peer-metadata-id': 'web-v1' } });
    const labels = { source_workload: 'unknown', source_principal: 'unknown', connection_security_policy: 'none' };
    await total(API, 'requests_total', labels).toBe(1);
  });

  test('a request outside the registry is labelled with its Host', async () => {
    const socket = await mesh.connect(WEB, 'api.shop:80');
    expect(await exchange(socket, 'GET / HTTP/1.1\r\nhost: elsewhere.test\r\n\r\n')).toContain(' 502 ');
    await total(WEB, 'requests_total', {
      destination_service: 'elsewhere.test',
      destination_service_name: 'BlackHoleCluster',
      response_code: '502',
    }).toBe(1);
  });
});

describe('Telemetry', () => {
  const override = (...overrides: object[]) =>
    mesh.activate('telemetry', istio('Telemetry', 'all', { metrics: [{ overrides }] }, { namespace: 'istio-system' }));
  const call = async (headers = {}) =>
    exchange(
      await mesh.connect(WEB, 'api.shop:80'),
      `GET /tea HTTP/1.1\r\nhost: api.shop\r\n${Object.entries(headers)
        .map((each) => `${each.join(': ')}\r\n`)
        .join('')}\r\n`,
    );

  test('sets and removes labels, and keeps all text as text', async () => {
    const values = {
      port: 'string(destination.port)',
      joined: "request.method + ' 100%DURATION% ' + string(response.code)",
      odd: "request.path == ')%\\n' ? 'no' : 'a)%DURATION%'",
      header: "request.headers['x-plan']",
      absent: "request.headers['x-none']",
      peer: "filter_state['downstream_peer'].version",
      source_app: "'replaced'",
      unsupported: 'request.host.lowerAscii()',
    };
    const tagOverrides = {
      ...Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }])),
      response_code: { operation: 'REMOVE' },
    };
    await mesh.expectOutput(/does not have: lowerAscii\(\)/, () =>
      override({ match: { metric: 'REQUEST_COUNT', mode: 'SERVER' }, tagOverrides }),
    );
    await call({ 'x-plan': 'a"b\\,le="1' });
    const labels = labelsAt('destination', {
      request_protocol: 'http',
      grpc_response_status: '',
      port: '80',
      joined: 'GET 100%DURATION% 200',
      odd: 'a)%DURATION%',
      header: 'a"b\\,le="1',
      absent: 'unknown',
      peer: 'v1',
      source_app: 'replaced',
      unsupported: 'unknown',
    });
    await read(API, 'requests_total', { port: '80' }).toEqual([{ name: 'istio_requests_total', labels, value: 1 }]);
    expect(await scrape(mesh, WEB, 'istio_requests_total', { port: '80' })).toEqual([]);
  });

  test('disables one metric or one side, and counters outlive the change', async () => {
    const count = async (pod: string, name: string) =>
      sumOf(await scrape(mesh, pod, `istio_${name}`, { request_protocol: 'http', destination_service_name: 'api' }));
    const [sent, served] = [await count(WEB, 'requests_total'), await count(API, 'requests_total')];
    await override({ match: { mode: 'CLIENT' }, disabled: true });
    await call();
    await expect.poll(() => count(API, 'requests_total')).toBe(served + 1);
    await override({ match: { metric: 'REQUEST_COUNT', mode: 'SERVER' }, disabled: true });
    await call();
    await expect.poll(() => count(WEB, 'requests_total')).toBe(sent + 1);
    await expect.poll(() => count(API, 'response_bytes_count'), { timeout: 30_000 }).toBe(served + 2);
    expect(await count(API, 'requests_total')).toBe(served + 1);
  });
});

test("glassmesh's own metrics show its state, and no name from the mesh", async () => {
  const lua = {
    '@type': 'type.googleapis.com/envoy.extensions.filters.http.lua.v3.Lua',
    inline_code: 'error("secret-sauce")',
  };
  const patch = { operation: 'INSERT_FIRST', value: { name: 'broken', typed_config: lua } };
  const configPatches = [{ applyTo: 'HTTP_FILTER', match: { context: 'GATEWAY' }, patch }];
  await mesh.apply('filter', istio('EnvoyFilter', 'broken', { configPatches }, { namespace: 'istio-system' }));
  const own = async () => (await request(new URL(mesh.state.server).host, '/metrics')).body;
  const values = async () =>
    Object.fromEntries(
      parseSamples(await own()).map(({ name, labels, value }) => [[name, ...Object.values(labels)].join(' '), value]),
    );
  await expect.poll(values, { timeout: 30_000 }).toMatchObject({
    'glassmesh_proxies synced': 3,
    'glassmesh_rejections_total listeners': 1,
    'glassmesh_withheld_objects EnvoyFilter': 1,
    glassmesh_push_duration_seconds_count: 4,
  });
  const hoursLeft =
    ((await values())['glassmesh_certificate_expiry_timestamp_seconds workload'] - Date.now() / 1000) / 3600;
  expect(hoursLeft).toBeCloseTo(24, 0);
  expect(await own()).not.toMatch(/broken|secret-sauce|web-v1|shop/);
});
