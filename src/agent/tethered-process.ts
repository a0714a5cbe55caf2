import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';

export interface Program {
  readonly command: string;
  readonly args: readonly string[];
  /**
   * Receives both output streams, which are otherwise this process's own. Envoy opens `/dev/stdout` by name, which
   * fails on Node's pipes: they are sockets.
   */
  readonly logFile?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly cwd?: string;
}

export interface TetheredProcess {
  readonly pid: number | undefined;
  /** How it ended, such as `status 1` or `signal SIGKILL`. Its children end with it. */
  readonly ended: Promise<string>;
  /** Asks it to end, and insists after a moment. */
  stop(): Promise<void>;
}

const GRACE_MS = 2000;

// Descriptor 3 closes when this process ends, however it ends. A watcher in the program's group then kills the group.
const TETHER = `(trap '' TERM INT HUP; read _ <&3; kill -KILL 0) & exec "$@" 3<&-`;

/** Starts a program that cannot outlive this process, and neither can its children. */
export function startTethered({ command, args, logFile, env, cwd }: Program): TetheredProcess {
  const log = logFile ? openSync(logFile, 'a') : 'inherit';
  const child = spawn('/bin/sh', ['-c', TETHER, 'glassmesh', command, ...args], {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', log, log, 'pipe'],
  });
  if (log !== 'inherit') closeSync(log);

  let running = true;
  const signalGroup = (signal: NodeJS.Signals): void => {
    try {
      if (running && child.pid) process.kill(-child.pid, signal);
    } catch {
      // The group is empty already.
    }
  };
  const ended = new Promise<string>((resolve) => {
    child.once('error', (error) => resolve(error.message));
    child.once('exit', (status, signal) => resolve(signal ? `signal ${signal}` : `status ${status}`));
  }).finally(() => {
    signalGroup('SIGKILL');
    running = false;
    child.stdio[3]?.destroy();
  });

  return {
    pid: child.pid,
    ended,
    async stop() {
      signalGroup('SIGTERM');
      const insist = setTimeout(() => signalGroup('SIGKILL'), GRACE_MS);
      await ended;
      clearTimeout(insist);
    },
  };
}
