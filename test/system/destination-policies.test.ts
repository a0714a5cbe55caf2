import { writeFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import type { TLSSocket } from 'node:tls';
import { describe, expect, test } from 'vitest';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import { type Backend, startBackend } from '../support/backend.ts';
import { deployment, istio, loopbackEntry, service } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { request, tally } from '../support/requests.ts';

const NAMES = ['near', 'next', 'far'];
const LOCALITIES = ['eu/a', 'eu/b', 'us/a'];
const server = await selfSignedCertificate(['secure.example.com']);
const stranger = await selfSignedCertificate(['secure.example.com']);

/** These answer 500. */
const failing = new Set<string>();
/** Requests for `/hold` wait here, with the name of the backend that has them. */
const held: { name: string; response: ServerResponse }[] = [];
let backends: Backend[];
let secure: Backend;

const mesh = useMesh(async () => {
  backends = await Promise.all(
    NAMES.map((name) =>
      startBackend((request, response) => {
        if (request.url === '/hold') return void held.push({ name, response });
        response.writeHead(failing.has(name) ? 500 : 200).end(name);
      }),
    ),
  );
  secure = await startBackend(
    (request, response) => response.end(`TLS to ${(request.socket as TLSSocket).servername}`),
    { cert: server.certificate, key: server.key },
  );
  return {
    workloads: [
      deployment('client', { labels: { 'istio-locality': 'eu.a' } }),
      [service('web'), deployment('web-v1'), deployment('web-v2')],
    ],
  };
});

let count = 0;

/** Puts the backends behind a new host, so that no test inherits another's state. Returns the way to call it. */
async function withPolicy(trafficPolicy: object) {
  const host = `pool${++count}.example.com`;
  const endpoints = backends.map(({ port }, at) => ({
    address: '127.0.0.1',
    ports: { http: port },
    locality: LOCALITIES[at],
  }));
  const entry = loopbackEntry(host, []);
  failing.clear();
  await mesh.apply('policy', [
    { ...entry, spec: { ...entry.spec, endpoints } },
    istio('DestinationRule', 'pool', { host, trafficPolicy }),
  ]);
  return (path = '/', headers = {}) => mesh.request('client', `http://${host}${path}`, { headers });
}

const bodies = (times: number, call) => tally(times, async (n) => (await call(n)).body);
const release = () => held.splice(0).map(({ name, response }) => response.end(name));

describe('load balancers', () => {
  test('ROUND_ROBIN takes the endpoints in turn', async () => {
    const call = await withPolicy({ loadBalancer: { simple: 'ROUND_ROBIN' } });
    expect(await bodies(30, () => call())).toEqual({ near: 10, next: 10, far: 10 });
  });

  test('RANDOM reaches every endpoint, in no fixed order', async () => {
    const call = await withPolicy({ loadBalancer: { simple: 'RANDOM' } });
    const order = [];
    for (let n = 0; n < 60; n++) order.push((await call()).body);
    expect(new Set(order)).toEqual(new Set(NAMES));
    expect(order.some((name, at) => name === order[at + 1])).toBe(true);
  });

  test('LEAST_REQUEST avoids an endpoint that is busy', async () => {
    const call = await withPolicy({ loadBalancer: { simple: 'LEAST_REQUEST' } });
    const slow = call('/hold');
    await mesh.until('a request is held', () => held.length);
    const counts = await bodies(300, () => call());
    // It is chosen only when both random picks are it: one time in nine, where an even spread would be one in three.
    expect(counts[held[0].name] ?? 0).toBeLessThan(65);
    release();
    await slow;
  });

  test('PASSTHROUGH goes to the address that was dialled', async () => {
    await mesh.apply(
      'policy',
      istio('DestinationRule', 'web', { host: 'web', trafficPolicy: { loadBalancer: { simple: 'PASSTHROUGH' } } }),
    );
    const { body } = await mesh.admin('web-v2', '/server_info');
    const ip = JSON.parse(body).node.id.split('~')[1];
    const proxy = mesh.state.workloads['client.default'].httpProxy;
    const call = async () => (await request(proxy, `http://${ip}/`, { headers: { host: 'web' } })).json.pod;
    expect(await tally(12, call)).toEqual({ 'web-v2.default': 12 });
  });

  test.each([{ ringHash: {} }, { maglev: { tableSize: 1009 } }])(
    '%j keeps each user on one endpoint',
    async (table) => {
      const call = await withPolicy({ loadBalancer: { consistentHash: { httpHeaderName: 'x-user', ...table } } });
      const homes = new Set();
      for (let user = 0; user < 20; user++) {
        const [home, ...others] = Object.keys(await bodies(4, () => call('/', { 'x-user': `user-${user}` })));
        expect(others).toEqual([]);
        homes.add(home);
      }
      expect(homes.size).toBeGreaterThan(1);
    },
  );

  test('a session cookie is set once, and then sticks', async () => {
    const call = await withPolicy({
      loadBalancer: { consistentHash: { httpCookie: { name: 'session', ttl: '60s' } } },
    });
    const first = await call();
    const [cookie] = first.headers['set-cookie'][0].split(';');
    expect(await bodies(15, () => call('/', { cookie }))).toEqual({ [first.body]: 15 });
  });
});

test('a circuit breaker refuses the requests past its limit, and no others', async () => {
  const call = await withPolicy({ connectionPool: { http: { http2MaxRequests: 2 } } });
  const slow = [call('/hold'), call('/hold')];
  await mesh.until('two requests are held', () => held.length === 2);
  expect(await call()).toMatchObject({ status: 503, body: expect.stringContaining('overflow') });
  release();
  expect((await Promise.all(slow)).map(({ status }) => status)).toEqual([200, 200]);
  expect((await call()).status).toBe(200);
});

const outlierDetection = { consecutive5xxErrors: 2, baseEjectionTime: '600s', maxEjectionPercent: 100 };

/** Who answers a run of calls, once those calls have had their effect on Envoy. */
const answering = (call) => expect.poll(() => bodies(12, () => call()), { timeout: 30_000 });

test('an endpoint that keeps failing is ejected', async () => {
  const call = await withPolicy({
    outlierDetection,
    loadBalancer: { simple: 'ROUND_ROBIN', localityLbSetting: { enabled: false } },
  });
  await answering(call).toEqual({ near: 4, next: 4, far: 4 });
  failing.add('next');
  await answering(call).toEqual({ near: 6, far: 6 });
});

test("traffic stays in the client's zone, and fails over to its region, then to another", async () => {
  const call = await withPolicy({ outlierDetection });
  expect(await bodies(10, () => call())).toEqual({ near: 10 });
  failing.add('near');
  await answering(call).toEqual({ next: 12 });
  failing.add('next');
  await answering(call).toEqual({ far: 12 });
});

test('distribute splits traffic among localities by its weights', async () => {
  const distribute = [{ from: 'eu/*', to: { 'eu/a/*': 75, 'us/*': 25 } }];
  const call = await withPolicy({ loadBalancer: { localityLbSetting: { distribute } } });
  const { near, next, far } = await bodies(100, () => call());
  expect([next, near + far]).toEqual([undefined, 100]);
  expect(Math.abs(near - 75)).toBeLessThan(20);
});

test('TLS is originated, and the server is checked against the given roots', async () => {
  async function trusting(name: string, certificate: string) {
    const caCertificates = join(mesh.folder, name);
    writeFileSync(caCertificates, certificate);
    const tls = { mode: 'SIMPLE', caCertificates };
    const host = 'secure.example.com';
    await mesh.apply('policy', [
      loopbackEntry(host, [secure.port]),
      istio('DestinationRule', 'tls', { host, trafficPolicy: { tls } }),
    ]);
    return mesh.request('client', `http://${host}/`);
  }
  expect(await trusting('right.pem', server.certificate)).toMatchObject({
    status: 200,
    body: 'TLS to secure.example.com',
  });
  expect((await trusting('wrong.pem', stranger.certificate)).status).toBe(503);
});
