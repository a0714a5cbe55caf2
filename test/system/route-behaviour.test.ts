import { once } from 'node:events';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { type Backend, startBackend } from '../support/backend.ts';
import { deployment, edgeRoutes, gateway, loopbackEntry, service, subsets, to } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { callGrpc, connectTo, requestHttp2, tally } from '../support/requests.ts';

let moody: Backend;
let shadow: Backend;

const at = (prefix: string, rule: object) => ({ match: [{ uri: { prefix } }], ...rule });
const toWeb = { route: [{ destination: { host: 'web', subset: 'v1', port: { number: 80 } } }] };
const toMoody = { route: [to('moody.test')] };
const split = (subset: string, weight: number) => ({
  destination: { host: 'web', subset, port: { number: 80 } },
  weight,
});

const mesh = useMesh(async () => {
  // It fails each request's first two attempts, and never answers `/slow`.
  moody = await startBackend(({ url, headers }, response) => {
    if (url !== '/slow') response.writeHead(Number(headers['x-envoy-attempt-count']) < 3 ? 503 : 200).end();
  });
  shadow = await startBackend('shadow');
  return {
    app: [
      deployment('web-v1'),
      deployment('web-v2'),
      service('web', { http: 80, grpc: 9090 }),
      subsets('web', 'v1', 'v2'),
      loopbackEntry('moody.test', [moody.port]),
      loopbackEntry('shadow.test', [shadow.port]),
      gateway(),
      edgeRoutes(
        at('/split', { route: [split('v1', 80), split('v2', 20)] }),
        at('/retry-twice', { ...toMoody, retries: { attempts: 2, retryOn: '503' } }),
        at('/retry-once', { ...toMoody, retries: { attempts: 1, retryOn: '503' } }),
        at('/slow', { ...toMoody, timeout: '1s' }),
        at('/delay', { ...toWeb, fault: { delay: { fixedDelay: '300ms', percentage: { value: 100 } } } }),
        at('/abort', { ...toWeb, fault: { abort: { httpStatus: 418, percentage: { value: 50 } } } }),
        at('/mirror', { ...toWeb, mirror: { host: 'shadow.test' } }),
        at('/cors', {
          ...toWeb,
          corsPolicy: { allowOrigins: [{ exact: 'https://shop.test' }], allowMethods: ['PUT'], maxAge: '1h' },
        }),
        at('/old/', { ...toWeb, rewrite: { uri: '/new/', authority: 'inner.test' } }),
        at('/users/', {
          ...toWeb,
          rewrite: { uriRegexRewrite: { match: '^/users/(\\d+)$', rewrite: '/people/\\1/card' } },
        }),
        at('/moved', { redirect: { uri: '/here', authority: 'there.test', scheme: 'https', redirectCode: 308 } }),
        at('/closed', { directResponse: { status: 503, body: { string: 'back soon' } } }),
        at('/headers', {
          ...toWeb,
          headers: {
            request: { set: { 'x-set': 'mesh' }, add: { 'x-add': 'mesh' }, remove: ['x-secret'] },
            response: { set: { 'x-served': 'yes' }, remove: ['content-type'] },
          },
        }),
        at('/shop.Cart', { route: [{ destination: { host: 'web', port: { number: 9090 } } }] }),
        toWeb,
      ),
    ],
  };
});

const statOf = async (name: string) =>
  Number((await mesh.admin('istio-ingressgateway.istio-system', `/stats?filter=${name}`)).body.split(': ').at(-1));

test('traffic is split by percentage', async () => {
  const counts = await tally(300, async () => (await mesh.ingress('/split')).json.pod);
  // Five standard deviations.
  expect(Math.abs(counts['web-v2.default'] - 60)).toBeLessThan(35);
  expect(counts['web-v1.default'] + counts['web-v2.default']).toBe(300);
});

test('a request is retried as often as its route allows', async () => {
  const attempts = (path: string) => moody.requests.filter(({ url }) => url === path).length;
  expect([(await mesh.ingress('/retry-twice')).status, attempts('/retry-twice')]).toEqual([200, 3]);
  expect([(await mesh.ingress('/retry-once')).status, attempts('/retry-once')]).toEqual([503, 2]);
});

test('a 1 s timeout ends a request that gets no answer', async () => {
  const began = performance.now();
  expect(await mesh.ingress('/slow')).toMatchObject({ status: 504, body: 'upstream request timeout' });
  expect(performance.now() - began).toBeGreaterThan(950);
});

test('a delay is injected', async () => {
  const began = performance.now();
  expect((await mesh.ingress('/delay')).status).toBe(200);
  expect(performance.now() - began).toBeGreaterThan(280);
  expect(await statOf('fault.delays_injected')).toBe(1);
});

test('a share of requests is aborted', async () => {
  const counts = await tally(100, async () => (await mesh.ingress('/abort')).status);
  expect(Math.abs(counts[418] - 50)).toBeLessThan(26);
  expect(counts[418] + counts[200]).toBe(100);
});

test('a mirror gets a copy, and its answer is dropped', async () => {
  expect((await mesh.ingress('/mirror', { method: 'POST', body: 'x' })).json.pod).toBe('web-v1.default');
  await expect
    .poll(() => shadow.requests.map(({ method, url }) => `${method} ${url}`), { timeout: 20_000 })
    .toEqual(['POST /mirror']);
});

test('CORS answers the preflight of an allowed origin, and of no other', async () => {
  const preflight = (origin: string) =>
    mesh.ingress('/cors', { method: 'OPTIONS', headers: { origin, 'access-control-request-method': 'PUT' } });
  expect((await preflight('https://shop.test')).headers).toMatchObject({
    'access-control-allow-origin': 'https://shop.test',
    'access-control-allow-methods': 'PUT',
    'access-control-max-age': '3600',
  });
  expect((await preflight('https://other.test')).headers).not.toHaveProperty('access-control-allow-origin');
});

test('paths and hosts are rewritten', async () => {
  expect((await mesh.ingress('/old/page?a=1')).json).toMatchObject({
    path: '/new/page?a=1',
    headers: { host: 'inner.test' },
  });
  expect((await mesh.ingress('/users/42')).json.path).toBe('/people/42/card');
});

test('the gateway answers a redirect and a direct response itself', async () => {
  expect(await mesh.ingress('/moved')).toMatchObject({ status: 308, headers: { location: 'https://there.test/here' } });
  expect(await mesh.ingress('/closed')).toMatchObject({ status: 503, body: 'back soon' });
});

test('headers are set, added and removed', async () => {
  const sent = { 'x-set': 'caller', 'x-add': 'caller', 'x-secret': 'hunter2' };
  const { headers, body } = await mesh.ingress('/headers', { headers: sent });
  const received = JSON.parse(body).headers;
  expect([received['x-set'], received['x-add'], received['x-secret']]).toEqual(['mesh', 'caller, mesh', undefined]);
  expect([headers['x-served'], headers['content-type']]).toEqual(['yes', undefined]);
});

test('HTTP/2, gRPC and WebSocket pass the gateway and the sidecar', async () => {
  const open = () => connectTo(mesh.gatewayAddress());
  expect(JSON.parse(String((await requestHttp2(await open(), 'http://shop.test/two')).body)).path).toBe('/two');
  expect(await callGrpc(await open(), 'http://shop.test/shop.Cart/Add', 'tea')).toMatchObject({
    status: 0,
    message: 'tea',
  });

  const peer = new WebSocket(`ws://${mesh.gatewayAddress()}/chat`);
  await once(peer, 'open');
  peer.send('hello');
  expect(String((await once(peer, 'message'))[0])).toBe('hello');
  peer.terminate();
});
