import { execFileSync } from 'node:child_process';

/** Every live process. One that has ended but was not yet reaped does not count. */
export function liveProcesses() {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
    .trim()
    .split('\n');
  return lines
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith('Z'))
    .map(([pid, parent, , ...args]) => ({ pid: Number(pid), parent: Number(parent), args: args.join(' ') }));
}

export function descendantsOf(pid: number | undefined, all = liveProcesses()): typeof all {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

/** Those of the processes that still run. */
export function survivors(processes: ReturnType<typeof liveProcesses>) {
  return liveProcesses().filter((live) => processes.some(({ pid, args }) => live.pid === pid && live.args === args));
}
