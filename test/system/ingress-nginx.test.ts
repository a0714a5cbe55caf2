import { createSecureServer } from 'node:http2';
import type { TLSSocket } from 'node:tls';
import { expect, test } from 'vitest';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import { listenOnLoopback } from '../../src/local/sockets.ts';
import { type Backend, startBackend } from '../support/backend.ts';
import {
  app,
  backend,
  exact,
  nginx,
  plainPod,
  prefix,
  rule,
  specific,
  tlsSecret,
  visitor,
} from '../support/ingress.ts';
import { service } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { callGrpc, connectTo, exchange, tally } from '../support/requests.ts';

const pair = await selfSignedCertificate(['pass.test']);
const tls = (name: string) => ({ tls: [{ hosts: [`${name}.test`], secretName: 'pair' }] });
const paths = (name: string, ...list: object[]) => ({ rules: [rule(`${name}.test`, ...list)] });
const to = (name: string, service: string) => paths(name, prefix('/', service));
const canary = (name: string, annotations: Record<string, string>, main = {}) => [
  nginx(name, main),
  nginx(`${name}-canary`, { canary: 'true', ...annotations }, to(name, 'api')),
];
let flaky: Backend;

const mesh = useMesh(async () => {
  const keys = { cert: pair.certificate, key: pair.key };
  const secure = await startBackend(
    (request, response) => response.end(`secure ${(request.socket as TLSSocket).servername}`),
    keys,
  );
  const grpcs = await listenOnLoopback(
    createSecureServer(keys, (request, response) => response.end(request.httpVersion)).unref(),
  );
  const silent = await startBackend(() => {});
  flaky = await startBackend((_, response) => response.writeHead(502).end());
  return {
    apps: [
      ['web', 'api'].map((name) => app(name)),
      app('flaky', flaky.address),
      app('silent', silent.address),
      app('grpcs', `127.0.0.1:${grpcs.port}`),
      plainPod('secure', secure.address),
      service('secure', { https: 80 }),
      ['pool-v1', 'pool-v2', 'pool-v3'].map((name) => plainPod(name)),
      service('pool'),
      service(
        'alias',
        { http: 80 },
        {},
        { type: 'ExternalName', externalName: 'api.default.svc.cluster.local', selector: undefined },
      ),
      tlsSecret('pair', pair),
    ],
    routing: [
      nginx('plain', {}, paths('plain', specific('/docs'), prefix('/alias', 'alias'))),
      nginx(
        'rewrite',
        { 'rewrite-target': '/$2', 'x-forwarded-prefix': '/100%' },
        paths('rewrite', specific('/app(/|$)(.*)')),
      ),
      nginx('whole', { 'rewrite-target': '/fixed' }, paths('whole', prefix('/old'))),
      nginx('away', { 'rewrite-target': 'https://new.test/v2/$1' }, paths('away', specific('/v1/(.*)'))),
      nginx('regex', { 'use-regex': 'true' }, paths('regex', specific('/item/[0-9]{3}'), specific('/(?!x)'))),
      nginx('regex-neighbour', {}, paths('regex', exact('/exact', 'api'))),
      nginx('root', { 'app-root': '/home' }),
      nginx('moved', { 'permanent-redirect': 'https://new.test/page' }),
      nginx('kept', { 'permanent-redirect': 'https://new.test/base$request_uri', 'permanent-redirect-code': '308' }),
      nginx('paused', { 'temporal-redirect': 'http://new.test' }),
      nginx('paused-307', { 'temporal-redirect': '$scheme://new.test$request_uri', 'temporal-redirect-code': '307' }),
      nginx('tls', {}, { ...tls('tls'), ...paths('tls', prefix('/'), prefix('/.well-known/acme-challenge', 'api')) }),
      nginx('both', { 'ssl-redirect': 'false' }, tls('both')),
      nginx('forced', { 'force-ssl-redirect': 'true' }),
      nginx('named', { 'from-to-www-redirect': 'true', 'server-alias': 'alias.test, plain.test' }),
      nginx('vhost', { 'upstream-vhost': 'inner.test' }),
      nginx('pass', { 'ssl-passthrough': 'true' }, to('pass', 'secure')),
      nginx(
        'https',
        { 'backend-protocol': 'HTTPS', 'proxy-ssl-server-name': 'on', 'proxy-ssl-name': 'inner.test' },
        to('https', 'secure'),
      ),
      nginx('grpc', { 'backend-protocol': 'GRPC' }),
      nginx('grpcs', { 'backend-protocol': 'GRPCS' }, to('grpcs', 'grpcs')),
      nginx('cors', { 'enable-cors': 'true' }),
      nginx('origins', {
        'enable-cors': 'true',
        'cors-allow-origin': 'https://a.test, https://*.b.test',
        'cors-allow-methods': 'PUT, GET',
        'cors-allow-headers': 'X-In',
        'cors-expose-headers': 'X-Out',
        'cors-allow-credentials': 'false',
        'cors-max-age': '60',
      }),
      nginx('read', { 'proxy-read-timeout': '1', 'proxy-send-timeout': '600' }, to('read', 'silent')),
      nginx('send', { 'proxy-read-timeout': '1', 'proxy-send-timeout': '1' }, to('send', 'silent')),
      nginx('connect', { 'proxy-connect-timeout': '7' }),
      nginx(
        'retry',
        { 'proxy-next-upstream': 'error http_502', 'proxy-next-upstream-tries': '4' },
        to('retry', 'flaky'),
      ),
      nginx('retry-all', { 'proxy-next-upstream': 'http_502 non_idempotent' }, to('retry-all', 'flaky')),
      nginx('body', { 'proxy-body-size': '1k' }),
      canary('weight', { 'canary-weight': '500', 'canary-weight-total': '1000' }),
      canary('all', { 'canary-weight': '100', 'canary-by-header': 'X-Canary', 'canary-by-cookie': 'c.c' }),
      canary(
        'value',
        { 'canary-by-header': 'x-who', 'canary-by-header-value': 'a.c', 'canary-by-cookie': 'c.c' },
        { 'upstream-vhost': 'main.test' },
      ),
      canary('pattern', { 'canary-by-header': 'x-who', 'canary-by-header-pattern': '^te?st' }),
      canary('stays', { 'canary-weight': '50' }, { affinity: 'cookie' }),
      canary('legacy', { 'canary-weight': '50', 'affinity-canary-behavior': 'legacy' }, { affinity: 'cookie' }),
      nginx(
        'sticky',
        {
          affinity: 'cookie',
          'session-cookie-name': 'route',
          'session-cookie-path': '/p',
          'session-cookie-domain': 'sticky.test',
          'session-cookie-samesite': 'Strict',
          'session-cookie-secure': 'true',
          'session-cookie-max-age': '90',
        },
        to('sticky', 'pool'),
      ),
      nginx('expires', { affinity: 'cookie', 'session-cookie-expires': '80' }, to('expires', 'pool')),
      nginx('hash', { 'upstream-hash-by': '$request_uri$http_x_user-text' }, to('hash', 'pool')),
      nginx('turns', { 'load-balance': 'round_robin' }, to('turns', 'pool')),
    ],
  };
});
const { get, reach, redirect } = visitor(mesh);
const distinct = async (count: number, attempt: (at: number) => Promise<string | number>) =>
  Object.keys(await tally(count, attempt)).sort();

test.each([
  ['plain.test/docs-and-more', 'web'],
  ['plain.test/Docs', 404],
  ['plain.test/alias', 'api'],
  ['regex.test/ITEM/123/more', 'web'],
  ['regex.test/item/12', 404],
  ['regex.test/EXACTly', 'api'],
  ['rewrite.test/apple', 404],
  ['root.test/home', 'web'],
  ['https://tls.test/', 'web'],
  ['tls.test/.well-known/acme-challenge/x', 'api'],
  ['both.test/', 'web'],
  ['alias.test/', 'web'],
  ['plain.test/', 404],
])('%s goes to %s', async (url, wanted) => {
  expect(await reach(url)).toBe(wanted);
});

test.each([
  ['rewrite.test/app/a/b?q=1', '/a/b?q=1'],
  ['rewrite.test/APP', '/'],
  ['whole.test/old/tail', '/fixed'],
])('%s is rewritten to %s', async (url, wanted) => {
  expect((await get(url)).json.path).toBe(wanted);
});

test.each([
  ['away.test/v1/a?q=1', '302 https://new.test/v2/a?q=1'],
  ['root.test/', '302 http://root.test/home'],
  ['moved.test/a?q=1', '301 https://new.test/page'],
  ['kept.test/a?q=1', '308 https://new.test/base/a?q=1'],
  ['paused.test/a', '302 http://new.test/'],
  ['paused-307.test/a?q=1', '307 http://new.test/a?q=1'],
  ['tls.test/a?q=1', '308 https://tls.test/a?q=1'],
  ['forced.test/a', '308 https://forced.test/a'],
  ['www.named.test/a', '308 http://named.test/a'],
])('%s is redirected: %s', async (url, wanted) => {
  expect(await redirect(url)).toBe(wanted);
});

test('a header value stays text', async () => {
  expect((await get('rewrite.test/app')).json.headers['x-forwarded-prefix']).toBe('/100%');
});

test('upstream-vhost', async () => {
  expect((await get('vhost.test')).json.headers).toMatchObject({
    host: 'inner.test',
    'x-forwarded-host': 'vhost.test',
  });
});

test("ssl-passthrough shows the backend's own certificate", async () => {
  const { body } = await get('https://pass.test', { tls: { ca: pair.certificate, rejectUnauthorized: true } });
  expect(body).toBe('secure pass.test');
});

test('backend-protocol', async () => {
  expect((await get('https.test')).body).toBe('secure inner.test');
  expect((await get('grpcs.test')).body).toBe('2.0');
  const call = await callGrpc(await connectTo(mesh.gatewayAddress()), 'http://grpc.test/echo.Echo/Say', 'hello');
  expect(call).toMatchObject({ status: 0, message: 'hello' });
});

test('CORS for any origin never repeats the origin', async () => {
  for (const [method, status] of [
    ['OPTIONS', 204],
    ['GET', 200],
  ] as const) {
    expect(await get('cors.test', { method, headers: { origin: 'https://any.test' } })).toMatchObject({
      status,
      headers: {
        'access-control-allow-origin': '*',
        'access-control-allow-credentials': 'true',
        'access-control-max-age': '1728000',
      },
    });
  }
});

test('CORS for listed origins', async () => {
  const from = (origin: string, method = 'GET') => get('origins.test', { method, headers: { origin } });
  const { status, headers } = await from('https://x.b.test', 'OPTIONS');
  expect(status).toBe(204);
  expect(Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('access-control')))).toEqual({
    'access-control-allow-origin': 'https://x.b.test',
    'access-control-allow-methods': 'PUT, GET',
    'access-control-allow-headers': 'X-In',
    'access-control-expose-headers': 'X-Out',
    'access-control-max-age': '60',
  });
  expect((await from('https://a.test')).headers['access-control-allow-origin']).toBe('https://a.test');
  for (const origin of ['https://aXtest', 'https://x.y.b.test', 'https://a.test.other']) {
    expect((await from(origin)).headers['access-control-allow-origin']).toBeUndefined();
  }
});

test('timeouts end a silence of the backend, and one in the request', async () => {
  const socket = await connectTo(mesh.gatewayAddress());
  const unfinished = exchange(socket, 'POST / HTTP/1.1\r\nhost: send.test\r\ncontent-length: 5\r\n\r\na');
  expect(await reach('read.test')).toBe(504);
  expect(await unfinished).toMatch(/^HTTP\/1.1 408/);
});

test('proxy-connect-timeout reaches the cluster that serves the host', async () => {
  expect(await reach('connect.test')).toBe('web');
  const { json } = await mesh.admin(
    'istio-ingressgateway.istio-system',
    '/config_dump?resource=dynamic_active_clusters',
  );
  const slow = json.configs.filter(({ cluster }) => cluster.connect_timeout === '7s');
  expect(slow.map(({ cluster }) => cluster.name)).toEqual([expect.stringMatching(/\|ingress-\w+\|web\./)]);
});

test('retries, but a POST only if told to', async () => {
  const tries = async (host: string, method: string) => {
    const before = flaky.requests.length;
    expect(await reach(host, { method })).toBe(502);
    return flaky.requests.length - before;
  };
  expect([
    await tries('retry.test', 'GET'),
    await tries('retry.test', 'POST'),
    await tries('retry-all.test', 'POST'),
  ]).toEqual([4, 1, 3]);
});

test('proxy-body-size, with and without a length', async () => {
  for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
    const post = (size: number) => reach('body.test', { method: 'POST', body: 'x'.repeat(size), headers });
    expect([await post(1024), await post(1025)]).toEqual(['web', 413]);
  }
});

test.each([
  ['all', {}, 'api'],
  ['all', { 'x-canary': 'never', cookie: 'c.c=always' }, 'web'],
  ['all', { 'x-canary': 'always', cookie: 'c.c=never' }, 'api'],
  ['all', { 'x-canary': 'other', cookie: 'a=1; c.c=never; b=2' }, 'web'],
  ['value', {}, 'web'],
  ['value', { 'x-who': 'a.c' }, 'api'],
  ['value', { 'x-who': 'abc', cookie: 'cxc=always' }, 'web'],
  ['value', { cookie: 'c.c=always' }, 'api'],
  ['pattern', { 'x-who': 'tester' }, 'api'],
  ['pattern', { 'x-who': 'a test' }, 'web'],
])('the canary of %s.test, with %o', async (name, headers, wanted) => {
  expect(await reach(`${name}.test`, { headers })).toBe(wanted);
});

test("a canary splits by weight, and has its main Ingress's annotations", async () => {
  expect(await distinct(40, () => reach('weight.test'))).toEqual(['api', 'web']);
  expect((await get('value.test', { headers: { 'x-who': 'a.c' } })).json.headers.host).toBe('main.test');
});

test('a cookie keeps a client on one side of a canary, unless that is legacy', async () => {
  const first = await get('stays.test');
  const headers = { cookie: first.headers['set-cookie']?.map((each) => each.split(';')[0]).join('; ') ?? '' };
  expect(await distinct(20, () => reach('stays.test', { headers }))).toEqual([first.json.pod.split('.')[0]]);
  expect(await distinct(40, () => reach('stays.test'))).toHaveLength(2);
  expect(await distinct(40, () => reach('legacy.test', { headers }))).toHaveLength(2);
});

test('cookie affinity', async () => {
  const { headers, json } = await get('sticky.test');
  const [cookie, ...attributes] = headers['set-cookie']?.[0]?.split('; ') ?? [];
  expect(attributes.sort()).toEqual([
    'Domain=sticky.test',
    'HttpOnly',
    'Max-Age=90',
    'Path=/p',
    'SameSite=Strict',
    'Secure',
  ]);
  expect(cookie).toMatch(/^route=/);
  expect(await distinct(15, () => reach('sticky.test', { headers: { cookie } }))).toEqual([json.pod.split('.')[0]]);
  expect((await get('expires.test')).headers['set-cookie']?.[0]).toMatch(/^INGRESSCOOKIE=.*Max-Age=80; Path=\/;/);
});

test('upstream-hash-by and load-balance', async () => {
  expect(await distinct(15, () => reach('hash.test/same'))).toHaveLength(1);
  expect((await distinct(40, (at) => reach(`hash.test/${at}`))).length).toBeGreaterThan(1);
  expect(
    (await distinct(40, (at) => reach('hash.test/same', { headers: { 'x-user': `${at}` } }))).length,
  ).toBeGreaterThan(1);
  expect(await distinct(15, () => reach('turns.test'))).toHaveLength(3);
});

test('a default backend can have a canary', async () => {
  const fallback = (name: string, annotations: Record<string, string>) =>
    nginx(`default-${name}`, annotations, { rules: undefined, defaultBackend: backend(name) });
  await mesh.apply('default', [fallback('web', {}), fallback('api', { canary: 'true', 'canary-by-header': 'x-new' })]);
  expect([await reach('any.test'), await reach('any.test', { headers: { 'x-new': 'always' } })]).toEqual([
    'web',
    'api',
  ]);
});

test('says which regex it cannot take', () => {
  expect(mesh.output).toContain('the path "/(?!x)" is a regex on this host, but not one that RE2 takes');
});
