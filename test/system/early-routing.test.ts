import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import { type Backend, startBackend } from '../support/backend.ts';
import { sharedFolder } from '../support/cli.ts';
import {
  destinationPolicy,
  egressRule,
  egressService,
  forUser,
  routeRule,
  toVersion,
  withHeaders,
} from '../support/early.ts';
import { deployment, istio, service } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { request } from '../support/requests.ts';

const folder = sharedFolder();

// The hosts outside the mesh are servers of this test.
const resolver = join(folder, 'resolver.cjs');
writeFileSync(resolver, "require('node:dns/promises').lookup = async () => [{ address: '127.0.0.1', family: 4 }];");

const backends = {} as Record<'moody' | 'plain' | 'secure', Backend>;
const greeted: string[] = [];
const under = (prefix: string, spec: object, name = 'reviews') =>
  routeRule(prefix.slice(1), name, { precedence: 5, match: withHeaders({ uri: { prefix } }), ...spec });
const toMoody = { destination: { service: 'moody.test' } };

const FIRST_FORMAT = `
type: route-rule
name: ratings-delay
spec:
  destination: ratings.default.svc.cluster.local
  match:
    httpHeaders:
      cookie: {regex: "^(.*?;)?(user=ada)(;.*)?$"}
  httpFault:
    delay: {percent: 100, fixedDelay: 7s}
---
type: route-rule
name: ratings-abort
spec:
  destination: ratings.default.svc.cluster.local
  match:
    source: reviews.default.svc.cluster.local
    sourceTags: {version: v2}
  httpFault:
    abort: {httpStatus: 418}`;

const mesh = useMesh(
  async () => {
    // It fails each request's first two attempts, and never answers `/slow`.
    backends.moody = await startBackend(({ url, headers }, response) => {
      if (url === '/slow' || url === '/held') return;
      response.writeHead(Number(headers['x-envoy-attempt-count']) < 3 ? 500 : 200).end();
    });
    backends.plain = await startBackend(({ headers }, response) => response.end(headers.host));
    const { certificate: cert, key } = await selfSignedCertificate(['secure.test']);
    writeFileSync(join(folder, 'root.pem'), cert);
    const SNICallback = (name: string, done: (error: null) => void) => {
      greeted.push(name);
      done(null);
    };
    backends.secure = await startBackend(({ headers }, response) => response.end(headers.host), {
      cert,
      key,
      SNICallback,
    });
    const { moody, plain, secure } = backends;
    return {
      app: [
        ['front', 'reviews-v1', 'reviews-v2', 'ratings'].map((name) => deployment(name)),
        service('reviews'),
        service('ratings'),
      ],
      closed: {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: 'istio', namespace: 'istio-system' },
        data: { mesh: 'outboundTrafficPolicy: {mode: REGISTRY_ONLY}' },
      },
      first: FIRST_FORMAT,
      rules: [
        routeRule('reviews-default', 'reviews', { precedence: 1, route: [toVersion('v1')] }),
        routeRule('reviews-ada', 'reviews', { precedence: 2, match: forUser('ada'), route: [toVersion('v2')] }),
        under('/split', { route: [toVersion('v1', 50), toVersion('v2', 50)] }),
        under('/moved', { redirect: { uri: '/here', authority: 'there.test' } }),
        under('/old', {
          rewrite: { uri: '/new', authority: 'inner.test' },
          appendHeaders: { 'x-share': '5%DOWNSTREAM%' },
        }),
        under('/slow', { ...toMoody, httpReqTimeout: { simpleTimeout: { timeout: '1s' } } }),
        under('/retry', { ...toMoody, httpReqRetries: { simpleRetry: { attempts: 2 } } }),
        egressRule('moody', 'moody.test', { http: moody.port }),
        egressRule('wild', '*.wild.test', { https: secure.port }),
        egressService('plain', 'plain.test', { http: plain.port }),
        egressService('secure', 'secure.test', { https: secure.port }),
      ],
    };
  },
  { env: { NODE_OPTIONS: `--require ${JSON.stringify(resolver)}` } },
);

const call = (url: string, cookie = 'user=bob') => mesh.request('front', url, { headers: { cookie } });
const podFor = async (url: string, cookie?: string) => JSON.parse((await call(url, cookie)).body).pod;
const moody = (path: string) => call(`http://moody.test:${backends.moody.port}${path}`);

test('a cookie routes one user to v2', async () => {
  for (let round = 0; round < 5; round++) {
    expect(await podFor('http://reviews/', 'theme=dark;user=ada')).toBe('reviews-v2.default');
    expect(await podFor('http://reviews/', 'user=adam')).toBe('reviews-v1.default');
  }
});

test('a 7 s delay hits that user alone', async () => {
  const start = performance.now();
  const delayed = call('http://ratings/', 'user=ada');
  expect((await call('http://ratings/')).status).toBe(200);
  expect((await delayed).status).toBe(200);
  expect(performance.now() - start).toBeGreaterThan(6900);
  expect((await mesh.admin('front', '/stats?filter=delays_injected&usedonly')).body).toMatch(/^\S+: 1\n$/);
});

test('a 1 s timeout gives 504', async () => {
  expect((await moody('/slow')).status).toBe(504);
});

test('an abort hits one version of one caller', async () => {
  const statuses = ['reviews-v2', 'reviews-v1', 'front'].map(
    async (pod) => (await mesh.request(pod, 'http://ratings/')).status,
  );
  expect(await Promise.all(statuses)).toEqual([418, 200, 200]);
});

test('weights share the requests', async () => {
  const pods = await Promise.all(Array.from({ length: 40 }, () => podFor('http://reviews/split')));
  expect(new Set(pods)).toEqual(new Set(['reviews-v1.default', 'reviews-v2.default']));
});

test('retries get past server errors', async () => {
  expect([(await moody('/retry')).status, (await moody('/once')).status]).toEqual([200, 500]);
});

test('redirects and rewrites', async () => {
  expect(await call('http://reviews/moved')).toMatchObject({
    status: 302,
    headers: { location: 'http://there.test/here' },
  });
  expect(JSON.parse((await call('http://reviews/old/a?b')).body)).toMatchObject({
    path: '/new/a?b',
    headers: { host: 'inner.test', 'x-share': '5%DOWNSTREAM%' },
  });
});

test('an EgressRule opens only its own host', async () => {
  expect((await call(`http://other.test:${backends.moody.port}/`)).status).toBe(502);
});

test('an ExternalName Service takes plain HTTP to the outside host, under its name', async () => {
  expect((await call(`http://plain:${backends.plain.port}/`)).body).toBe('plain.test');
});

test('an https port starts TLS, and trusts only a known authority', async () => {
  const { port, requests } = backends.secure;
  expect([(await call(`http://secure:${port}/`)).status, (await call(`http://a.wild.test:${port}/`)).status]).toEqual([
    503, 503,
  ]);
  expect(new Set(greeted)).toEqual(new Set(['secure.test', 'a.wild.test']));
  expect(requests).toEqual([]);
  const tls = { mode: 'SIMPLE', caCertificates: join(folder, 'root.pem') };
  await mesh.apply('trust', istio('DestinationRule', 'trust', { host: 'secure.test', trafficPolicy: { tls } }));
  await expect.poll(async () => (await call(`http://secure:${port}/`)).body, { timeout: 30_000 }).toBe('secure.test');
});

test('a circuit breaker refuses the request that is one too many', async () => {
  await mesh.apply(
    'breaker',
    destinationPolicy('moody', '', { ...toMoody, circuitBreaker: { simpleCb: { httpMaxRequests: 1 } } }),
  );
  moody('/held').catch(() => {});
  await mesh.until('the first request arrives', () => backends.moody.requests.some(({ url }) => url === '/held'));
  expect(await moody('/once')).toMatchObject({ status: 503, headers: { 'x-envoy-overloaded': 'true' } });
  backends.moody.requests.at(-1)?.socket.destroy();
});

test('the admin API lists the endpoints of a version', async () => {
  const ask = async (path: string) => JSON.parse((await request(new URL(mesh.state.server).host, path)).body);
  const hosts = [{ ip_address: expect.stringMatching(/^10\.244\./), port: 80 }];
  expect(await ask('/v1/registration/reviews.default.svc.cluster.local|http|version=v2')).toEqual({ hosts });
  expect(await ask('/v1/registration/reviews%7Chttp%7Cexample.com/track=a')).toEqual({ hosts: [] });
  expect(await ask('/v1/registration')).toContainEqual({
    'service-key': 'ratings.default.svc.cluster.local|http',
    hosts,
  });
});
