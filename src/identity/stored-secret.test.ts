import { expect, test } from 'vitest';
import { Database } from '../base/database.ts';
import { objects } from '../mesh/objects.ts';
import { selfSignedCertificate } from './self-signed.ts';
import { storedSecret } from './stored-secret.ts';

const pairs = await Promise.all(['a', 'b', 'c'].map((host) => selfSignedCertificate([host])));
const [[C, K], [c, k], [A]] = pairs.map(({ certificate, key }) => [btoa(certificate), btoa(key)]);
const TLS = { 'tls.crt': C, 'tls.key': K, 'tls.ocsp-staple': 'S', 'ca.crt': A, 'ca.crl': 'R' };
const GENERIC = { cert: c, key: k, cacert: c, crl: 'r' };
const bytes = (inlineBytes: string) => ({ inlineBytes });

function answer(secrets: Record<string, object>, name: string, role = 'gateway', namespace = 'shop') {
  const db = new Database();
  for (const [name, data] of Object.entries(secrets)) {
    objects('Secret').set(db, `Secret/shop/${name}`, {
      kind: 'Secret',
      metadata: { name, namespace: 'shop' },
      data,
    } as never);
  }
  return storedSecret(db, { namespace, role } as never, name);
}

test('reads the keys of a TLS Secret', () => {
  const tlsCertificate = { certificateChain: bytes(C), privateKey: bytes(K), ocspStaple: bytes('S') };
  for (const name of ['kubernetes://web', 'kubernetes://shop/web'])
    expect(answer({ web: TLS }, name)).toEqual({ secret: { name, tlsCertificate } });
});

test("a generic Secret's keys win", () => {
  const web = { ...TLS, ...GENERIC };
  expect(answer({ web }, 'kubernetes://web').secret.tlsCertificate).toEqual({
    certificateChain: bytes(c),
    privateKey: bytes(k),
  });
  expect(answer({ web }, 'kubernetes://web-cacert').secret.validationContext).toEqual({
    trustedCa: bytes(c),
    crl: bytes('r'),
  });
});

test('a CA comes from a Secret of its own if there is one, and never with a key', () => {
  const name = 'kubernetes://web-cacert';
  expect(answer({ web: TLS }, name, 'sidecar')).toEqual({
    secret: { name, validationContext: { trustedCa: bytes(A), crl: bytes('R') } },
  });
  expect(answer({ web: TLS, 'web-cacert': { cacert: c } }, name).secret.validationContext).toEqual({
    trustedCa: bytes(c),
  });
});

test.each([
  ['kubernetes://web', 'sidecar', 'shop', 'secret-refused'],
  ['kubernetes://shop/web', 'gateway', 'bank', 'secret-refused'],
  ['kubernetes://shop/web-cacert', 'gateway', 'bank', 'secret-refused'],
  ['kubernetes-gateway://shop/web', 'gateway', 'shop', 'secret-refused'],
  ['kubernetes://web', 'gateway', 'bank', 'secret-missing'],
])('%s is not for a %s in %s', (name, role, namespace, code) => {
  expect(answer({ web: TLS }, name, role, namespace)).toEqual({ refusal: expect.objectContaining({ code }) });
});

test('an incomplete Secret is described by the names of its keys', () => {
  expect(answer({ web: { 'tls.crt': '', 'tls.key': 'hidden' } }, 'kubernetes://web').refusal.message).toBe(
    'Secret/shop/web cannot be used: it needs "tls.crt" and "tls.key", or "cert" and "key", but has "tls.key"',
  );
});

test.each([
  ['web', { cert: 'AAAA', key: K }, 'its certificate is not in PEM'],
  ['web', { cert: C, key: C }, 'its key is not an unencrypted PEM key'],
  ['web', { cert: C, key: k }, 'its key does not belong to its first certificate'],
  ['web-cacert', { cacert: K }, 'its CA is not a PEM certificate'],
])('what Envoy would reject is not sent (%#)', (name, web, reason) => {
  expect(answer({ web }, `kubernetes://${name}`).refusal).toMatchObject({
    object: 'Secret/shop/web',
    message: expect.stringContaining(reason),
  });
});
