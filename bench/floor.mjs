// What the load tool's stand-ins and Node's HTTP/2 cost by themselves, with a server that only replays one proxy's
// answers. No control plane on Node can be under these figures.   tsx bench/floor.mjs
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { serialize } from 'node:v8';
import { buildMesh, SCENARIOS } from '../../shared/tools/lib/meshes.mjs';
import { freePort, start, until, usage } from '../../shared/tools/lib/process.mjs';
import { connectProxy, nodeOf } from '../../shared/tools/lib/proxy.mjs';
import { framed } from '../src/xds/grpc-stream.ts';
import { CLI, report } from './measure.mjs';
import { scratch } from './meshes.mjs';
import { inBatches, inFiles } from './stages.mjs';

const ROUNDS = 7;
const KINDS = ['route', 'endpoint'];
const REST_MS = 300;
const LOG = join(scratch, 'floor.log');

const firstSynced = (port, pod, onResponse) =>
  until('first config', async () => {
    const proxy = connectProxy(port, nodeOf(pod), onResponse);
    await proxy.synced;
    return proxy;
  });

/** What `serve` sends one proxy at first, and for a change of each kind. */
async function record(mesh) {
  const stage = await inFiles(mesh);
  const server = start(process.execPath, [CLI, 'serve', ...stage.args], LOG);
  const latest = new Map();
  const keep = (type, message) => latest.set(type.split('.').at(-1), Buffer.concat(framed([message])));
  const proxy = await firstSynced(Number(new URL((await stage.access()).url).port), mesh.connected[0], keep);
  const answers = [...latest];
  const changes = [];
  for (const kind of KINDS) {
    const change = mesh.changes[kind](0, 'mark0x');
    stage.change(change);
    await until(`a change of ${kind}`, () => latest.get(change.type).includes(change.mark));
    const reached = mesh.connected.filter(change.reaches).length;
    changes.push(...Array(ROUNDS).fill({ message: latest.get(change.type), reached }));
  }
  proxy.close();
  await server.stop();
  return { answers, changes };
}

async function replay(mesh, recording) {
  const [file, port] = [join(scratch, 'recording'), await freePort()];
  writeFileSync(file, serialize(recording));
  const began = performance.now();
  const server = start(process.execPath, [join(import.meta.dirname, 'replay-server.mjs'), file, String(port)], LOG);
  const cpu = () => usage(server.pid).cpu * 1000;
  const proxies = [await firstSynced(port, mesh.connected[0])];
  await inBatches(mesh.connected, 50, (pod) => {
    proxies.push(connectProxy(port, nodeOf(pod)));
    return proxies.at(-1).synced;
  });
  const figures = [performance.now() - began, cpu()];
  await sleep(REST_MS);
  for (const _ of KINDS) {
    const before = cpu();
    for (let round = 0; round < ROUNDS; round++) {
      process.kill(server.pid, 'SIGUSR2');
      await sleep(REST_MS);
    }
    figures.push(`${((cpu() - before) / ROUNDS).toFixed(1)} ms`);
  }
  figures.push(`${Math.round(usage(server.pid).peak)} MB`);
  for (const proxy of proxies) proxy.close();
  await server.stop();
  return figures;
}

report('', 'all synced', 'its CPU', 'route CPU', 'endpoint CPU', 'peak memory');
for (const [name, shape] of Object.entries(SCENARIOS)) {
  const mesh = buildMesh(shape);
  report(name, ...(await replay(mesh, await record(mesh))));
}
process.exit();
