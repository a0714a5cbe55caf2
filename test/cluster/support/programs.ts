import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const running = new Set<ReturnType<typeof spawn>>();
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
});

/** A program that runs until it is stopped. Without a log file, what it prints is kept. */
export function startDaemon(command: string, args: string[], { log = '', env = {} } = {}) {
  const out = log ? openSync(log, 'a') : 'pipe';
  const child = spawn(command, args, { stdio: ['ignore', out, out], env: { ...process.env, ...env } });
  running.add(child);
  const closed = once(child, 'close').finally(() => running.delete(child));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on('data', (chunk) => {
      output += chunk;
    });
  }
  return {
    output: () => output,
    hasEnded: () => !running.has(child),
    /** Resolves to the exit status. */
    async stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return (await closed)[0];
    },
  };
}

export async function runProgram(command: string, args: string[], input = '', env = {}) {
  const child = spawn(command, args, { timeout: 150_000, env: { ...process.env, ...env } });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status, stdout, stderr };
}

/** Its standard output. Throws if it fails. */
export async function mustRun(...args: Parameters<typeof runProgram>) {
  const { status, stdout, stderr } = await runProgram(...args);
  if (status !== 0) throw new Error(`${args[0]} ${args[1].join(' ')} failed: ${stderr}`);
  return stdout;
}

/** The first truthy value of `probe`, which may throw meanwhile. */
export async function until<Value>(what: string, probe: () => Value | Promise<Value>, seconds = 120) {
  let cause: unknown;
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(50)) {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(`${what} did not come within ${seconds} s`, { cause });
}
