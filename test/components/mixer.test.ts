// Two Mixers on one real Valkey, watched by a real Prometheus. Both must be on PATH.

import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { Redis } from 'ioredis';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { startTethered } from '../../src/agent/tethered-process.ts';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import { listenOnLoopback } from '../../src/local/sockets.ts';
import { openStore } from '../../src/mixer/adapters/redis-store.ts';
import { guardedDial } from '../../src/server/dial.ts';
import { sharedFolder } from '../support/cli.ts';
import { deployment, service } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { mixer, quotaRule } from '../support/mixer.ts';
import { request } from '../support/requests.ts';

const PATIENTLY = { timeout: 60_000, interval: 100 };
const folder = sharedFolder();
const started = [];

const ports = await Promise.all([0, 1, 2].map(() => listenOnLoopback(createServer())));
for (const { close } of ports) close();
const [valkey, prometheus, secureValkey] = ports.map(({ port }) => `127.0.0.1:${port}`);

const { certificate, key } = await selfSignedCertificate(['127.0.0.1']);
const [certificateFile, keyFile] = [`${folder}/store.crt`, `${folder}/store.key`];
writeFileSync(certificateFile, certificate);
writeFileSync(keyFile, key);

function start(command: string, args: string[]) {
  started.push(startTethered({ command, args, logFile: `${folder}/${command}.log`, env: process.env }));
  return started.at(-1);
}

async function startValkey() {
  const settings = {
    bind: '127.0.0.1',
    port: ports[0].port,
    save: '',
    requirepass: 'open sesame',
    'tls-port': ports[2].port,
    'tls-cert-file': certificateFile,
    'tls-key-file': keyFile,
    'tls-auth-clients': 'no',
  };
  const program = start(
    'valkey-server',
    Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]),
  );
  const accepts = () => {
    const socket = connect(ports[0].port, '127.0.0.1');
    return once(socket, 'connect').finally(() => socket.destroy());
  };
  await vi.waitFor(accepts, PATIENTLY);
  return program;
}

afterAll(async () => {
  await Promise.all(started.map((program) => program.stop()));
});

let store: Awaited<ReturnType<typeof startValkey>>;
const URL_OF_STORE = `redis://:open%20sesame@${valkey}`;
const SECURE_URL = `rediss://default:open%20sesame@${secureValkey}/1`;
const limited = (name: string, limits: object, address = URL_OF_STORE) =>
  quotaRule(name, `request.url_path == "/${name}"`, limits, { run: 'request.headers["x-run"]' }, address);

const mesh = useMesh(
  async () => {
    store = await startValkey();
    return {
      apps: [service('ratings'), deployment('ratings'), service('reviews'), deployment('reviews-v2')],
      store: [
        service('store', { tcp: 6379 }),
        deployment('store', { annotations: { 'glassmesh/address': valkey, 'sidecar.istio.io/inject': 'false' } }),
      ],
      rules: [
        limited('fixed', { maxAmount: 50, validDuration: '1m' }),
        limited('rolling', { maxAmount: 50, validDuration: '1m', rateLimitAlgorithm: 'ROLLING_WINDOW' }),
        limited('secure', { maxAmount: 50, validDuration: '1m' }, SECURE_URL),
        limited(
          'named',
          { maxAmount: 50, validDuration: '1m' },
          'redis://:open%20sesame@store.default.svc.cluster.local',
        ),
        mixer('rule', 'durations', {
          match: 'destination.service == "ratings.default.svc.cluster.local" && request.headers["x-user"] == "user1"',
          actions: [{ handler: 'handler.prometheus.istio-system', instances: ['requestduration.metric.istio-system'] }],
        }),
      ],
    };
  },
  { args: ['--mixer-replicas', '2'], env: { NODE_EXTRA_CA_CERTS: certificateFile } },
);

async function admitted(name: string, count: number, run = '') {
  const send = () => mesh.request('reviews-v2', `http://ratings/${name}`, { headers: { 'x-run': run } });
  const statuses = (await Promise.all(Array.from({ length: count }, send))).map(({ status }) => status);
  expect(statuses.filter((status) => status !== 200 && status !== 429)).toEqual([]);
  return statuses.filter((status) => status === 200).length;
}

test.each(['fixed', 'rolling', 'named', 'secure'])(
  'two replicas on one store admit 50 a minute between them: %s',
  async (name) => {
    expect(await admitted(name, 120)).toBe(50);
    for (const { metrics } of mesh.state.mixers)
      expect((await request(metrics, '/metrics')).body).toMatch(/phase="quota",result="admitted"\} [1-9]/);
  },
);

async function open(address = URL_OF_STORE, warn = undefined) {
  const opened = await openStore(address, { name: 'direct', connect: guardedDial(), warn });
  onTestFinished(opened.close);
  return opened;
}

test('the store releases what was allocated, and lets a window pass', async () => {
  const [one, other] = [await open(), await open()];
  const held = { counter: 'held', maxAmount: 3, windowMs: 0 };
  const { lease } = await one.allocate(held, 2);
  expect((await other.allocate(held, 2)).granted).toBe(false);
  for (const _twice of [1, 2]) await other.release(lease);
  expect([(await one.allocate(held, 3)).granted, (await one.allocate(held, 1)).granted]).toEqual([true, false]);
  for (const stepMs of [undefined, 100]) {
    const [window, began] = [{ counter: `window ${stepMs}`, maxAmount: 1, windowMs: 500, stepMs }, Date.now()];
    expect((await one.allocate(window, 1)).granted).toBe(true);
    await expect.poll(async () => (await other.allocate(window, 1)).granted, PATIENTLY).toBe(true);
    expect(Date.now() - began).toBeGreaterThanOrEqual(499);
  }
});

const TWO_AN_HOUR = { maxAmount: 2, windowMs: 3_600_000 };

test.each([
  [SECURE_URL, 'TLS fails with DEPTH_ZERO_SELF_SIGNED_CERT'],
  [`redis://:wrong@${valkey}`, 'it refuses the password'],
  [valkey, 'it refuses the password'],
])('a store that cannot be used says why: %#', async (address, cause) => {
  const opened = await open(address);
  await vi.waitFor(
    () => expect(opened.allocate({ ...TWO_AN_HOUR, counter: 'none' }, 1)).rejects.toThrow(cause),
    PATIENTLY,
  );
});

test('a database that the store lacks gets a warning', async () => {
  const warn = vi.fn();
  await open(`${URL_OF_STORE}/99`, warn);
  await expect.poll(() => warn.mock.calls, PATIENTLY).toContainEqual([expect.stringContaining('no such database')]);
});

test.each(['ends', 'amounts'])(
  'a counter outlasts the loss of the scripts, and starts anew without its %s',
  async (part) => {
    const [opened, operator] = [await open(), new Redis(URL_OF_STORE)];
    onTestFinished(() => operator.disconnect());
    const take = async () => (await opened.allocate({ ...TWO_AN_HOUR, counter: part }, 1)).granted;
    expect(await take()).toBe(true);
    await operator.script('FLUSH');
    expect([await take(), await take()]).toEqual([true, false]);
    expect(await operator.del(`glassmesh:1:direct:${part}:${part}`)).toBe(1);
    expect([await take(), await take(), await take()]).toEqual([true, true, false]);
  },
);

test('a primary that became a replica is dialled again', async () => {
  const connect = vi.fn(guardedDial());
  const [opened, operator] = [await openStore(URL_OF_STORE, { name: 'direct', connect }), new Redis(URL_OF_STORE)];
  onTestFinished(async () => {
    opened.close();
    await operator.replicaof('NO', 'ONE');
    operator.disconnect();
  });
  // Of its own TLS port, with which it never syncs.
  await operator.replicaof('127.0.0.1', ports[2].port);
  await expect(opened.allocate({ ...TWO_AN_HOUR, counter: 'failover' }, 1)).rejects.toThrow('READONLY');
  await expect.poll(() => connect.mock.calls.length, PATIENTLY).toBe(2);
});

test('without the store each replica counts by itself, and with it again they share', async () => {
  await store.stop();
  expect(await admitted('fixed', 120, 'away')).toBe(100);
  await mesh.until('it says so', () => mesh.output.includes('each replica counts by itself'));
  await startValkey();
  let run = 0;
  await expect.poll(() => admitted('fixed', 60, `back ${run++}`), PATIENTLY).toBe(50);
  expect(mesh.output).not.toContain('sesame');
});

test('a rule that matches a service and a header sends requestduration to Prometheus', async () => {
  const static_configs = [{ targets: mesh.state.mixers.map(({ metrics }) => metrics) }];
  writeFileSync(
    `${folder}/prometheus.yml`,
    JSON.stringify({ global: { scrape_interval: '1s' }, scrape_configs: [{ job_name: 'mixer', static_configs }] }),
  );
  start('prometheus', [
    `--config.file=${folder}/prometheus.yml`,
    `--storage.tsdb.path=${folder}/data`,
    `--web.listen-address=${prometheus}`,
  ]);
  for (const [host, user] of [
    ['ratings', 'user1'],
    ['ratings', 'user2'],
    ['reviews', 'user1'],
    ['ratings', 'user1'],
  ])
    await mesh.request('reviews-v2', `http://${host}/`, { headers: { 'x-user': user } });
  const query = encodeURIComponent('sum without (instance, job) (istio_request_duration_count)');
  await expect
    .poll(async () => (await request(prometheus, `/api/v1/query?query=${query}`)).json.data.result, PATIENTLY)
    .toEqual([
      {
        metric: {
          source_service: 'reviews.default.svc.cluster.local',
          source_version: 'v2',
          destination_service: 'ratings.default.svc.cluster.local',
          destination_version: 'unknown',
          response_code: '200',
          connection_mtls: 'true',
        },
        value: [expect.any(Number), '2'],
      },
    ]);
});
