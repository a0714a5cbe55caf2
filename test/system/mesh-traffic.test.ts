import { Agent } from 'node:http';
import { describe, expect, test } from 'vitest';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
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
import { useMesh } from '../support/mesh.ts';
import { callGrpc, exchange, requestHttp2, steadyTraffic, tally } from '../support/requests.ts';

const { certificate, key } = await selfSignedCertificate(['shop.example.com']);

const webRoutes = (...http: object[]) => istio('VirtualService', 'web', { hosts: ['web'], http });
const jasonToV2 = { match: [{ headers: { 'end-user': { exact: 'jason' } } }], route: [to('web', 'v2')] };
const markInbound = insertHttpFilter(
  'SIDECAR_INBOUND',
  'mark',
  'envoy.extensions.filters.http.header_mutation.v3.HeaderMutation',
  {
    mutations: { request_mutations: [{ append: { header: { key: 'x-filtered', value: 'yes' } } }] },
  },
);

const files = {
  workloads: [
    deployment('client'),
    service('web', { http: 80, 'grpc-api': 9090, 'tcp-db': 7000, undeclared: 8000 }),
    deployment('web-v1'),
    deployment('web-v2'),
    subsets('web', 'v1', 'v2'),
    istio('EnvoyFilter', 'mark', { workloadSelector: { labels: { app: 'web' } }, configPatches: [markInbound] }),
    gateway([
      { port: { number: 80, name: 'http', protocol: 'HTTP' }, hosts: ['*'] },
      {
        port: { number: 443, name: 'https', protocol: 'HTTPS' },
        hosts: ['shop.example.com'],
        tls: { mode: 'SIMPLE', credentialName: 'shop' },
      },
    ]),
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'shop', namespace: 'istio-system' },
      type: 'kubernetes.io/tls',
      stringData: { 'tls.crt': certificate, 'tls.key': key },
    },
  ],
  routes: [
    edgeRoutes({ route: [{ destination: { host: 'web', subset: 'v1', port: { number: 80 } } }] }),
    webRoutes(jasonToV2, { route: [to('web', 'v1', 75), to('web', 'v2', 25)] }),
  ],
};

describe.each(['delta', 'sotw'])('over %s xDS', (form) => {
  const mesh = useMesh(files, { args: ['--xds', form] });
  const answerer = async (headers = {}) => (await mesh.request('client', 'http://web/', { headers })).json.pod;

  test('Envoy uses that form', async () => {
    const { json } = await mesh.admin('client', '/config_dump?mask=bootstrap.dynamic_resources');
    expect(json.configs[0].bootstrap.dynamic_resources.ads_config.api_type).toBe(
      form === 'delta' ? 'DELTA_GRPC' : 'GRPC',
    );
  });

  test('weights split the traffic', async () => {
    const counts = await tally(200, () => answerer());
    expect(Object.keys(counts).sort()).toEqual(['web-v1.default', 'web-v2.default']);
    // Five standard deviations either side of 50.
    expect(counts['web-v2.default']).toBeGreaterThan(19);
    expect(counts['web-v2.default']).toBeLessThan(81);
  });

  test('a header picks the route', async () => {
    expect(await tally(20, () => answerer({ 'end-user': 'jason' }))).toEqual({ 'web-v2.default': 20 });
  });

  test("the gateway serves HTTPS with the Secret's certificate", async () => {
    const tls = { ca: certificate, servername: 'shop.example.com' };
    const { json } = await mesh.ingress('/cart?item=1', { tls, headers: { host: 'shop.example.com' } });
    expect(json).toMatchObject({
      pod: 'web-v1.default',
      method: 'GET',
      path: '/cart?item=1',
      headers: { 'x-forwarded-proto': 'https' },
    });
  });

  test('TCP passes between sidecars, in mutual TLS', async () => {
    expect(await exchange(await mesh.connect('client', 'web:7000'), '\0\x01 not HTTP')).toBe('\0\x01 not HTTP');
    const { body } = await mesh.admin('client', '/stats?filter=7000.*ssl.handshake&usedonly');
    expect(body).toMatch(/ssl\.handshake: 1/);
  });

  test('gRPC passes between sidecars', async () => {
    const answer = await callGrpc(await mesh.connect('client', 'web:9090'), 'http://web:9090/shop.Cart/Add', 'tea', {
      'end-user': 'jason',
    });
    expect(answer).toMatchObject({ status: 0, message: 'tea', headers: { 'x-echo-pod': 'web-v2.default' } });
  });

  test("the caller's identity arrives, and cannot be forged", async () => {
    const headers = { 'x-forwarded-client-cert': 'URI=spiffe://forged' };
    const { json } = await mesh.request('client', 'http://web/', { headers });
    expect(json.headers['x-forwarded-client-cert']).toMatch(/URI=spiffe:\/\/cluster\.local\/ns\/default\/sa\/client$/);
  });

  test('HTTP filters run on a port whose protocol is detected, and other bytes still pass', async () => {
    expect((await mesh.request('client', 'http://web:8000/')).json.headers['x-filtered']).toBe('yes');
    const { body } = await requestHttp2(await mesh.connect('client', 'web:8000'), 'http://web:8000/');
    expect(JSON.parse(String(body)).headers['x-filtered']).toBe('yes');
    expect(await exchange(await mesh.connect('client', 'web:8000'), '\0\x01 not HTTP\r\n')).toBe('\0\x01 not HTTP\r\n');
  });

  test('no request fails during 100 route edits, each of which replaces a cluster', async () => {
    const agent = new Agent({ keepAlive: true });
    const outside = steadyTraffic(async () => (await mesh.ingress('/', { agent })).status, 1);
    const inside = steadyTraffic(async () => (await mesh.request('client', 'http://web/')).status, 1);
    const others = files.workloads.filter(({ kind }) => kind !== 'DestinationRule');
    await mesh.apply('routes', [edgeRoutes({ route: [{ destination: { host: 'web', port: { number: 80 } } }] })]);
    await mesh.apply('workloads', others);
    for (let edit = 1; edit <= 100; edit++) {
      const version = `v${1 + (edit % 2)}`;
      const route = [{ destination: { host: 'web', subset: `edit-${edit}`, port: { number: 80 } } }];
      const rule = istio('DestinationRule', 'web', {
        host: 'web',
        subsets: [{ name: `edit-${edit}`, labels: { version } }],
      });
      expect(await mesh.apply('routes', [edgeRoutes({ route }), webRoutes({ route }), rule])).toMatch(
        /taken by .*\(\d+ ms\)$/,
      );
      if (edit % 25 === 0) await expect.poll(answerer).toBe(`web-${version}.default`);
    }
    for (const traffic of [outside, inside]) expect(await traffic.stop()).toEqual({ 200: expect.any(Number) });
    agent.destroy();
  });
});
