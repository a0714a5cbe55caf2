import { expect, test } from 'vitest';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import { type Backend, startBackend } from '../support/backend.ts';
import { deployment, gateway, istio, loopbackEntry, service, to } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';

const [edge, vault, visitor] = await Promise.all(
  ['mutual.test', 'vault.test', 'visitor.test'].map((host) => selfSignedCertificate([host])),
);
let outside: Backend;
let unlisted: Backend;

const EXIT = 'exit.default.svc.cluster.local';
const server = (name: string, protocol: string, tls: object) => ({
  port: { number: 443, name, protocol },
  hosts: [`${name}.test`],
  tls,
});

const mesh = useMesh(async () => {
  outside = await startBackend('outside');
  unlisted = await startBackend('unlisted');
  const secure = await startBackend('vault', { cert: vault.certificate, key: vault.key });
  return {
    ingress: [
      deployment('web'),
      service('web'),
      {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name: 'edge', namespace: 'istio-system' },
        stringData: { 'tls.crt': edge.certificate, 'tls.key': edge.key, 'ca.crt': visitor.certificate },
      },
      loopbackEntry('vault.test', [secure.port], { number: 443, name: 'tls', protocol: 'TLS' }),
      gateway([
        server('mutual', 'HTTPS', { mode: 'MUTUAL', credentialName: 'edge' }),
        server('vault', 'TLS', { mode: 'PASSTHROUGH' }),
        { port: { number: 80, name: 'http', protocol: 'HTTP' }, hosts: ['mutual.test'], tls: { httpsRedirect: true } },
      ]),
      istio('VirtualService', 'mutual', { hosts: ['mutual.test'], gateways: ['edge'], http: [{ route: [to('web')] }] }),
      istio('VirtualService', 'vault', {
        hosts: ['vault.test'],
        gateways: ['edge'],
        tls: [{ match: [{ sniHosts: ['vault.test'] }], route: [to('vault.test')] }],
      }),
    ],
    egress: [
      deployment('client'),
      deployment('exit', {}, { name: 'istio-proxy', args: ['proxy', 'router'] }),
      service('exit', { http: 8080 }),
      loopbackEntry('api.test', [outside.port]),
      istio('Gateway', 'exit', {
        selector: { app: 'exit' },
        servers: [
          {
            port: { number: 8080, name: 'https', protocol: 'HTTPS' },
            hosts: ['api.test'],
            tls: { mode: 'ISTIO_MUTUAL' },
          },
        ],
      }),
      istio('DestinationRule', 'exit', {
        host: EXIT,
        trafficPolicy: { tls: { mode: 'ISTIO_MUTUAL', sni: 'api.test' } },
      }),
      istio('VirtualService', 'api', {
        hosts: ['api.test'],
        gateways: ['mesh', 'exit'],
        http: [
          { match: [{ gateways: ['mesh'] }], route: [{ destination: { host: EXIT, port: { number: 8080 } } }] },
          {
            match: [{ gateways: ['exit'] }],
            route: [to('api.test')],
            headers: { request: { set: { 'x-left-by': 'exit' } } },
          },
        ],
      }),
      istio('Sidecar', 'locked', {
        workloadSelector: { labels: { app: 'web' } },
        outboundTrafficPolicy: { mode: 'REGISTRY_ONLY' },
      }),
    ],
  };
});

test('TLS ends at the gateway, which admits only a client with a trusted certificate', async () => {
  const visit = (client = {}) =>
    mesh.ingress('/', {
      tls: { ca: edge.certificate, servername: 'mutual.test', ...client },
      headers: { host: 'mutual.test' },
    });
  const { json } = await visit({ cert: visitor.certificate, key: visitor.key });
  expect(json.headers['x-forwarded-client-cert']).toContain('DNS=visitor.test');
  await expect(visit()).rejects.toThrow();
  await expect(visit({ cert: vault.certificate, key: vault.key })).rejects.toThrow();
});

test('plain HTTP is redirected to HTTPS', async () => {
  const answer = await mesh.ingress('/cart', { headers: { host: 'mutual.test' } });
  expect(answer).toMatchObject({ status: 301, headers: { location: 'https://mutual.test/cart' } });
});

test("TLS passes through by its server name, so the client sees the backend's own certificate", async () => {
  expect((await mesh.ingress('/', { tls: { ca: vault.certificate, servername: 'vault.test' } })).body).toBe('vault');
});

test('traffic leaves by the egress gateway, which knows who sent it', async () => {
  expect((await mesh.request('client', 'http://api.test/')).body).toBe('outside');
  expect(outside.requests.at(-1)?.headers).toMatchObject({
    'x-left-by': 'exit',
    'x-forwarded-client-cert': expect.stringContaining('URI=spiffe://cluster.local/ns/default/sa/client'),
  });
});

test('REGISTRY_ONLY stops what the mesh does not list, for the workloads that have it', async () => {
  expect((await mesh.request('web', `http://${unlisted.address}/`)).status).toBe(502);
  expect(unlisted.requests).toEqual([]);
  expect((await mesh.request('web', 'http://api.test/')).body).toBe('outside');
  expect((await mesh.request('client', `http://${unlisted.address}/`)).body).toBe('unlisted');
});
