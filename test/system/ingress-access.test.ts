import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { createCertificate, type KeyPair } from '../../src/identity/certificate.ts';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import { type Backend, startBackend } from '../support/backend.ts';
import { app, nginx, prefix, rule, secret, tlsSecret, visitor } from '../support/ingress.ts';
import { loopbackEntry } from '../support/manifests.ts';
import { INGRESS, useMesh } from '../support/mesh.ts';
import { request, tally } from '../support/requests.ts';

const issue = (CN: string, issuer: KeyPair | undefined, use: 'client' | 'signing') =>
  createCertificate(
    { subject: { CN }, names: [{ type: 'dns', value: `${CN}.test` }], uses: [use], lifetimeSeconds: 3600 },
    issuer,
  );
const [pair, stranger, root] = await Promise.all([
  selfSignedCertificate(['any.test']),
  selfSignedCertificate(['stranger']),
  issue('root', undefined, 'signing'),
]);
const [alice, bob, middle] = await Promise.all([
  issue('alice', root, 'client'),
  issue('bob', root, 'client'),
  issue('middle', root, 'signing'),
]);
const deep = await issue('deep', middle, 'client');
const as = ({ certificate, key }: KeyPair) => ({ tls: { cert: certificate, key } });

const HASH = createHash('sha1').update('opensesame').digest('base64');
const APR1 = '$apr1$saltsalt$0123456789abcdefghijkl';
const login = (text: string) => ({ headers: { authorization: `Basic ${btoa(text)}` } });
const basic = (name: string, more = {}) => ({ 'auth-type': 'basic', 'auth-secret': name, ...more });
const tls = (name: string) => ({ tls: [{ hosts: [`${name}.test`], secretName: 'pair' }] });
const mutual = (name: string, more = {}) => nginx(name, { 'auth-tls-secret': 'default/ca', ...more }, tls(name));
const AUTH = 'http://auth.default.svc.cluster.local';
/** A guarded `/admin` beside an open `/`, to the same backend. */
const guarded = (name: string, annotations: Record<string, string | number>) => [
  nginx(`${name}-open`, {}, { rules: [rule(`${name}.test`, prefix('/'))] }),
  nginx(name, annotations as Record<string, string>, { rules: [rule(`${name}.test`, prefix('/admin'))] }),
];

const REFUSED = {
  apr1: basic('apr1'),
  digest: { 'auth-type': 'digest', 'auth-secret': 'users' },
  missing: basic('absent'),
  theirs: basic('elsewhere/users'),
  snippet: { 'configuration-snippet': 'deny all;' },
  firewall: { 'enable-modsecurity': 'true' },
  range: { 'whitelist-source-range': '127.0.0.1, $OFFICE' },
  misspelt: { 'whitelist-source-ranges': '10.0.0.0/8' },
  variable: { 'auth-url': `${AUTH}/$cookie_name` },
};
let auth: Backend;

const mesh = useMesh(async () => {
  auth = await startBackend(({ headers }, response) => {
    const answers = {
      'x-user': 'alice',
      'x-private': 'no',
      'set-cookie': ['a=1', 'b=2'],
      'www-authenticate': 'Bearer',
    };
    response.writeHead(Number(headers['x-answer'] ?? 401), answers).end();
  });
  const failing = await startBackend((_, response) => response.writeHead(404).end());
  return {
    apps: [
      app('web'),
      app('auth', auth.address),
      app('failing', failing.address),
      loopbackEntry('sso.test', [auth.port]),
      tlsSecret('pair', pair),
      secret('ca', { 'ca.crt': root.certificate }),
      secret('users', { auth: `# staff\r\nalice:{SHA}${HASH}\r\nbob:{PLAIN}plain\r\n` }),
      secret('users', { auth: `alice:{SHA}${HASH}` }, 'elsewhere'),
      secret('map', { carol: `{SHA}${HASH}` }),
      secret('apr1', { auth: `alice:${APR1}` }),
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'extra' }, data: { 'X-Extra': '"); error("$host' } },
    ],
    ingresses: [
      nginx('inside', { 'allowlist-source-range': '10.0.0.0/8, 127.0.0.0/8, ::1' }),
      guarded('outside', { 'whitelist-source-range': '10.0.0.0/8' }),
      nginx('denied', { 'denylist-source-range': '127.0.0.1' }),
      nginx('not-denied', { 'denylist-source-range': '10.0.0.0/8' }),
      nginx('rpm', { 'limit-rpm': '1', 'limit-burst-multiplier': '2' }),
      nginx('rps', { 'limit-rps': '1', 'limit-burst-multiplier': '1' }),
      ['limit-whitelist', 'limit-allowlist'].map((name) => nginx(name, { 'limit-rpm': '1', [name]: '127.0.0.0/25' })),
      nginx('basic', basic('users', { 'auth-realm': 'Staff "only" 100%', 'enable-cors': 'true' })),
      nginx('map', basic('default/map', { 'auth-secret-type': 'auth-map' })),
      nginx('either', basic('users', { satisfy: 'any', 'whitelist-source-range': '127.0.0.1' })),
      nginx('either-far', basic('users', { satisfy: 'any', 'whitelist-source-range': '10.0.0.0/8' })),
      nginx('both', basic('users', { 'whitelist-source-range': '10.0.0.0/8' })),
      nginx('asks', {
        'auth-url': `${AUTH}/check?code=1`,
        'auth-response-headers': 'X-User, X-Role',
        'auth-proxy-set-headers': 'extra',
      }),
      nginx('signin', {
        'auth-url': 'http://sso.test',
        'auth-method': 'POST',
        'auth-signin': 'https://$host/start',
        'auth-signin-redirect-param': 'back',
        'auth-request-redirect': '/after',
      }),
      nginx('address', { 'auth-url': `http://${auth.address}/direct` }),
      nginx('own', { 'auth-url': 'https://$host/oauth2/auth' }),
      nginx('own-proxy', {}, { rules: [rule('own.test', prefix('/oauth2', 'auth'))] }),
      nginx('gone', { 'auth-url': 'http://absent.default.svc.cluster.local' }),
      ['true', 'false'].map((always) =>
        nginx(
          `cookie-${always}`,
          { 'auth-url': AUTH, 'auth-always-set-cookie': always },
          { rules: [rule(`cookie-${always}.test`, prefix('/', 'failing'))] },
        ),
      ),
      mutual('mutual', { 'auth-tls-verify-client': 'on', 'auth-tls-pass-certificate-to-upstream': 'true' }),
      nginx('mutual-neighbour', { 'ssl-redirect': 'false' }, { rules: [rule('mutual.test', prefix('/neighbour'))] }),
      mutual('optional', { 'auth-tls-verify-client': 'optional' }),
      mutual('shallow', { 'auth-tls-verify-depth': '0' }),
      mutual('named', { 'auth-tls-match-cn': 'CN=(alice|carol)', 'auth-tls-error-page': 'https://help.test/cert' }),
      mutual('no-ca', { 'auth-tls-secret': 'elsewhere/ca' }),
      nginx('public', {}, tls('public')),
      Object.entries(REFUSED).map(([name, annotations]) => guarded(name, annotations)),
    ],
  };
});
const { get, reach, redirect } = visitor(mesh);
const answering = (status: number, headers = {}) => ({ headers: { 'x-answer': `${status}`, ...headers } });

test.each([
  ['inside.test', 'web'],
  ['outside.test/', 'web'],
  ['outside.test/admin', 403],
  ['denied.test', 403],
  ['not-denied.test', 'web'],
  ['either.test', 'web'],
  ['either-far.test', 401],
])('%s goes to %s', async (url, wanted) => {
  expect(await reach(url)).toBe(wanted);
});

test('a client cannot claim another address', async () => {
  const headers = { 'x-forwarded-for': '10.0.0.1', 'x-envoy-external-address': '10.0.0.1' };
  expect([await reach('outside.test/admin', { headers }), await reach('either-far.test', { headers })]).toEqual([
    403, 401,
  ]);
});

test.each(['//admin', '/%61dmin', '/admin%2Fx', '/x/../admin', '/x/..%2fadmin', '/%2Fadmin'])(
  '%s does not get past the guard on /admin',
  async (path) => {
    expect([400, 403]).toContain(await reach(`outside.test${path}`));
  },
);

test('rate limits', async () => {
  expect(await tally(6, () => reach('rpm.test'))).toEqual({ web: 3, 503: 3 });
  expect(await Promise.all(Array.from({ length: 30 }, () => reach('rps.test')))).toEqual(
    expect.arrayContaining(['web', 503]),
  );
  for (const name of ['limit-whitelist', 'limit-allowlist'])
    expect(await tally(10, () => reach(`${name}.test`))).toEqual({ web: 10 });
});

test('basic authentication', async () => {
  expect(await get('basic.test')).toMatchObject({
    status: 401,
    headers: { 'www-authenticate': 'Basic realm="Staff \\"only\\" 100%"' },
  });
  const results = [
    await reach('basic.test', login('alice:opensesame')),
    await reach('basic.test', login('bob:plain')),
    await reach('basic.test', login('alice:wrong')),
    await reach('basic.test', login('carol:opensesame')),
    await reach('basic.test', { method: 'OPTIONS' }),
    await reach('map.test', login('carol:opensesame')),
    await reach('either-far.test', login('bob:plain')),
    await reach('both.test', login('bob:plain')),
  ];
  expect(results).toEqual(['web', 'web', 401, 401, 204, 'web', 'web', 403]);
});

test('external authentication asks at the fixed URL, and passes on only the named headers', async () => {
  const forged = { 'x-user': 'root', 'x-role': 'admin', cookie: 'session=1' };
  const { json, headers } = await get('asks.test/a?b=c', { method: 'PUT', body: 'data', ...answering(200, forged) });
  expect(json).toMatchObject({ method: 'PUT', path: '/a?b=c', headers: { 'x-user': 'alice' } });
  expect([json.headers['x-role'], json.headers['x-private']]).toEqual([undefined, undefined]);
  expect(headers['set-cookie']).toEqual(['a=1', 'b=2']);
  expect(auth.requests.at(-1)).toMatchObject({
    method: 'GET',
    url: '/check?code=1',
    headers: {
      host: 'auth.default.svc.cluster.local',
      cookie: 'session=1',
      'x-original-url': 'http://asks.test/a?b=c',
      'x-original-method': 'PUT',
      'x-extra': '"); error("asks.test',
    },
  });
});

test('external authentication refuses as nginx does', async () => {
  expect(await get('asks.test')).toMatchObject({ status: 401, headers: { 'www-authenticate': 'Bearer' } });
  const results = [
    await reach('asks.test', answering(403)),
    await reach('asks.test', answering(302)),
    await reach('gone.test'),
  ];
  expect(results).toEqual([403, 500, 500]);
});

test('auth-signin', async () => {
  expect(await redirect('signin.test/a?b=c')).toBe('302 https://signin.test/start?back=http://signin.test%2Fa%3Fb%3Dc');
  expect(auth.requests.at(-1)).toMatchObject({ method: 'POST', headers: { 'x-auth-request-redirect': '/after' } });
});

test.each([
  ['address.test', '/direct'],
  ['own.test', '/oauth2/auth'],
])('the auth-url of %s', async (host, url) => {
  expect([await reach(host), await reach(host, answering(202))]).toEqual([401, 'web']);
  expect(auth.requests.at(-1)?.url).toBe(url);
});

test('auth-always-set-cookie', async () => {
  const cookiesOf = async (host: string) => (await get(host, answering(200))).headers['set-cookie'];
  expect([await cookiesOf('cookie-true.test'), await cookiesOf('cookie-false.test')]).toEqual([
    ['a=1', 'b=2'],
    undefined,
  ]);
});

test('client certificates', async () => {
  const { headers } = (await get('https://mutual.test', as(alice))).json;
  expect(headers).toMatchObject({
    'ssl-client-verify': 'SUCCESS',
    'ssl-client-subject-dn': 'CN=alice',
    'ssl-client-issuer-dn': 'CN=root',
  });
  expect(decodeURIComponent(headers['ssl-client-cert']).trim()).toBe(alice.certificate.trim());
  expect(await reach('https://mutual.test')).toBe(400);
  await expect(get('https://mutual.test', as(stranger))).rejects.toThrow();
});

test('they hold for the whole host, on any port and under any SNI', async () => {
  const results = [
    await reach('https://mutual.test/neighbour'),
    await reach('http://mutual.test/neighbour'),
    await reach('https://mutual.test', { tls: { servername: 'public.test' } }),
    await reach('https://mutual.test', { tls: { ...as(alice).tls, servername: 'optional.test' } }),
    await reach('https://no-ca.test', as(alice)),
  ];
  expect(results).toEqual([400, 400, 404, 404, 403]);
});

test('an optional certificate cannot be claimed in a header', async () => {
  const { headers } = (
    await get('https://optional.test', {
      headers: { 'ssl-client-verify': 'SUCCESS', 'ssl-client-subject-dn': 'CN=alice' },
    })
  ).json;
  expect([headers['ssl-client-verify'], headers['ssl-client-subject-dn']]).toEqual(['NONE', undefined]);
});

test('the name, the depth and the error page', async () => {
  expect([await reach('https://named.test', as(alice)), await reach('https://named.test', as(bob))]).toEqual([
    'web',
    403,
  ]);
  expect(await redirect('https://named.test')).toBe('302 https://help.test/cert');
  const chain = as({ ...deep, certificate: `${deep.certificate}\n${middle.certificate}` });
  expect([await reach('https://mutual.test', chain), await reach('https://shallow.test', as(alice))]).toEqual([
    'web',
    'web',
  ]);
  await expect(get('https://shallow.test', chain)).rejects.toThrow();
});

test.each(Object.keys(REFUSED))('a guard that cannot be applied refuses its paths alone: %s', async (name) => {
  const results = [await reach(`${name}.test/admin`, login('alice:opensesame')), await reach(`${name}.test/`)];
  expect(results).toEqual([403, 'web']);
  expect(mesh.output).toContain(`Its paths in Ingress/default/${name} refuse traffic`);
});

test('says how to convert hashes, and shows none', async () => {
  expect(mesh.output).toContain('htpasswd -s');
  const config = await request(new URL(mesh.state.server).host, '/api/v1/configs');
  expect(config.body).toContain('glassmesh.ingress.basic_auth');
  const dump = await mesh.admin(INGRESS, '/config_dump');
  for (const text of [mesh.output, config.body, dump.body])
    expect([HASH, APR1].filter((hash) => text.includes(hash))).toEqual([]);
});

test('follows a Secret as it changes', async () => {
  await mesh.apply('late', secret('absent', { auth: `alice:{SHA}${HASH}` }));
  expect([await reach('missing.test/admin'), await reach('missing.test/admin', login('alice:opensesame'))]).toEqual([
    401,
    'web',
  ]);
});
