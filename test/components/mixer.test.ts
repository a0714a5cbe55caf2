// Two Mixers on one real Valkey, watched by a real Prometheus. Both must be on PATH.

import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { afterAll, expect, test, vi } from 'vitest';
import { startTethered } from '../../src/agent/tethered-process.ts';
import { listen } from '../../src/local/sockets.ts';
import { openStore } from '../../src/mixer/adapters/redis-store.ts';
import { guardedDial } from '../../src/server/dial.ts';
import { deployment, service } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { mixer, quotaRule } from '../support/mixer.ts';
import { request } from '../support/requests.ts';

const PATIENTLY = { timeout: 60_000, interval: 100 };
const folder = mkdtempSync(`${tmpdir()}/components-`);
const started = [];

const ports = await Promise.all([0, 1].map(() => listen(createServer())));
for (const { close } of ports) close();
const [valkey, prometheus] = ports.map(({ port }) => `127.0.0.1:${port}`);

function start(command: string, args: string[]) {
  started.push(startTethered({ command, args, logFile: `${folder}/${command}.log`, env: process.env }));
  return started.at(-1);
}

async function startValkey() {
  const program = start('valkey-server', [
    '--bind',
    '127.0.0.1',
    '--port',
    String(ports[0].port),
    '--save',
    '',
    '--requirepass',
    'open sesame',
  ]);
  const accepts = () => {
    const socket = connect(ports[0].port, '127.0.0.1');
    return once(socket, 'connect').finally(() => socket.destroy());
  };
  await vi.waitFor(accepts, PATIENTLY);
  return program;
}

afterAll(async () => {
  await Promise.all(started.map((program) => program.stop()));
  rmSync(folder, { recursive: true });
});

let store: Awaited<ReturnType<typeof startValkey>>;
const URL_OF_STORE = `redis://:open%20sesame@${valkey}`;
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
  { args: ['--mixer-replicas', '2'] },
);

async function admitted(name: string, count: number, run = '') {
  const send = () => mesh.request('reviews-v2', `http://ratings/${name}`, { headers: { 'x-run': run } });
  const statuses = (await Promise.all(Array.from({ length: count }, send))).map(({ status }) => status);
  expect(statuses.filter((status) => status !== 200 && status !== 429)).toEqual([]);
  return statuses.filter((status) => status === 200).length;
}

test.each(['fixed', 'rolling', 'named'])(
  'two replicas on one store admit 50 a minute between them: %s',
  async (name) => {
    expect(await admitted(name, 120)).toBe(50);
    for (const { metrics } of mesh.state.mixers)
      expect((await request(metrics, '/metrics')).body).toMatch(/phase="quota",result="admitted"\} [1-9]/);
  },
);

test('the store releases what was allocated, and lets a window pass', async () => {
  const [one, other] = await Promise.all(
    [0, 1].map(() => openStore(URL_OF_STORE, { name: 'direct', connect: guardedDial() })),
  );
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
  for (const each of [one, other]) each.close();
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
