import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, onTestFinished } from 'vitest';
import { CLI } from './mesh.ts';

/** Runs the built CLI to its end. */
export async function glassmesh(args: string[], input = '') {
  const child = spawn(process.execPath, [CLI, ...args], { timeout: 60_000 });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status, stdout, stderr };
}

/** A program that runs until it is stopped, or until the test ends. */
export function startProgram(command: string, args: string[]) {
  const child: ChildProcess = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'] });
  const closed = once(child, 'close');
  const program = {
    pid: child.pid,
    output: '',
    /** Resolves to the exit status. */
    async stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return (await closed)[0];
    },
  };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      program.output += chunk;
    });
  }
  onTestFinished(() => program.stop('SIGKILL'));
  return program;
}

function removedBy(hook: (remove: () => void) => void): string {
  const folder = mkdtempSync(join(tmpdir(), 'glassmesh-test-'));
  hook(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** It goes when the test ends. */
export const temporaryFolder = (): string => removedBy(onTestFinished);

/** It goes when the file's tests have ended, and after the `afterAll` hooks that follow this call. */
export const sharedFolder = (): string => removedBy(afterAll);
