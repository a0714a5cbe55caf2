import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startDaemon, until } from '../cluster/support/programs.ts';
import { CLI } from '../support/mesh.ts';

let running: { up: ReturnType<typeof startDaemon>; folder: string } | undefined;

/** The state file of the example under `up`, for the pages that take a running mesh for granted. */
export async function sharedMesh() {
  if (!running) {
    const folder = mkdtempSync(join(tmpdir(), 'manual-'));
    running = { folder, up: startDaemon(process.execPath, [CLI, 'up', '--state-file', join(folder, 'up.json')]) };
  }
  const { up, folder } = running;
  await until('the example', () => up.output().includes('Ctrl-C'));
  return JSON.parse(readFileSync(join(folder, 'up.json'), 'utf8'));
}

export async function stopSharedMesh() {
  if (!running) return;
  await running.up.stop();
  rmSync(running.folder, { recursive: true });
}
