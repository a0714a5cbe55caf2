import type { RequestListener } from 'node:http';
import { isIP } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { startBackend } from '../../test/support/backend.ts';
import { tokenIssuer } from '../../test/support/tokens.ts';
import { selfSignedCertificate } from '../identity/self-signed.ts';
import { connectTo, guardedDial } from './dial.ts';
import { fetchKeySet, MOST_BYTES } from './fetch-key-set.ts';

const { jwks } = tokenIssuer();
const NAMES = { 'login.test': ['127.0.0.1'], 'rebound.test': ['127.0.0.1', '169.254.7.7'], 'six.test': ['fe80::7'] };

/** Names resolve from a table, and every connection goes to the test's own server, so nothing else can be dialled. */
async function issuerWith(handler: string | RequestListener, tls?: object) {
  const backend = await startBackend(handler, tls);
  onTestFinished(backend.close);
  const dialled: string[] = [];
  const dial = guardedDial(
    async (host) => (NAMES[host] ?? [host]).map((address) => ({ address, family: isIP(address) })),
    ({ host }) => {
      dialled.push(host);
      return connectTo({ host: '127.0.0.1', port: backend.port }, [{ address: '127.0.0.1', family: 4 }]);
    },
  );
  const fetch = (url = 'http://login.test/keys', { isDiscovery = false, timeoutMs = 20_000 } = {}) =>
    fetchKeySet({ url, isDiscovery }, timeoutMs, dial);
  return { fetch, dialled, requests: backend.requests };
}

const redirectTo =
  (location: string): RequestListener =>
  (request, response) =>
    request.url === '/moved' ? response.end(jwks) : response.writeHead(302, { location }).end();

test('keeps the keys that Envoy can use', async () => {
  const mixed = {
    keys: [{ kty: 'RSA', alg: 'RSA-OAEP', n: 'AQAB', e: 'AQAB' }, ...JSON.parse(jwks).keys, { kty: 'EC' }],
  };
  const { fetch, requests } = await issuerWith(JSON.stringify(mixed));
  expect(await fetch()).toBe(jwks);
  expect(requests[0].headers.host).toBe('login.test');
});

test('follows a redirect, and OpenID discovery', async () => {
  expect(await (await issuerWith(redirectTo('/moved'))).fetch()).toBe(jwks);
  const { fetch } = await issuerWith(({ url }, response) =>
    response.end(url === '/found' ? jwks : '{"jwks_uri": "http://login.test/found"}'),
  );
  expect(await fetch('http://login.test/.well-known/openid-configuration', { isDiscovery: true })).toBe(jwks);
});

const LINK_LOCAL = ['169.254.7.7', '0xa9fe0707', '[::ffff:169.254.7.7]', '[fe80::7]', 'rebound.test', 'six.test'];

test.each(LINK_LOCAL)('does not dial %s, whoever names it', async (host) => {
  const url = `http://${host}/keys`;
  const redirecting = await issuerWith(redirectTo(url));
  const discovering = await issuerWith(JSON.stringify({ jwks_uri: url }));
  await expect(redirecting.fetch(url)).rejects.toThrow('link-local');
  await expect(redirecting.fetch()).rejects.toThrow('link-local');
  await expect(discovering.fetch(undefined, { isDiscovery: true })).rejects.toThrow('link-local');
  expect([...redirecting.dialled, ...discovering.dialled]).toEqual(['login.test', 'login.test']);
});

test.each<[string, string | RequestListener]>([
  ['status 404', (_request, response) => response.writeHead(404).end(jwks)],
  ['not a key set', '<html>private</html>'],
  ['not a key set', '{"keys": []}'],
  ['longer than', jwks.padEnd(MOST_BYTES + 1)],
  ['redirects more than', redirectTo('/again')],
  ['not http or https', redirectTo('file:///keys')],
])('fails with "%s", and quotes no answer', async (words, handler) => {
  const { message } = await (await issuerWith(handler)).fetch().catch((error) => error);
  expect(message).toContain(words);
  expect(message).not.toContain('private');
});

test('gives up on an answer that never ends', async () => {
  const { fetch } = await issuerWith((_request, response) => response.write('{'));
  await expect(fetch(undefined, { timeoutMs: 50 })).rejects.toThrow('no answer in 0.05 s');
});

test('refuses a certificate that it does not trust', async () => {
  const { certificate: cert, key } = await selfSignedCertificate(['login.test']);
  await expect((await issuerWith(jwks, { cert, key })).fetch('https://login.test/keys')).rejects.toThrow(/self-signed/);
});
