import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import { startBackend } from '../support/backend.ts';
import { deployment, edgeRoutes, gateway, istio, service, to } from '../support/manifests.ts';
import { INGRESS, useMesh } from '../support/mesh.ts';
import { connectTo, request, steadyTraffic } from '../support/requests.ts';

const routes = (path: string) => `apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: edge
spec:
  hosts: ["*"]
  gateways: [edge]
  http:
  - rewrite: {uri: ${path}}
    route:
    - destination: {host: web}
`;

const mesh = useMesh({ app: [service('web'), deployment('web'), gateway()], routes: routes('/first') });

test('a save gets one line: what changed, who took it, and how long that took', async () => {
  expect(await mesh.apply('routes', routes('/good'))).toMatch(
    /^VirtualService\/default\/edge changed: taken by istio-ingressgateway\.istio-system \(\d+ ms\)$/,
  );
  await expect.poll(async () => (await mesh.ingress()).json.path).toBe('/good');
});

test('broken and half-written saves leave the last good objects in force', async () => {
  const traffic = steadyTraffic(async () => (await mesh.ingress()).json?.path ?? 'failed');
  const file = join(mesh.manifests, 'routes.yaml');
  const good = routes('/good');

  const broken = await mesh.expectOutput(/routes\.yaml:\d+[\s\S]*\^/, () =>
    writeFileSync(file, good.replace('["*"]', '["*"')),
  );
  expect(broken).not.toMatch(/\n\s+at /);
  const mistyped = await mesh.expectOutput(/routes\.yaml:7[\s\S]*\^/, () =>
    writeFileSync(file, good.replace('[edge]', '7')),
  );
  expect(mistyped).toContain('gateways: 7');
  for (const end of [0, good.indexOf('spec'), good.indexOf('  http'), good.indexOf('    route'), good.length - 3]) {
    writeFileSync(file, good.slice(0, end));
    await new Promise((resolve) => setTimeout(resolve, 60));
  }
  await mesh.apply('routes', good);
  expect(await traffic.stop()).toEqual({ '/good': expect.any(Number) });
});

test('workloads come and go, and no request to their Service fails', async () => {
  const traffic = steadyTraffic(async () => (await mesh.ingress()).status);
  expect(await mesh.apply('more', deployment('web-v2'))).toContain('started web-v2.default');
  const { httpProxy } = mesh.state.workloads['web-v2.default'];
  await expect
    .poll(async () => (await mesh.ingress()).json.pod, { interval: 5, timeout: 20_000 })
    .toBe('web-v2.default');

  expect(await mesh.apply('more', undefined)).toContain('stopped web-v2.default');
  expect(Object.keys(mesh.state.workloads)).toEqual([INGRESS, 'web.default']);
  await expect(connectTo(httpProxy)).rejects.toThrow('ECONNREFUSED');
  expect(await traffic.stop()).toEqual({ 200: expect.any(Number) });
});

test('a new Service port is answered, without restarting the pod', async () => {
  const line = await mesh.apply('more', service('extra', { http: 8081 }, {}, { selector: { app: 'web' } }));
  expect(line).not.toContain('started');
  await expect.poll(async () => (await mesh.request('web', 'http://extra:8081/')).json?.pod).toBe('web.default');
});

test('gateways and their ports come and go', async () => {
  const second = (ports: Record<string, number>) => [
    deployment(
      'second',
      { annotations: { 'inject.istio.io/templates': 'gateway' } },
      { name: 'istio-proxy', image: 'auto' },
    ),
    service('second', ports),
    istio('Gateway', 'second', {
      selector: { app: 'second' },
      servers: Object.entries(ports).map(([name, number]) => ({
        port: { name, number, protocol: 'HTTP' },
        hosts: ['*'],
      })),
    }),
    istio('VirtualService', 'second', { hosts: ['*'], gateways: ['second'], http: [{ route: [to('web')] }] }),
  ];
  await mesh.apply('more', second({ 'http-a': 81 }));
  const first = mesh.gatewayAddress(81, 'second');
  expect((await request(first, '/')).json.pod).toBe('web.default');

  await mesh.apply('more', second({ 'http-b': 82 }));
  expect(Object.keys(mesh.state.gateways['second.default'])).toEqual(['82']);
  await expect.poll(async () => (await request(mesh.gatewayAddress(82, 'second'), '/')).status).toBe(200);
  await expect(connectTo(first)).rejects.toThrow('ECONNREFUSED');

  await mesh.apply('more', undefined);
  expect(Object.keys(mesh.state.gateways)).toEqual([INGRESS]);
});

test("a workload can stand for a process of the user's", async () => {
  const backend = await startBackend('mine');
  const mine = deployment('web', { annotations: { 'glassmesh/address': backend.address } });
  await mesh.apply('app', [service('web'), mine, gateway()]);
  await expect.poll(async () => (await mesh.ingress()).body).toBe('mine');
  expect(backend.requests[0].headers['x-forwarded-client-cert']).toContain('/ns/istio-system/');
  backend.close();
  expect((await mesh.ingress()).status).toBe(503);
});

test('a missing TLS Secret gets a stand-in, until the real one comes', async () => {
  const https = {
    port: { number: 443, name: 'https', protocol: 'HTTPS' },
    hosts: ['shop.test'],
    tls: { mode: 'SIMPLE', credentialName: 'shop' },
  };
  await mesh.apply('routes', edgeRoutes({ route: [to('web')] }));
  await mesh.apply('app', [service('web'), deployment('web'), gateway([https])]);
  expect(mesh.output).toMatch(/Secret istio-system\/shop is not in the input[\s\S]*app\.yaml:\d+/);
  const visit = (tls: object) =>
    mesh.ingress('/', { tls: { servername: 'shop.test', ...tls }, headers: { host: 'shop.test' } });
  await expect.poll(async () => (await visit({ rejectUnauthorized: false })).status).toBe(200);

  const { certificate, key } = await selfSignedCertificate(['shop.test']);
  await expect(visit({ ca: certificate })).rejects.toThrow(/self.signed/);
  const metadata = { name: 'shop', namespace: 'istio-system' };
  await mesh.apply('more', {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata,
    stringData: { 'tls.crt': certificate, 'tls.key': key },
  });
  await expect.poll(async () => (await visit({ ca: certificate })).status).toBe(200);
  expect(mesh.output).not.toContain('PRIVATE KEY');
});
