// Measures `serve` with stand-in proxies, beyond what the load tool covers.   tsx bench/serving.mjs [PART-OF-A-NAME]
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { start, until, usage } from '../../shared/tools/lib/process.mjs';
import { nodeOf } from '../../shared/tools/lib/proxy.mjs';
import { CLI, median, report } from './measure.mjs';
import { scratch } from './meshes.mjs';
import { inBatches, inFiles, onCluster } from './stages.mjs';
import { StandIn } from './stand-in.mjs';
import { flat, scoped, withLargeService, withOwnFilters, withOwnLabels } from './wide-meshes.mjs';

const ROUNDS = 5;
const PATIENCE_MS = 120_000;
const megabytes = (count) => `${Math.round(count)} MB`;

/** One `serve` with all of a mesh's proxies connected. */
class Run {
  proxies = [];
  #serial = 0;
  #awaited;

  constructor(mesh, stage, options) {
    Object.assign(this, { mesh, stage, options });
  }

  async start() {
    const { mesh, stage, options } = this;
    const began = performance.now();
    this.server = start(process.execPath, [CLI, 'serve', ...stage.args], join(scratch, 'serve.log'));
    const onResponse = (type, message, proxy) => this.#awaited?.(type, message, proxy);
    const standIn = async (pod) => new StandIn(nodeOf(pod), { ...(await stage.access(pod)), ...options, onResponse });
    const answers = async () => {
      const probe = await standIn(mesh.connected[0]);
      return probe
        .connect()
        .then(() => true)
        .finally(() => probe.close());
    };
    await until('first config', answers, PATIENCE_MS / 1000);
    await inBatches([...mesh.connected.entries()], 50, async ([at, pod]) => {
      this.proxies[at] ??= await standIn(pod);
      await this.proxies[at].connect();
    });
    return performance.now() - began;
  }

  get usage() {
    return usage(this.server.pid);
  }

  /** Milliseconds until the last proxy that it concerns has a change, apart from `stalled`. */
  async change(kind, stalled) {
    const serial = ++this.#serial;
    const change = this.mesh.changes[kind](serial, `mark${serial}x`);
    const waiting = new Set(
      this.proxies.filter((each, at) => each !== stalled && change.reaches(this.mesh.connected[at])),
    );
    const began = performance.now();
    await new Promise((arrived, failed) => {
      const limit = setTimeout(() => failed(new Error(`a change of ${kind} did not arrive`)), PATIENCE_MS);
      this.#awaited = (type, message, proxy) => {
        if (type.endsWith(`.${change.type}`) && message.includes(change.mark)) waiting.delete(proxy);
        if (!waiting.size) arrived(clearTimeout(limit));
      };
      Promise.resolve(this.stage.change(change)).catch(failed);
    });
    return performance.now() - began;
  }

  async medianOf(kind, stalled) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) times.push(await sleep(200).then(() => this.change(kind, stalled)));
    return median(times);
  }

  stop() {
    for (const proxy of this.proxies) proxy.close();
    return this.server.stop();
  }
}

async function row(run) {
  const figures = [await run.start(), run.usage.cpu * 1000];
  for (const kind of Object.keys(run.mesh.changes)) figures.push(await run.medianOf(kind));
  return [...figures, megabytes(run.usage.peak)];
}

async function stalledProxy(run) {
  await run.start();
  const [before, { rss }] = [await run.medianOf('route'), run.usage];
  const [stalled] = run.proxies;
  stalled.stopReading();
  for (let round = 0; round < 100; round++) await run.change('route', stalled);
  const after = await run.medianOf('route', stalled);
  return [
    `a route takes ${Math.round(before)} ms, then ${Math.round(after)} ms; ${megabytes(rss)}, then ${megabytes(run.usage.rss)}`,
  ];
}

/** An hour at one change a second. */
async function churn(run) {
  await run.start();
  const sizes = [];
  for (let second = 1; second <= 3600; second++) {
    await run.change(second % 900 === 1 ? 'filter' : second % 5 ? 'endpoint' : 'route');
    if (second % 600 === 0) sizes.push(megabytes(run.usage.rss));
  }
  return sizes;
}

async function restart(run) {
  const received = () => run.proxies.reduce((sum, { bytes }) => sum + bytes, 0) / run.proxies.length / 1024;
  await run.start();
  const first = received();
  await run.stop();
  await run.start();
  return [`${first.toFixed(1)} KB a proxy at first, ${(received() - first).toFixed(1)} KB on its return`];
}

const CASES = {
  '2,000 proxies': { mesh: scoped },
  'with TLS and tokens, on a cluster': { mesh: scoped, stage: onCluster },
  "with stock Envoy's extensions": { mesh: scoped, isStock: true },
  'every pod with labels of its own': { mesh: () => withOwnLabels(scoped()) },
  'a policy and a filter for each workload': { mesh: () => withOwnFilters(scoped()) },
  'a Service with 5,000 endpoints': { mesh: () => withLargeService(scoped()) },
  '10,000 services, 20,000 proxies': { mesh: () => scoped(10), isPaired: true },
  'one of 100 proxies stops reading': { mesh: flat, measure: stalledProxy },
  'memory after each 600 changes': { mesh: scoped, measure: churn },
  'a restart under 2,000 proxies': { mesh: scoped, measure: restart, remembers: true },
};

report('', 'all synced', 'its CPU', 'route', 'endpoint', 'service', 'filter', 'peak memory');
for (const [name, { mesh: build, stage = inFiles, measure = row, ...options }] of Object.entries(CASES)) {
  if (!name.includes(process.argv[2] ?? '')) continue;
  const mesh = build();
  const run = new Run(mesh, await stage(mesh), options);
  report(name, ...(await measure(run)));
  await run.stop();
}
process.exit();
