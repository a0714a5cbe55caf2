import { createPrivateKey, X509Certificate } from 'node:crypto';
import { expect, test } from 'vitest';
import { Authority, createRoots } from './authority.ts';
import { provesIdentity } from './credential.ts';
import { selfSignedCertificate } from './self-signed.ts';

const roots = await createRoots();
const authority = new Authority(roots);
const isSignedBy = (certificate: string, root: string) => {
  const [leaf, issuer] = [new X509Certificate(certificate), new X509Certificate(root)];
  return leaf.checkIssued(issuer) && leaf.verify(issuer.publicKey);
};

test("a workload's certificate has its SPIFFE id and its labels, for a day", async () => {
  const spiffeId = 'spiffe://cluster.local/ns/shop/sa/web';
  const { certificate, key } = await authority.workloadCertificate({ spiffeId, unit: 'web-v1:shop:web:v1' });
  const parsed = new X509Certificate(certificate);
  expect(parsed).toMatchObject({ subjectAltName: `URI:${spiffeId}`, subject: 'OU=web-v1:shop:web:v1', ca: false });
  expect((Date.parse(parsed.validTo) - Date.now()) / 3_600_000).toBeCloseTo(24, 1);
  expect(parsed.checkPrivateKey(createPrivateKey(key))).toBe(true);
  expect([roots.mesh, roots.control].map((root) => isSignedBy(certificate, root.certificate))).toEqual([true, false]);
});

test('a credential proves one identity, and is not of the mesh', async () => {
  const identity = {
    role: 'sidecar',
    namespace: 'shop',
    name: 'web',
    serviceAccount: 'web',
    ips: ['fd00::1'],
  } as never;
  const { certificate } = await authority.proxyCredential(identity);
  const names = new X509Certificate(certificate).subjectAltName;
  expect(provesIdentity(names, identity)).toBe(true);
  const others = [
    { role: 'gateway' },
    { namespace: 'bank' },
    { name: 'api' },
    { serviceAccount: 'root' },
    { ips: ['fd00::1', '10.0.0.1'] },
    { name: 'web/web', serviceAccount: 'fd00::1', ips: [] },
  ];
  for (const other of others) expect(provesIdentity(names, { ...identity, ...other })).toBe(false);
  expect([roots.mesh, roots.control].map((root) => isSignedBy(certificate, root.certificate))).toEqual([false, true]);
});

test('a self-signed certificate is good for its hosts, and is its own CA', async () => {
  const { certificate } = await selfSignedCertificate(['*.shop.test', '127.0.0.1']);
  const parsed = new X509Certificate(certificate);
  expect([parsed.checkHost('a.shop.test'), parsed.checkIP('127.0.0.1'), parsed.checkHost('bank.test')]).toEqual([
    '*.shop.test',
    '127.0.0.1',
    undefined,
  ]);
  expect(isSignedBy(certificate, certificate)).toBe(true);
});
