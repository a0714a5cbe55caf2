import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { vi } from 'vitest';
import { CLI } from './mesh.ts';

/** A running `glassmesh dashboard`, on a free port. */
export async function startDashboard(args: string[], env = {}) {
  const child = spawn(process.execPath, [CLI, 'dashboard', '--listen', '0', ...args], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const closed = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      output += chunk;
    });
  }
  await vi.waitUntil(() => output.includes('Ctrl-C') || child.exitCode !== null, 100_000);
  const url = /The dashboard is at (\S+)/.exec(output)?.[1];
  if (!url) throw new Error(`the dashboard did not start:\n${output}`);
  return {
    url,
    /** `path` is below /api/v1/. */
    ask: async (path: string) => (await fetch(`${url}api/v1/${path}`)).json(),
    /** Resolves to the exit status. */
    async stop() {
      child.kill();
      return (await closed)[0];
    },
  };
}

export type Dashboard = Awaited<ReturnType<typeof startDashboard>>;
