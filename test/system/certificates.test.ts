import { createPrivateKey, X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCertificate, DAY_SECONDS, type KeyPair } from '../../src/identity/certificate.ts';
import { glassmesh, temporaryFolder } from '../support/cli.ts';
import { deployment, istio, service, toYaml } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { steadyTraffic } from '../support/requests.ts';

const ca = (CN: string, issuer?: KeyPair) =>
  createCertificate({ subject: { CN }, names: [], uses: ['signing'], lifetimeSeconds: DAY_SECONDS }, issuer);

const [oldRoot, newRoot] = await Promise.all([ca('Old root'), ca('New root')]);
const [oldSigner, newSigner] = await Promise.all([ca('Old signer', oldRoot), ca('New signer', newRoot)]);

const cacerts = (signer: KeyPair, root: KeyPair, key = signer.key) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'cacerts', namespace: 'istio-system' },
  stringData: {
    'ca-cert.pem': signer.certificate,
    'ca-key.pem': createPrivateKey(key).export({ type: 'sec1', format: 'pem' }),
    'cert-chain.pem': signer.certificate + root.certificate,
    'root-cert.pem': root.certificate,
  },
});

const mesh = useMesh(
  {
    app: [
      deployment('client'),
      deployment('web'),
      service('web', { http: 80, tcp: 7000 }),
      istio('PeerAuthentication', 'strict', { mtls: { mode: 'STRICT' } }),
      // Each request then makes a handshake of its own, and none that fails is tried again.
      istio('DestinationRule', 'web', {
        host: 'web',
        trafficPolicy: { connectionPool: { http: { maxRequestsPerConnection: 1 } } },
      }),
      istio('VirtualService', 'web', {
        hosts: ['web'],
        http: [{ route: [{ destination: { host: 'web' } }], retries: { attempts: 0 } }],
      }),
    ],
    ca: cacerts(oldSigner, oldRoot),
  },
  { args: ['--certificate-lifetime', '8s'] },
);

/** The certificates that a pod's Envoy holds now. */
async function heldBy(pod: string) {
  const { json } = await mesh.admin(pod, '/config_dump?resource=dynamic_active_secrets');
  const named = (name: string) => json.configs.find((each) => each.name === name).secret;
  const parse = (pem: string) => pem.split(/(?=-----BEGIN)/).map((block) => new X509Certificate(block));
  return {
    own: parse(named('default').tls_certificate.certificate_chain.inline_string)[0],
    roots: parse(named('ROOTCA').validation_context.trusted_ca.inline_string).map(({ subject }) => subject),
  };
}

const traffic = () => steadyTraffic(async () => (await mesh.request('client', 'http://web/')).status);

test('certificates of a few seconds rotate under traffic, and an open connection outlives its own', async () => {
  const requests = traffic();
  const held = await mesh.connect('client', 'web:7000');
  const echo = (message: string) =>
    new Promise((resolve) => held.once('data', (data) => resolve(String(data))).write(message));
  expect(await echo('before')).toBe('before');
  const { own: first } = await heldBy('web');
  expect(first.issuer).toBe('CN=Old signer');

  await mesh.until('the first certificate has expired', () => Date.now() > Date.parse(first.validTo) + 1000);
  expect((await heldBy('web')).own.serialNumber).not.toBe(first.serialNumber);
  expect(await echo('after')).toBe('after');
  held.destroy();
  expect(await requests.stop()).toEqual({ 200: expect.any(Number) });
});

test('a flawed CA is reported, and the one in force stays', async () => {
  const output = await mesh.expectOutput(/does not belong/, () =>
    mesh.write('ca', cacerts(newSigner, newRoot, oldSigner.key)),
  );
  expect(output).not.toContain('PRIVATE KEY');
  expect((await heldBy('web')).roots).toEqual(['CN=Old root']);
});

test('the root is rolled with an overlap, and no request fails', async () => {
  const requests = traffic();
  const stages = new Set<string>();
  mesh.write('ca', cacerts(newSigner, newRoot));
  await mesh.until('only the new root is left', async () => {
    const { own, roots } = await heldBy('client');
    stages.add(`${own.issuer} under ${roots}`);
    return String(roots) === 'CN=New root';
  });
  expect([...stages].slice(-3)).toEqual([
    'CN=Old signer under CN=Old root,CN=New root',
    'CN=New signer under CN=Old root,CN=New root',
    'CN=New signer under CN=New root',
  ]);
  expect(await requests.stop()).toEqual({ 200: expect.any(Number) });
});

test('a control plane does not start with a CA that leads to none of its roots', async () => {
  const file = join(temporaryFolder(), 'ca.yaml');
  writeFileSync(file, toYaml(cacerts(newSigner, oldRoot)));
  const { status, stderr } = await glassmesh(['serve', '-f', file]);
  expect(status).toBe(2);
  expect(stderr).toMatch(/ca-cert.pem leads to no root in root-cert.pem[\s\S]*ca.yaml:\d+/);
});
