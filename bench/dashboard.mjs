// Times what each view of the dashboard waits for, at 2,000 proxies.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, report } from './measure.mjs';
import { generated } from './meshes.mjs';
import { timeUntil } from './up.mjs';

const QUESTIONS = {
  'graph, proxies': 'graph',
  findings: 'analyze',
  EnvoyFilters: 'matrix',
  "a proxy's picture": 'picture?proxy=app-0-v1.team-0',
  "another proxy's picture": 'picture?proxy=app-1-v1.team-1',
  "a listener's fields": 'blame?proxy=app-0-v1.team-0&type=listener&name=virtualInbound',
  'a source line': 'source?object=EnvoyFilter/istio-system/stamp',
  trace: 'trace?from=app-0-v1.team-0&url=http://app-0:8000/',
};

const folder = generated('scoped');
const began = performance.now();
const child = spawn(process.execPath, [CLI, 'dashboard', '-f', folder, '--listen', '0'], {
  stdio: ['ignore', 'pipe', 'ignore'],
});
process.once('exit', () => child.kill());
const [address] = /http\S+/.exec(await once(child.stdout, 'data'));
report('dashboard prints its address', performance.now() - began);

const ask = async (path) => (await fetch(`${address}api/v1/${path}`)).json();
async function time(question) {
  const asked = performance.now();
  const { error } = await ask(`page/${question}`);
  if (error) throw new Error(error.message);
  return performance.now() - asked;
}
async function timeAll() {
  const times = [];
  for (const question of Object.values(QUESTIONS)) times.push(await time(question));
  return times;
}
async function edit(text, replacement) {
  const [file, { length }] = [join(folder, 'mesh.yaml'), await ask('history')];
  writeFileSync(file, readFileSync(file, 'utf8').replace(text, replacement));
  return timeUntil(async () => (await ask('history')).length > length);
}

const first = await timeAll();
const again = await timeAll();
await edit('"timeout": "5s"', '"timeout": "6s"');
report('from a save to its entry in the history', await edit('"timeout": "6s"', '"timeout": "7s"'));
const changed = await timeAll();
report('View', 'first', 'again', 'after a save');
for (const [at, view] of Object.keys(QUESTIONS).entries()) report(view, first[at], again[at], changed[at]);
child.kill();
