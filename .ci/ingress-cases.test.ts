// Other projects' Ingresses, served by `up` on real Envoy, do what their authors meant.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createCertificate, type KeyPair } from '../src/identity/certificate.ts';
import { selfSignedCertificate } from '../src/identity/self-signed.ts';
import { startBackend } from '../test/support/backend.ts';
import { glassmesh } from '../test/support/cli.ts';
import { secret, tlsSecret, visitor } from '../test/support/ingress.ts';
import { startMesh } from '../test/support/mesh.ts';
import { requireOwnNetwork } from '../test/support/own-network.ts';
import { tally } from '../test/support/requests.ts';

requireOwnNetwork();
const CASES = '../shared/conformance';

const pathsOf = (name: string) =>
  readdirSync(join(CASES, name)).flatMap((file) => (file.endsWith('.yaml') ? join(CASES, name, file) : []));
const textOf = (name: string) =>
  pathsOf(name)
    .map((path) => readFileSync(path, 'utf8'))
    .join('\n---\n');

async function serve(text: string, more = {}) {
  const mesh = await startMesh({ case: text, ...more });
  return { mesh, ...visitor(mesh) };
}

async function findings(name: string, ...flags: string[]) {
  const { stdout } = await glassmesh(['analyze', ...pathsOf(name).flatMap((path) => ['-f', path]), ...flags]);
  return stdout;
}

test('nginx-canary-rewrite', async () => {
  const { get, reach } = await serve(textOf('real/nginx-canary-rewrite'));
  expect(await tally(20, () => reach('canary.higress.io/weight-0'))).toEqual({ 'infra-backend-v1': 20 });
  expect(await tally(20, () => reach('canary.higress.io/weight-100'))).toEqual({ 'infra-backend-v2': 20 });

  expect((await get('any.test/svc/foo/bar?a=b')).json.path).toBe('/foo/bar?a=b');
  const paths = ['/foo/A01', '/foo/A012', '/foo/A0', '/bar/A01'];
  expect(await Promise.all(paths.map((path) => reach(`any.test${path}`)))).toEqual([
    'infra-backend-v1',
    'infra-backend-v1',
    404,
    'infra-backend-v2',
  ]);

  const origin = { origin: 'http://bar.com' };
  const preflight = { method: 'OPTIONS', headers: { ...origin, 'access-control-request-method': 'POST' } };
  expect((await get('foo1.com/foo', { headers: origin })).headers).not.toHaveProperty('access-control-allow-origin');
  expect((await get('foo2.com/foo', { headers: origin })).headers['access-control-allow-origin']).toBe('*');
  expect((await get('foo3.com/foo', preflight)).headers).toMatchObject({
    'access-control-allow-origin': 'http://bar.com',
    'access-control-allow-methods': 'POST',
    'access-control-allow-headers': 'Host,Origin',
    'access-control-allow-credentials': 'true',
    'access-control-expose-headers': '*',
    'access-control-max-age': '60',
  });
  const stranger = await get('foo3.com/foo', { headers: { origin: 'http://other.com' } });
  expect(stranger.headers).not.toHaveProperty('access-control-allow-origin');
});

test('nginx-class-annotation', async () => {
  const pods = { grafana: 'grafana', prometheus: 'prometheus', dashboard: 'semantic-router-dashboard' };
  const names = Object.keys(pods);
  const pairs = await Promise.all(names.map((name) => selfSignedCertificate([`${name}.example.com`])));
  const secrets = names.map((name, at) => tlsSecret(`${name}-tls`, pairs[at]));
  const { reach, redirect } = await serve(textOf('real/nginx-class-annotation'), { secrets });
  for (const [at, name] of names.entries()) {
    const tls = { ca: pairs[at].certificate, rejectUnauthorized: true };
    expect(await reach(`https://${name}.example.com/a`, { tls })).toBe(pods[name]);
    expect(await redirect(`${name}.example.com/a?b=c`)).toBe(`308 https://${name}.example.com/a?b=c`);
  }
});

test('nginx-client-certs', async () => {
  const issue = (CN: string, use: 'client' | 'signing', issuer?: KeyPair) =>
    createCertificate({ subject: { CN }, names: [], uses: [use], lifetimeSeconds: 3600 }, issuer);
  const root = await issue('root', 'signing');
  const [alice, server] = await Promise.all([issue('alice', 'client', root), selfSignedCertificate(['mydomain.com'])]);
  const asAlice = { tls: { cert: alice.certificate, key: alice.key } };
  const { mesh, get, reach, redirect } = await serve(textOf('real/nginx-client-certs'));
  expect(await reach('https://mydomain.com', asAlice)).toBe(403);

  await mesh.activate('secrets', [
    secret('ca-secret', { 'ca.crt': root.certificate }),
    tlsSecret('tls-secret', server),
  ]);
  const { pod, headers } = (await get('https://mydomain.com', asAlice)).json;
  expect([pod, decodeURIComponent(headers['ssl-client-cert']).trim()]).toEqual([
    'http-svc.default',
    alice.certificate.trim(),
  ]);
  expect(await redirect('https://mydomain.com')).toBe('302 http://www.mysite.com/error-cert.html');
  const stranger = await selfSignedCertificate(['stranger']);
  await expect(
    get('https://mydomain.com', { tls: { cert: stranger.certificate, key: stranger.key } }),
  ).rejects.toThrow();
});

test('nginx-external-auth', async () => {
  // It lets in a user that it knows, or whoever asks for the code 200.
  const auth = await startBackend(({ url, headers }, response) => {
    if (headers.user === 'internal') response.writeHead(200, { UserID: '7', UserRole: 'admin', Other: 'no' }).end();
    else response.writeHead(url.includes('code=200') ? 200 : 401).end();
  });
  onTestFinished(() => auth.close());
  const standIn = `$&  annotations: { glassmesh/address: "${auth.address}" }\n`;
  const { get, reach } = await serve(
    textOf('real/nginx-external-auth').replace(/kind: Pod\nmetadata:\n {2}name: demo-auth-service\n/, standIn),
  );
  const [open, secure] = ['public', 'secure'].map((name) => `${name}-demo-echo-service.kube.local`);
  expect(await reach(secure)).toBe(401);
  expect((await get(open, { headers: { userrole: 'admin' } })).json.headers).not.toHaveProperty('userrole');
  for (const host of [open, secure]) {
    const { headers } = (await get(host, { headers: { user: 'internal' } })).json;
    expect([headers.userid, headers.userrole, headers.other]).toEqual(['7', 'admin', undefined]);
  }
});

test('nginx-sticky-cookie', async () => {
  const { get, reach } = await serve(textOf('real/nginx-sticky-cookie'));
  for (const [site, name, attributes] of [
    ['none', 'SSNONE', ['Secure', 'SameSite=None']],
    ['strict', 'STRICTCOOKIENAME', ['SameSite=Strict']],
  ]) {
    const host = `stickyingress-samesite-${site}.example.com`;
    const first = await get(host);
    const [cookie, ...rest] = first.headers['set-cookie'][0].split('; ');
    expect(cookie).toMatch(new RegExp(`^${name}=`));
    expect(rest).toEqual(expect.arrayContaining(['Max-Age=172800', 'HttpOnly', ...attributes]));
    expect(await tally(20, () => reach(host, { headers: { cookie } }))).toEqual({ [first.json.pod.split('.')[0]]: 20 });
    expect(Object.keys(await tally(40, () => reach(host))).sort()).toEqual(['http-svc-v1', 'http-svc-v2']);
  }
});

test('alb-2048', async () => {
  const { reach } = await serve(textOf('real/alb-2048'));
  for (const url of ['any.test', 'other.test/style/main.css']) expect(await reach(url)).toMatch(/^deployment-2048/);
});

test('alb-group refuses traffic until its ranges are filled in', async () => {
  const text = textOf('real/alb-group');
  const { mesh, reach } = await serve(text);
  const results = () => Promise.all(['/', '/catalog/1', '/catalogue'].map((path) => reach(`any.test${path}`)));
  expect(await results()).toEqual([403, 403, 403]);
  expect(await findings('real/alb-group')).toMatch(/ingress-refuses[^\n]*\$INBOUND_CIDRS/);

  await mesh.activate('case', text.replaceAll('$INBOUND_CIDRS', '127.0.0.0/8'));
  await expect.poll(results).toEqual(['ui', 'catalog', 'ui']);
  await mesh.activate('case', text.replaceAll('$INBOUND_CIDRS', '192.0.2.0/24'));
  expect(await results()).toEqual([403, 403, 403]);
});

test('reports/pathtype gets its diagnosis', async () => {
  for (const target of ['glassmesh', 'istio'])
    expect(await findings('reports/pathtype', '--target', target)).toMatch(/ingress-path-too-narrow[\s\S]*Prefix/);
});

test('reports/nginx-rewrite is served as meant, and gets its diagnosis for istiod', async () => {
  const { get } = await serve(textOf('reports/nginx-rewrite'));
  expect((await get('shop.example.com/store/cart')).json.path).toBe('/cart');
  const found = await findings('reports/nginx-rewrite', '--target', 'istio');
  for (const part of ['ingress-regex-literal', 'use-regex', 'rewrite-target', 'migrate']) expect(found).toContain(part);
});
