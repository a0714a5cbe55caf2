// Compares pairs of Envoys. Linux only. All pairs stay up and one client takes them in short turns, so that the machine's
// other work falls on all alike.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Agent, createServer, get } from 'node:http';
import { tmpdir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { findEnvoy } from '../src/agent/find-envoy.ts';
import { median, report } from './measure.mjs';

const [rounds = 9, seconds = 5] = process.argv.slice(2).map(Number);

/** Single requests meet cold caches. In bursts a request costs far less, so the same filter is a larger share. */
const LOADS = [
  { title: 'Request by request', connections: 1, each: 1 },
  { title: 'In bursts of 16 x 3', connections: 16, each: 3 },
];

const envoy = await findEnvoy({ log: console.error });
const folder = mkdtempSync(`${tmpdir()}/overhead-`);
const children = [];

async function serve(handle) {
  const server = createServer({ keepAliveTimeout: 0 }, handle).listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  return server.address().port;
}

function startEnvoy(bootstrap) {
  const file = `${folder}/${children.length}.json`;
  writeFileSync(file, JSON.stringify(bootstrap));
  const flags = '--concurrency 1 --disable-hot-restart --log-level error --config-path'.split(' ');
  children.push(spawn(envoy, [...flags, file], { stdio: 'inherit' }));
  return children.at(-1).pid;
}

export function cpuMicroseconds(pid) {
  const nanoseconds = (task) => Number(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8').split(' ')[0]);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + nanoseconds(task), 0) / 1000;
}

/** Microseconds until the whole answer is in. */
async function timeRequest({ name, port, agent }) {
  const began = performance.now();
  const [response] = await once(
    get({ host: '127.0.0.1', port, path: '/tea', headers: { host: 'server', 'x-user': 'ann' }, agent }),
    'response',
  );
  await once(response.resume(), 'end');
  if (response.statusCode !== 200) throw new Error(`${name} answered ${response.statusCode}`);
  return (performance.now() - began) * 1000;
}

async function untilServing(pair) {
  for (let tries = 0; tries < 300; tries++) {
    if (await timeRequest(pair).catch(() => sleep(100))) return;
  }
  await timeRequest(pair);
}

async function takeTurn({ pair, latencies }, { connections, each }) {
  const oneByOne = async () => {
    for (let count = 0; count < each; count++) latencies.push(await timeRequest(pair));
  };
  await Promise.all(Array.from({ length: connections }, oneByOne));
}

/** Each pair's CPU per request and latency, by name. On a busy machine, only the fastest requests never wait for a core. */
async function round(pairs, load) {
  const cpuOf = ({ pids }) => pids.reduce((sum, pid) => sum + cpuMicroseconds(pid), 0);
  const runs = pairs.map((pair) => ({ pair, cpuBefore: cpuOf(pair), latencies: [] }));
  for (const deadline = performance.now() + seconds * 1000; performance.now() < deadline; ) {
    // In a new order each time, since the caches favour a pair that follows one like it.
    const order = runs.map((run) => [Math.random(), run]).sort(([a], [b]) => a - b);
    for (const [, run] of order) await takeTurn(run, load);
  }
  return Object.fromEntries(
    runs.map(({ pair, cpuBefore, latencies }) => [
      pair.name,
      {
        cpu: (cpuOf(pair) - cpuBefore) / latencies.length,
        p5: latencies.sort((a, b) => a - b)[Math.floor(latencies.length / 20)],
        p50: median(latencies),
        requests: latencies.length,
      },
    ]),
  );
}

function print(title, pairs, results) {
  const percent = (value) => `${value < 0 ? '' : '+'}${value.toFixed(1)}%`;
  const requests = median(results.map((result) => result[pairs[0].name].requests));
  report(`${title}, ${rounds} rounds of ${requests}`, 'CPU', 'latency p5', 'latency p50', 'CPU added', 'least', 'most');
  for (const { name, base } of pairs) {
    const own = ['cpu', 'p5', 'p50'].map(
      (key) => `${Math.round(median(results.map((result) => result[name][key])))} µs`,
    );
    const added = base ? results.map((result) => (result[name].cpu / result[base].cpu - 1) * 100) : [];
    const spread = base ? [median(added), Math.min(...added), Math.max(...added)].map(percent) : [];
    report(name, ...own, ...spread, base ? `  over ${base}` : '');
  }
}

/** `variantsOf` takes the ports of an application and a collector, and gives `[name, base, pair]` for each. */
export async function comparePairs(variantsOf) {
  try {
    const ports = {
      application: await serve((_request, response) => response.end('tea')),
      collector: await serve((request, response) => request.resume().on('end', () => response.writeHead(202).end())),
    };
    const pairs = [];
    for await (const [name, base, { port, bootstraps }] of variantsOf(ports)) {
      const pair = { name, base, port, pids: bootstraps.map(startEnvoy), agent: new Agent({ keepAlive: true }) };
      await untilServing(pair);
      pairs.push(pair);
    }
    for (const load of LOADS) {
      await round(pairs, load);
      const results = [];
      while (results.length < rounds) results.push(await round(pairs, load));
      print(load.title, pairs, results);
    }
  } finally {
    for (const child of children) child.kill();
    rmSync(folder, { recursive: true });
  }
}
