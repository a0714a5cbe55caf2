// Times `up` on real Envoy: its start, a saved edit, and the commands that ask it.
// Bookinfo names no outside host, and requests go to the ports that `up` opens on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, report, sample, timeCommand } from './measure.mjs';
import { bookinfo, scratch } from './meshes.mjs';

const folder = bookinfo('running');
const stateFile = join(scratch, 'state.json');

async function timeUntil(holds) {
  const began = performance.now();
  while (!(await holds())) {
    if (performance.now() - began > 60_000) throw new Error('gave up waiting');
    await sleep(1);
  }
  return performance.now() - began;
}

async function startUp() {
  rmSync(stateFile, { force: true });
  const child = spawn(process.execPath, [CLI, 'up', '-f', folder, '--state-file', stateFile], { stdio: 'ignore' });
  const milliseconds = await timeUntil(() => existsSync(stateFile));
  return {
    milliseconds,
    stop() {
      child.kill();
      return once(child, 'close');
    },
    ...JSON.parse(readFileSync(stateFile, 'utf8')),
  };
}

async function reviewerFor(httpProxy, user) {
  const [host, port] = httpProxy.split(':');
  const headers = { host: 'reviews:9080', 'end-user': user };
  const [response] = await once(get({ host, port, path: 'http://reviews:9080/', headers }), 'response');
  return JSON.parse(Buffer.concat(await response.toArray())).pod;
}

report('`up` on bookinfo', 'median');
report(
  'start until every proxy serves',
  await sample(async () => {
    const mesh = await startUp();
    await mesh.stop();
    return mesh.milliseconds;
  }),
);

const mesh = await startUp();
try {
  const { httpProxy } = Object.entries(mesh.workloads).find(([id]) => id.startsWith('productpage'))[1];
  const files = readdirSync(folder).map((name) => join(folder, name));
  const file = files.find((path) => path.endsWith('.yaml') && readFileSync(path, 'utf8').includes('exact: jason'));
  const original = readFileSync(file, 'utf8');
  let edits = 0;
  const saveEdit = async () => {
    const user = `user${++edits}`;
    await sleep(150);
    writeFileSync(file, original.replace('exact: jason', `exact: ${user}`));
    return timeUntil(async () => (await reviewerFor(httpProxy, user)).startsWith('reviews-v2'));
  };
  report('a saved route until a request takes it', await sample(saveEdit, 15));
  for (const command of [
    ['proxy-status'],
    ['pc', 'all', 'productpage'],
    ['render'],
    ['explain'],
    ['analyze'],
    ['history'],
  ]) {
    report(`${command.join(' ')} --server`, await timeCommand(...command, '--server', mesh.server));
  }
} finally {
  await mesh.stop();
}
