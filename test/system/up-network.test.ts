import { once } from 'node:events';
import { Agent } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import { connect as connectTls } from 'node:tls';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { listenOnLoopback } from '../../src/local/sockets.ts';
import { type Backend, startBackend } from '../support/backend.ts';
import { deployment, insertHttpFilter, istio, loopbackEntry, service } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { exchange, request, requestHttp2 } from '../support/requests.ts';

const HTTP = { number: 80, name: 'http', protocol: 'HTTP' };
let backend: Backend;

const mesh = useMesh(async () => {
  backend = await startBackend('outside');
  return {
    app: [
      deployment('client'),
      deployment('web'),
      deployment('plain', { labels: { 'sidecar.istio.io/inject': 'false' } }),
      service('web', { http: 80, tls: 8443 }),
      service('plain'),
      service('peers', { 'tcp-peers': 7000, 'http-peers': 7001 }, {}, { clusterIP: 'None', selector: { app: 'web' } }),
      service(
        'alias',
        { http: 80 },
        {},
        { type: 'ExternalName', externalName: 'web.default.svc.cluster.local', selector: undefined },
      ),
      loopbackEntry('static.test', [backend.port]),
      istio('ServiceEntry', 'dns', {
        hosts: ['dns.test'],
        ports: [HTTP],
        resolution: 'DNS',
        endpoints: [{ address: 'localhost', ports: { http: backend.port } }],
      }),
      istio('ServiceEntry', 'inward', {
        hosts: ['inward.test'],
        ports: [HTTP],
        resolution: 'DNS',
        endpoints: [{ address: 'plain.default.svc.cluster.local' }],
      }),
    ],
  };
});

const podAt = async (from: string, url: string) => (await mesh.request(from, url)).json?.pod;

test.each([
  'web',
  'web.default',
  'web.default.svc',
  'WEB.default.svc.cluster.local',
  'web.default.svc.cluster.local.',
  'alias',
  'peers:7001',
])('the name %s leads to the pod', async (name) =>
  expect(await podAt('client', `http://${name}/`)).toBe('web.default'),
);

test('one connection to HTTP_PROXY serves several hosts, and leaves paths as they are', async () => {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  expect((await mesh.request('client', 'http://web/a//b?c=%2F', { agent })).json).toMatchObject({
    pod: 'web.default',
    path: '/a//b?c=%2F',
  });
  expect((await mesh.request('client', 'http://plain/', { agent, method: 'POST', body: 'x' })).json).toMatchObject({
    pod: 'plain.default',
    method: 'POST',
  });
  agent.destroy();
});

test('a headless Service carries TCP', async () => {
  expect(await exchange(await mesh.connect('client', 'peers:7000'), 'ping')).toBe('ping');
});

test('the echo speaks WebSocket, and TLS', async () => {
  const socket = await mesh.connect('client', 'web:80');
  const peer = new WebSocket('ws://web/', { createConnection: () => socket });
  await once(peer, 'open');
  peer.send('hello');
  expect(String((await once(peer, 'message'))[0])).toBe('hello');
  peer.terminate();

  const secure = connectTls({
    socket: await mesh.connect('client', 'web:8443'),
    rejectUnauthorized: false,
    ALPNProtocols: ['h2'],
  });
  await once(secure, 'secureConnect');
  expect(JSON.parse(String((await requestHttp2(secure, 'https://web:8443/')).body)).pod).toBe('web.default');
});

test('a pod without a sidecar talks plaintext, which STRICT refuses', async () => {
  expect(Object.keys(mesh.state.workloads['plain.default'])).toEqual(['httpProxy']);
  const { json } = await mesh.request('plain', 'http://web/');
  expect([json.pod, json.headers['x-forwarded-client-cert']]).toEqual(['web.default', undefined]);

  await mesh.apply('extra', istio('PeerAuthentication', 'strict', { mtls: { mode: 'STRICT' } }));
  await expect.poll(async () => (await mesh.request('plain', 'http://web/')).status).toBe(502);
  expect(await podAt('client', 'http://web/')).toBe('web.default');
});

test('ServiceEntries and passthrough reach servers on loopback', async () => {
  for (const host of ['static.test', 'dns.test', backend.address, `localhost:${backend.port}`]) {
    expect((await mesh.request('client', `http://${host}/`)).body).toBe('outside');
  }
});

test("a DNS cluster can name one of the mesh's Services", async () => {
  expect(await podAt('client', 'http://inward.test/')).toBe('plain.default');
});

test("a rule on the source address sees the caller's pod", async () => {
  const { json: info } = await mesh.admin('client', '/server_info');
  const clientIp = info.node.id.split('~')[1];
  const rules = {
    action: 'DENY',
    policies: {
      client: {
        permissions: [{ any: true }],
        principals: [{ direct_remote_ip: { address_prefix: clientIp, prefix_len: 32 } }],
      },
    },
  };
  const deny = insertHttpFilter('SIDECAR_INBOUND', 'deny', 'envoy.extensions.filters.http.rbac.v3.RBAC', { rules });
  await mesh.apply('extra', istio('EnvoyFilter', 'deny', { configPatches: [deny] }));
  await expect.poll(async () => (await mesh.request('client', 'http://web/')).status).toBe(403);
  expect((await mesh.request('plain', 'http://web/')).status).toBe(200);
});

test("Google's gRPC client goes through the switch, so it finds the mesh's names", async () => {
  const authorizer = createHttp2Server((_, response) => {
    response.writeHead(200, { 'content-type': 'application/grpc' }).addTrailers({ 'grpc-status': '0' });
    // CheckResponse { status { code: PERMISSION_DENIED } denied_response { status { code: 418 } } }
    response.end(Buffer.from('000000000b0a02080712050a0308a203', 'hex'));
  });
  const { port, close } = await listenOnLoopback(authorizer);
  const check = insertHttpFilter('SIDECAR_OUTBOUND', 'check', 'envoy.extensions.filters.http.ext_authz.v3.ExtAuthz', {
    grpc_service: { google_grpc: { target_uri: 'authz.default:9000', stat_prefix: 'authz' }, timeout: '20s' },
  });
  await mesh.apply('extra', [
    service('authz', { grpc: 9000 }),
    deployment('authz', {
      labels: { 'sidecar.istio.io/inject': 'false' },
      annotations: { 'glassmesh/address': `127.0.0.1:${port}` },
    }),
    istio('EnvoyFilter', 'check', { configPatches: [check] }),
  ]);
  await expect.poll(async () => (await mesh.request('client', 'http://web/')).status, { timeout: 20_000 }).toBe(418);
  close();
});

test('a BOOTSTRAP patch restarts the Envoys that it selects, and those alone', async () => {
  const patch = { applyTo: 'BOOTSTRAP', patch: { operation: 'MERGE', value: { stats_flush_interval: '7s' } } };
  const line = await mesh.apply(
    'extra',
    istio('EnvoyFilter', 'boot', { workloadSelector: { labels: { app: 'web' } }, configPatches: [patch] }),
  );
  expect(line).toMatch(/started web\.default(;|$)/);
  const { json } = await mesh.admin('web', '/config_dump?mask=bootstrap.stats_flush_interval');
  expect(json.configs[0].bootstrap.stats_flush_interval).toBe('7s');
  await expect.poll(() => podAt('client', 'http://web/')).toBe('web.default');
});

test('an Envoy that will not start with a new bootstrap goes on with its old one', async () => {
  const value = { stats_config: { stats_tags: [{ tag_name: 'broken', regex: '((' }] } };
  const configPatches = [{ applyTo: 'BOOTSTRAP', patch: { operation: 'MERGE', value } }];
  await mesh.apply(
    'extra',
    istio('EnvoyFilter', 'boot', { workloadSelector: { labels: { app: 'web' } }, configPatches }),
  );
  expect(mesh.output).toMatch(/Invalid regex[\s\S]*web\.default did not start with its new bootstrap/);
  await expect.poll(() => podAt('client', 'http://web/'), { timeout: 20_000 }).toBe('web.default');
});

test('the other addresses of the state file answer', async () => {
  const { server, workloads } = mesh.state;
  const { metrics = '', httpProxy } = workloads['client.default'];
  expect((await request(metrics, '/stats/prometheus')).body).toMatch(
    /^envoy_cluster_upstream_rq_total\{cluster_name="outbound\|80\|\|web\./m,
  );
  expect((await request(metrics, '/config_dump')).status).toBe(404);
  expect((await request(httpProxy, '/')).body).toContain('curl -x');
  expect((await fetch(`${server}/api/v1/status`)).status).toBe(200);
});
