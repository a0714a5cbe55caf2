import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';

export interface PrivateFolder {
  readonly path: string;
  remove(): Promise<void>;
}

/** A new folder that only this user can open. It goes when this process ends, however that ends. */
export async function createPrivateFolder(parent: string): Promise<PrivateFolder> {
  const path = await mkdtemp(join(parent, 'glassmesh-'));
  const remover = spawn('/bin/sh', ['-c', 'read _; command -p rm -rf -- "$1"', 'glassmesh', path], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const removed = once(remover, 'exit');
  return {
    path,
    async remove() {
      remover.stdin.end();
      await removed;
    },
  };
}
