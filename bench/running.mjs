// Times `up` on real Envoy: its start, a saved edit, and the commands that ask it. Then the same commands on a large `serve`.
import { spawn } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, report, sample, timeCommand } from './measure.mjs';
import { bookinfo, generated, scratch } from './meshes.mjs';
import { deployments } from './offline-inputs.mjs';
import { ask, startUp, timeUntil } from './up.mjs';

const folder = bookinfo('running');

async function reviewerFor(httpProxy, user) {
  const { body } = await ask(httpProxy, 'http://reviews:9080/', { host: 'reviews:9080', 'end-user': user });
  return JSON.parse(body).pod;
}

async function timeQuestions(server, proxy) {
  for (const command of [['proxy-status'], ['pc', 'all', proxy], ['render'], ['explain'], ['analyze'], ['history']])
    report(`${command.join(' ')} --server`, await timeCommand(...command, '--server', server));
}

report('`up` on bookinfo', 'median');
report(
  'start until every proxy serves',
  await sample(async () => {
    const mesh = await startUp(folder);
    await mesh.stop();
    return mesh.milliseconds;
  }),
);
const large = await startUp(deployments(60));
await large.stop();
report('the same for 60 Deployments, once', large.milliseconds);

const mesh = await startUp(folder);
try {
  const { httpProxy } = Object.entries(mesh.workloads).find(([id]) => id.startsWith('productpage'))[1];
  const file = join(folder, 'virtual-service-reviews-test-v2.yaml');
  chmodSync(file, 0o644);
  const original = readFileSync(file, 'utf8');
  let edits = 0;
  const saveEdit = async () => {
    const user = `user${++edits}`;
    await sleep(150);
    writeFileSync(file, original.replace('exact: jason', `exact: ${user}`));
    return timeUntil(async () => (await reviewerFor(httpProxy, user)).startsWith('reviews-v2'));
  };
  report('a saved route until a request takes it', await sample(saveEdit, 15));
  await timeQuestions(mesh.server, 'productpage');
} finally {
  await mesh.stop();
}

console.log();
report('`serve` with 2,000 proxies, none connected', 'median');
const input = ['-f', generated('scoped'), '--state-dir', join(scratch, 'state')];
const serve = spawn(process.execPath, [CLI, 'serve', ...input], { stdio: ['ignore', 'pipe', 'ignore'] });
process.once('exit', () => serve.kill());
let output = '';
serve.stdout.on('data', (chunk) => {
  output += chunk;
});
const adminApi = () => /admin API: *(\S+)/.exec(output)?.[1];
report('start until it listens', await timeUntil(adminApi));
await timeQuestions(adminApi(), 'app-0-v1.team-0');
report('bootstrap', await timeCommand('bootstrap', 'app-0-v1.team-0', ...input, '--out', join(scratch, 'envoy.json')));
serve.kill();
