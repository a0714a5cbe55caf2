// Timing, and the table that the benchmarks print.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Up to `most` samples, but no more than fit in a few seconds. */
export async function sample(measure, most = 7) {
  const samples = [];
  const deadline = performance.now() + 4000;
  do samples.push(await measure());
  while (samples.length < most && performance.now() < deadline);
  return median(samples);
}

/** Milliseconds from starting Node with these arguments until it ends. Its output is read and dropped. */
export async function timeNode(args) {
  const began = performance.now();
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'pipe'] });
  child.stdout.resume();
  const errors = child.stderr.toArray();
  const [status] = await once(child, 'close');
  // Status 1 is a finding or a difference.
  if (status > 1) throw new Error(`${args.join(' ')} failed:\n${Buffer.concat(await errors)}`);
  return performance.now() - began;
}

export const timeCommand = (...args) => sample(() => timeNode([CLI, ...args]));

export function report(what, ...figures) {
  const cells = figures.map((figure) => (typeof figure === 'number' ? `${Math.round(figure)} ms` : (figure ?? '-')));
  console.log(what.padEnd(46) + cells.map((cell) => cell.padStart(14)).join(''));
}
