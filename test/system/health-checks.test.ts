import { createServer as createHttp2Server } from 'node:http2';
import { createServer as createTcpServer } from 'node:net';
import { expect, test } from 'vitest';
import { listenOnLoopback } from '../../src/local/sockets.ts';
import { startBackend } from '../support/backend.ts';
import { deployment, istio, service } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { callGrpc, exchange, tally } from '../support/requests.ts';

// Each application has two versions, which answer with their name. One in this set fails its checks, and only those.
const sick = new Set<string>();
const callers: string[] = [];

const httpApp = (name: string) =>
  startBackend((request, response) => {
    if (request.url === '/healthz') {
      callers.push(`${request.headers.host} ${request.headers['x-forwarded-client-cert']}`);
      response.statusCode = sick.has(name) ? 500 : 204;
    }
    response.end(name);
  });

const tcpApp = (name: string) =>
  listenOnLoopback(
    createTcpServer((socket) => {
      socket.on('error', () => {});
      socket.on('data', (data) => socket.write(String(data) !== 'PING' ? name : sick.has(name) ? 'BUSY' : 'PONG'));
    }).unref(),
  );

function grpcApp(name: string) {
  const server = createHttp2Server().on('stream', (stream, headers) => {
    const status = [0x08, sick.has(name) ? 2 : 1];
    const message = Buffer.from(headers[':path'] === '/grpc.health.v1.Health/Check' ? status : name);
    stream.on('error', () => {}).resume();
    stream.respond({ 'content-type': 'application/grpc' }, { waitForTrailers: true });
    stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': '0' }));
    stream.end(Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]));
  });
  return listenOnLoopback(server.unref());
}

const quickly = { interval: '100ms', timeout: '2s', unhealthyThreshold: 1 };
const checked = (host: string, check: object) =>
  istio(
    'DestinationRule',
    host,
    { host },
    { annotations: { 'glassmesh/health-check': JSON.stringify({ ...quickly, ...check }) } },
  );

async function versions(app: string, start: (name: string) => Promise<{ port: number }>) {
  const one = async (name: string) =>
    deployment(name, { annotations: { 'glassmesh/address': `127.0.0.1:${(await start(name)).port}` } });
  return [await one(`${app}-v1`), await one(`${app}-v2`)];
}

const mesh = useMesh(async () => ({
  workloads: [
    deployment('client'),
    istio('PeerAuthentication', 'strict', { mtls: { mode: 'STRICT' } }),
    [service('web', { undeclared: 80 }), await versions('web', httpApp)],
    [service('db', { tcp: 7000 }), await versions('db', tcpApp)],
    [service('api', { grpc: 9090 }), await versions('api', grpcApp)],
    checked('db', { tcp: { send: 'PING', receive: 'PONG' } }),
    checked('api', { grpc: {} }),
  ],
  rule: checked('web', { http: { path: '/healthz', statuses: ['200-299'] } }),
}));

const calls = {
  web: async () => {
    const { status, body } = await mesh.request('client', 'http://web/');
    return status === 200 ? body : status;
  },
  db: async () => {
    const socket = await mesh.connect('client', 'db:7000');
    return exchange(socket, 'who?').finally(() => socket.destroy());
  },
  api: async () => (await callGrpc(await mesh.connect('client', 'api:9090'), 'http://api:9090/a.B/C', 'who?')).message,
};

/** Who answers a run of calls, once Envoy has had the time to notice a change. */
const answering = (app: string) =>
  expect.poll(async () => Object.keys(await tally(30, calls[app])).sort(), { timeout: 30_000 });

test.each(['web', 'db', 'api'])('an endpoint of %s gets no traffic for as long as it fails its check', async (app) => {
  await answering(app).toEqual([`${app}-v1`, `${app}-v2`]);
  sick.add(`${app}-v1`);
  await answering(app).toEqual([`${app}-v2`]);
  sick.clear();
  await answering(app).toEqual([`${app}-v1`, `${app}-v2`]);
});

test("a check arrives as HTTP over mutual TLS, with the client's identity, on a port whose protocol is detected", () => {
  expect(callers).toContainEqual(expect.stringMatching(/^web\.default\.svc\.cluster\.local .*URI=\S*\/sa\/client/));
});

test('with every endpoint failing, requests are refused, until a bad annotation turns the check off', async () => {
  sick.add('web-v1').add('web-v2');
  await answering('web').toEqual(['503']);
  await mesh.expectOutput(/invalid-health-check[\s\S]*rule\.yaml:\d+/, () =>
    mesh.write('rule', checked('web', { http: {} })),
  );
  await answering('web').toEqual(['web-v1', 'web-v2']);
});
