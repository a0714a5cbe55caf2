import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

const isLinux = process.platform === 'linux';

const askPs = (column: string, pid: number): string =>
  execFileSync('ps', ['-o', `${column}=`, '-p', `${pid}`], { encoding: 'utf8' });

/** All that a process has used so far. Linux counts nanoseconds; macOS's `ps` gives hundredths of a second. */
export function cpuMicroseconds(pid: number): number {
  if (!isLinux)
    return (
      askPs('time', pid)
        .split(':')
        .reduce((sum, part) => sum * 60 + Number(part), 0) * 1e6
    );
  const tasks = `/proc/${pid}/task`;
  const times = readdirSync(tasks).map((task) => Number.parseFloat(readFileSync(`${tasks}/${task}/schedstat`, 'utf8')));
  return times.reduce((sum, time) => sum + time, 0) / 1000;
}

/** Envoy's own figure would leave out Lua's heap. The program's pages are shared, and would only add noise. */
export function memoryBytes(pid: number): number {
  const kibibytes = isLinux
    ? /^RssAnon:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]
    : askPs('rss', pid);
  return Number(kibibytes) * 1024;
}
