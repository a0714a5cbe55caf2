import { createServer } from 'node:http2';
import { buffer } from 'node:stream/consumers';
import { connect as connectTls } from 'node:tls';
import { afterAll, describe, expect, test } from 'vitest';
import { createCertificate } from '../../src/identity/certificate.ts';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import { listenOnLoopback } from '../../src/local/sockets.ts';
import { startBackend } from '../support/backend.ts';
import { glassmesh } from '../support/cli.ts';
import { deployment, edgeRoutes, gateway, istio, loopbackEntry, service } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import {
  ADMIN_SPELLINGS,
  HOST_SPELLINGS,
  operation,
  peers,
  policy,
  selecting,
  source,
  tokenCheck,
} from '../support/policies.ts';
import { exchange, requestHttp2 } from '../support/requests.ts';
import { meshConfig } from '../support/small-mesh.ts';
import { tokenIssuer } from '../support/tokens.ts';
import { tracer } from '../support/trace.ts';

const [login, fetched, rogue] = [tokenIssuer(), tokenIssuer('https://fetched.example'), tokenIssuer()];
const servers: { close(): void }[] = [];
afterAll(() => {
  for (const server of servers) server.close();
});

/** Allows a check whose request mentions `open-sesame`. A CheckResponse's field 1 is a status, whose field 1 is a code. */
async function startGrpcAuthorizer() {
  const server = createServer().on('stream', async (stream) => {
    const code = (await buffer(stream)).includes('open-sesame') ? 0 : 7;
    stream.respond({ ':status': 200, 'content-type': 'application/grpc' }, { waitForTrailers: true });
    stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': '0' }));
    stream.end(Buffer.from([0, 0, 0, 0, 4, 0x0a, 2, 0x08, code]));
  });
  return listenOnLoopback(server);
}

const tlsServer = (host: string, credentialName: string) => ({
  port: { number: 443, name: host, protocol: 'HTTPS' },
  hosts: [`${host}.example`],
  tls: { mode: 'SIMPLE', credentialName },
});

async function tlsSecret(namespace: string, host: string) {
  const { certificate: cert, key } = await selfSignedCertificate([`${host}.example`]);
  const metadata = { name: host, namespace };
  return { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { 'tls.crt': cert, 'tls.key': key } };
}

const ADMIN = operation({ paths: ['/admin/users'] });
const ingress = { selector: { matchLabels: { istio: 'ingressgateway' } } };
const outOfMesh = { labels: { 'sidecar.istio.io/inject': 'false' } };

let base: object[];
const mesh = useMesh(async () => {
  const http = await startBackend(({ headers }, response) => {
    const isKnown = headers['x-key'] === 'open-sesame';
    response.writeHead(isKnown ? 200 : 401, { 'x-user': 'ann' }).end(isKnown ? '' : 'who are you?');
  });
  const grpc = await startGrpcAuthorizer();
  const keys = await startBackend(fetched.jwks);
  servers.push(http, grpc, keys);
  const extensionProviders = [
    {
      name: 'http',
      envoyExtAuthzHttp: {
        service: 'http.authz.test',
        port: 80,
        includeRequestHeadersInCheck: ['x-key'],
        headersToUpstreamOnAllow: ['x-user'],
      },
    },
    { name: 'grpc', envoyExtAuthzGrpc: { service: 'grpc.authz.test', port: 81 } },
  ];
  base = [
    meshConfig({ extensionProviders }),
    ...['client', 'web', 'api'].flatMap((app) => [service(app, { http: 80, tcp: 7000 }), deployment(app)]),
    deployment('legacy', outOfMesh),
    service('keys'),
    deployment('keys', { ...outOfMesh, annotations: { 'glassmesh/address': keys.address } }),
    loopbackEntry('http.authz.test', [http.port]),
    loopbackEntry('grpc.authz.test', [grpc.port], { number: 81, name: 'grpc', protocol: 'GRPC' }),
    gateway([
      { port: { number: 80, name: 'http', protocol: 'HTTP' }, hosts: ['*'] },
      tlsServer('own', 'own'),
      tlsServer('foreign', 'default/foreign'),
    ]),
    edgeRoutes({ route: [{ destination: { host: 'web', port: { number: 80 } } }] }),
    await tlsSecret('istio-system', 'own'),
    await tlsSecret('default', 'foreign'),
    tokenCheck(
      'api',
      {
        issuer: login.issuer,
        jwks: login.jwks,
        audiences: ['api'],
        outputClaimToHeaders: [{ header: 'x-sub', claim: 'sub' }],
      },
      { issuer: fetched.issuer, jwksUri: 'http://keys.default.svc.cluster.local/jwks' },
    ),
  ];
  return { base };
});

/** Connections that are open may get one more answer from the old listener, so requests come from a pod without a proxy. */
async function statusOf(path: string, headers = {}, method = 'GET', host = 'web') {
  const socket = await mesh.connect('legacy', `${host}:80`);
  const lines = Object.entries({ host, ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
  return Number((await exchange(socket, `${method} ${path} HTTP/1.1\r\n${lines.join('')}\r\n`)).split(' ')[1]);
}

const call = (pod: string, url: string, headers = {}) =>
  mesh.request(pod, url, { headers }).then(
    ({ status }) => status,
    () => 'refused',
  );
const soon = (attempt: () => unknown) => expect.poll(attempt, { timeout: 20_000 });
const echoes = async (pod: string) =>
  (await exchange(await mesh.connect(pod, 'web:7000'), 'hello').catch(() => '')) !== '';

/** The items that do not get one of these statuses. */
async function exceptions(items: string[], attempt: (item: string) => Promise<number>, ...statuses: number[]) {
  const found = [];
  for (const item of items) {
    const status = await attempt(item);
    if (!statuses.includes(status)) found.push(`${item}: ${status}`);
  }
  return found;
}

describe('STRICT', () => {
  test('refuses plaintext', async () => {
    expect(await call('legacy', 'http://web/')).toBe(200);
    await mesh.apply('policy', peers('web', 'STRICT'));
    await soon(() => call('legacy', 'http://web/')).not.toBe(200);
    expect(await echoes('legacy')).toBe(false);
    await soon(() => call('client', 'http://web/')).toBe(200);
  });

  test("refuses a foreign CA's certificate for an identity of the mesh", async () => {
    const { certificate: cert, key } = await createCertificate(
      {
        subject: { O: 'cluster.local' },
        names: [{ type: 'url', value: 'spiffe://cluster.local/ns/default/sa/client' }],
        uses: ['client', 'server'],
        lifetimeSeconds: 600,
      },
      await selfSignedCertificate(['foreign']),
    );
    const socket = await mesh.connect('legacy', 'web:80');
    const secured = connectTls({ socket, cert, key, rejectUnauthorized: false, ALPNProtocols: ['istio-http/1.1'] });
    await expect(exchange(secured, 'GET / HTTP/1.1\r\nhost: web\r\n\r\n')).rejects.toThrow(/unknown ca/i);
  });
});

describe('a policy', () => {
  test('allows only the identities that it names, over HTTP and TCP', async () => {
    await mesh.apply(
      'policy',
      policy('web', 'ALLOW', [source({ principals: ['cluster.local/ns/default/sa/client'] })]),
    );
    await soon(() => call('api', 'http://web/')).toBe(403);
    await soon(() => call('client', 'http://web/')).toBe(200);
    expect(await statusOf('/')).toBe(403);
    expect([await echoes('client'), await echoes('api'), await echoes('legacy')]).toEqual([true, false, false]);
  });

  test('denies by the address of the caller', async () => {
    const ip = (await mesh.admin('client', '/server_info')).json.node.id.split('~')[1];
    await mesh.apply('policy', policy('web', 'DENY', [source({ ipBlocks: [ip] })]));
    await soon(() => call('client', 'http://web/')).toBe(403);
    await soon(() => call('api', 'http://web/')).toBe(200);
    expect([await echoes('client'), await echoes('api')]).toEqual([false, true]);
  });

  test('enforces nothing in a dry run, and counts what it would deny', async () => {
    await mesh.apply('policy', policy('web', 'DENY', [{}], {}, { annotations: { 'istio.io/dry-run': 'true' } }));
    expect(await statusOf('/')).toBe(200);
    const stats = await mesh.admin('web', '/stats?filter=dry_run_deny.*shadow_denied');
    expect(stats.body).toMatch(/: [1-9]/);
  });
});

describe('no spelling gets past', () => {
  test.each([
    ['DENY', { paths: ['/admin/users'] }],
    ['DENY', { paths: ['/admin/*'] }],
    ['DENY', { paths: ['*/users'] }],
    ['DENY', { paths: ['/admin/{*}'] }],
    ['ALLOW', { notPaths: ['/admin/{**}'] }],
  ])('%s %j', async (action, fields) => {
    await mesh.apply('policy', policy('web', action, [operation(fields)]));
    expect(await exceptions(ADMIN_SPELLINGS, statusOf, 403)).toEqual([]);
    const others = ['/', '/administrator/x', '/x/admin', '/a%2Fb', '//x;y=z', '/100%25', '/a..b', '/x?/admin/users'];
    expect(await exceptions(others, statusOf, 200)).toEqual([]);
  });

  test('a condition on the header :path', async () => {
    await mesh.apply(
      'policy',
      policy('web', 'DENY', [{ when: [{ key: 'request.headers[:path]', values: ['/admin/users'] }] }]),
    );
    expect(await exceptions(ADMIN_SPELLINGS, statusOf, 403)).toEqual([]);
  });

  test.each([
    ['ALLOW', 'paths'],
    ['DENY', 'notPaths'],
  ])('%s %s, which is never widened', async (action, name) => {
    await mesh.apply(
      'policy',
      policy('web', action, [operation({ [name]: ['/public/*', '*.css', '/users/{*}/name'] })]),
    );
    const outside = [
      ...['/PUBLIC/a', '//public/a', '/public%2Fa', '/public/../admin', '/public/..%2fadmin', '/public/..;/admin'],
      ...['/public/%252e%252e/admin', '/public/a%5c..%5c..%5cadmin', '/admin;.css', '/admin%3f.css', '/admin#.css'],
      ...['/users/a%2Fb/name', '/users/..;/name'],
    ];
    expect(await exceptions(outside, statusOf, 403)).toEqual([]);
    expect(await exceptions(['/public/A%2Fb;c//d', '/a.css', '/users/a/name'], statusOf, 200)).toEqual([]);
  });

  test('and the application gets the path as it was sent', async () => {
    expect((await mesh.request('legacy', 'http://web/public/A%2Fb;c//d')).json.path).toBe('/public/A%2Fb;c//d');
  });

  test.each([
    ['DENY', { hosts: ['admin.example.com'] }],
    ['ALLOW', { notHosts: ['*.example.com'] }],
  ])('%s %j', async (action, fields) => {
    await mesh.apply('policy', policy('web', action, [operation(fields)]));
    expect(await exceptions(HOST_SPELLINGS, (host) => statusOf('/', { host }), 403)).toEqual([]);
    expect(await statusOf('/', { host: 'admin.example.community' })).toBe(200);
  });

  test('an ALLOW of a host suffix', async () => {
    await mesh.apply('policy', policy('web', 'ALLOW', [operation({ hosts: ['*.shop.example'] })]));
    const hosts = ['admin.example:.shop.example', 'a.shop.example.', 'a.shop.example:80'];
    expect(await exceptions(hosts, (host) => statusOf('/', { host }), 400, 403)).toEqual([]);
    expect(await statusOf('/', { host: 'A.shop.example' })).toBe(200);
  });

  test('a method', async () => {
    await mesh.apply('policy', policy('web', 'DENY', [operation({ methods: ['DELETE'] })]));
    const overHttp2 = async (method: string) =>
      (await requestHttp2(await mesh.connect('legacy', 'web:80'), 'http://web/', { ':method': method })).status;
    expect(await exceptions(['DELETE', 'delete', 'Delete'], overHttp2, 403)).toEqual([]);
    expect(await exceptions(['DELETE', 'delete'], (method) => statusOf('/', {}, method), 400, 403)).toEqual([]);
    expect(await overHttp2('GET')).toBe(200);
  });

  test('a gateway', async () => {
    const rules = [ADMIN, operation({ hosts: ['admin.example.com'] })];
    await mesh.apply('policy', policy('edge', 'DENY', rules, ingress, { namespace: 'istio-system' }));
    const through = async (path: string, headers = {}) => (await mesh.ingress(path, { headers })).status;
    expect(await exceptions(ADMIN_SPELLINGS, through, 403)).toEqual([]);
    expect(await exceptions(HOST_SPELLINGS, (host) => through('/', { host }), 403)).toEqual([]);
    await soon(() => through('/shop')).toBe(200);
  });
});

describe('external authorization', () => {
  const custom = (name: string) => policy('web', 'CUSTOM', [ADMIN], { provider: { name } });
  const key = { 'x-key': 'open-sesame' };

  test.each([
    ['http', 401],
    ['grpc', 403],
  ])('over %s decides every spelling of what its rules match', async (provider, refusal) => {
    await mesh.apply('policy', custom(provider));
    expect(await exceptions(ADMIN_SPELLINGS, statusOf, refusal)).toEqual([]);
    expect([await statusOf('/admin/users', key), await statusOf('/shop')]).toEqual([200, 200]);
  });

  test('hands on the headers that the service adds', async () => {
    await mesh.apply('policy', custom('http'));
    const headers = { ...key, 'x-user': 'root' };
    await soon(
      async () => (await mesh.request('client', 'http://web/admin/users', { headers })).json?.headers['x-user'],
    ).toBe('ann');
  });

  test('denies what it matches if its provider does not exist', async () => {
    await mesh.apply('policy', custom('missing'));
    expect([await statusOf('/admin/users', key), await statusOf('/shop')]).toEqual([403, 200]);
  });
});

describe('a token', () => {
  const atApi = (headers = {}, path = '/') => statusOf(path, headers, 'GET', 'api');

  test('need not be sent, but must be good', async () => {
    const good = { aud: 'api' };
    expect([await atApi(), await atApi(login.bearer(good)), await atApi(fetched.bearer())]).toEqual([200, 200, 200]);
    const bad = [rogue.bearer(good), login.bearer({ ...good, exp: 1 }), login.bearer({ ...good, iss: 'other' })];
    for (const headers of bad) expect(await atApi(headers)).toBe(401);
    expect(await atApi(login.bearer({ aud: 'other' }))).toBe(403);
  });

  test('says who calls, and a caller cannot', async () => {
    const subjectWith = async (headers: object) =>
      (await mesh.request('client', 'http://api/', { headers: { 'x-sub': 'root', ...headers } })).json.headers['x-sub'];
    expect([await subjectWith(login.bearer({ aud: 'api' })), await subjectWith({})]).toEqual(['ann', undefined]);
  });

  test('is required by a policy, with its claims', async () => {
    const admins = {
      ...source({ requestPrincipals: [`${login.issuer}/*`] }),
      when: [{ key: 'request.auth.claims[groups]', values: ['admin'] }],
    };
    await mesh.apply('policy', policy('api', 'ALLOW', [admins]));
    const withGroups = (...groups: string[]) => atApi(login.bearer({ aud: 'api', groups }));
    expect([await atApi(), await withGroups('dev'), await withGroups('dev', 'admin')]).toEqual([403, 403, 200]);
  });

  test('has keys that diff takes from the running mesh', async () => {
    const { stdout } = await glassmesh(['diff', '--server', mesh.state.server, '-f', mesh.manifests, '-o', 'json']);
    expect(JSON.parse(stdout).groups).toEqual([]);
  });

  test('is refused until its keys can be fetched', async () => {
    let isUp = false;
    const keys = await startBackend((_request, response) => response.writeHead(isUp ? 200 : 503).end(rogue.jwks));
    servers.push(keys);
    await mesh.expectOutput(/cannot fetch keys from .* status 503/, () =>
      mesh.apply('policy', tokenCheck('web', { issuer: rogue.issuer, jwksUri: `http://${keys.address}/` })),
    );
    expect(await statusOf('/', rogue.bearer())).toBe(401);
    isUp = true;
    await soon(() => statusOf('/', rogue.bearer())).toBe(200);
  });
});

test('a trace ends as Envoy does, whatever the caller, the spelling and the token', async () => {
  const policies = [
    policy('api', 'DENY', [
      operation({ paths: ['/admin/*'], notMethods: ['GET'] }),
      { when: [{ key: 'request.headers[x-bot]', values: ['*'] }] },
      { when: [{ key: 'request.headers[x-role]', values: ['guest'] }] },
    ]),
    policy('api', 'ALLOW', [
      { ...source({ serviceAccounts: ['client'] }), ...operation({ paths: ['/public/*', '/admin/{*}'] }) },
      { ...source({ remoteIpBlocks: ['10.9.0.0/16'] }), ...operation({ methods: ['POST'] }) },
      { when: [{ key: 'request.auth.claims[scope]', values: ['write'] }] },
    ]),
  ];
  await mesh.apply('policy', policies);
  const predict = tracer([base, policies]);
  const aud = 'api';
  const headerSets = [
    { 'x-role': ['owner', 'guest'] },
    ...[{}, { 'x-bot': '1' }, { 'x-forwarded-for': '10.9.1.1' }, { authorization: 'Bearer x' }, rogue.bearer({ aud })],
    ...[{ aud, scope: 'read write' }, { aud }, { aud: 'other' }, { aud, exp: 1 }, { iss: 'other' }].map(login.bearer),
  ];
  const paths = [
    '/',
    '/public/a',
    '/public/..%2fadmin/users',
    '/admin/users',
    '//ADMIN/users',
    `/?access_token=${rogue.token({ aud })}`,
  ];
  const seen = new Set();
  for (const from of ['client', 'web']) {
    await soon(() => call(from, 'http://api/public/a', { 'x-bot': '1' })).toBe(403);
    for (const options of headerSets.flatMap((headers) => ['GET', 'POST'].map((method) => ({ method, headers })))) {
      for (const url of paths.map((path) => `http://api${path}`)) {
        const { status } = await mesh.request(from, url, options);
        expect.soft(predict(from, url, options).status ?? 200, JSON.stringify([from, url, options])).toBe(status);
        seen.add(status);
      }
    }
  }
  expect([...seen].sort()).toEqual([200, 401, 403]);
});

describe('an invalid policy', () => {
  const misspelt = (app: string) => policy(app, 'DENY', [operation({ path: ['/admin/users'] })]);

  test('leaves its last version in force', async () => {
    await mesh.apply('policy', policy('web', 'DENY', [ADMIN]));
    await mesh.expectOutput(/unknown-field/, () => mesh.write('policy', misspelt('web')));
    expect([await statusOf('/admin/users'), await statusOf('/shop')]).toEqual([403, 200]);
  });

  test.each([
    ['typo', misspelt('typo')],
    ['keyless', tokenCheck('keyless', { issuer: 'a', jwks: '{"keys": []}' })],
    ['mode', istio('PeerAuthentication', 'mode', { ...selecting('mode'), mtls: { mode: 'strict' } })],
  ])('closes a new workload: %s', async (app, invalid) => {
    await mesh.expectOutput(/traffic-refused/, () => mesh.apply('policy', [invalid, service(app), deployment(app)]));
    await mesh.until('its proxy serves', () => mesh.state.workloads[`${app}.default`]);
    expect(await call('client', `http://${app}/`)).toBe(503);
    expect((await mesh.admin(app, '/stats?filter=withheld.*rbac.denied')).body).toMatch(/: [1-9]/);
  });
});

test('a gateway gets only Secrets of its own namespace', async () => {
  const secured = (servername: string) =>
    mesh.ingress('/', { headers: { host: servername }, tls: { servername, rejectUnauthorized: false } });
  expect((await secured('own.example')).status).toBe(200);
  await expect(secured('foreign.example')).rejects.toThrow();
  const { configs } = (
    await mesh.admin('istio-ingressgateway.istio-system', '/config_dump?resource=dynamic_active_secrets')
  ).json;
  expect(configs.map(({ name }) => name).filter((name) => name.startsWith('kubernetes'))).toEqual(['kubernetes://own']);
});
