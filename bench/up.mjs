// Starts `up`, and asks what it runs. Requests go to the ports that it opens on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI } from './measure.mjs';
import { scratch } from './meshes.mjs';

export async function timeUntil(holds) {
  const began = performance.now();
  while (!(await holds())) {
    if (performance.now() - began > 60_000) throw new Error('gave up waiting');
    await sleep(1);
  }
  return performance.now() - began;
}

export async function startUp(folder) {
  const stateFile = join(scratch, 'state.json');
  rmSync(stateFile, { force: true });
  const child = spawn(process.execPath, [CLI, 'up', '-f', folder, '--state-file', stateFile], { stdio: 'ignore' });
  process.once('exit', () => child.kill());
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

export async function ask(address, path, headers) {
  const [host, port] = address.split(':');
  const [response] = await once(get({ host, port, path, headers }), 'response');
  return { status: response.statusCode, body: Buffer.concat(await response.toArray()) };
}
