// Times `up` on real Envoy: its start, a saved edit, and the commands that ask it.
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { report, sample, timeCommand } from './measure.mjs';
import { bookinfo } from './meshes.mjs';
import { ask, startUp, timeUntil } from './up.mjs';

const folder = bookinfo('running');

async function reviewerFor(httpProxy, user) {
  const { body } = await ask(httpProxy, 'http://reviews:9080/', { host: 'reviews:9080', 'end-user': user });
  return JSON.parse(body).pod;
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
