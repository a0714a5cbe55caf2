import { EventEmitter, once } from 'node:events';
import { basename, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { watch } from 'chokidar';
import { GlassmeshError } from '../../base/error.ts';
import { isWanted } from '../../sources/list-files.ts';
import { printDiagnostics } from '../output/diagnostics.ts';

/** One save makes several events. */
const SETTLE_MS = 100;

/** Runs now and after each save, until a signal ends the process. A save during a run causes one more. */
export async function watchAndRun(paths: readonly string[], run: () => Promise<unknown>): Promise<never> {
  if (paths.includes('-')) throw new GlassmeshError('bad-option', '--watch cannot follow standard input');
  const isRoot = (path: string): boolean => paths.some((root) => resolve(root) === resolve(path));
  const saves = new EventEmitter();
  const watcher = watch([...paths], {
    ignoreInitial: true,
    ignored: (path, stats) => !isWanted(basename(path), stats) && !isRoot(path) && !path.endsWith('.baseline'),
  });
  watcher.on('all', () => saves.emit('save')).on('error', () => {});
  await new Promise<void>((ready) => watcher.once('ready', ready));
  for (;;) {
    const saved = once(saves, 'save');
    await run().catch((error) => {
      if (!(error instanceof GlassmeshError)) throw error;
      printDiagnostics([error.diagnostic]);
    });
    process.stderr.write('Waiting for a file to be saved. Ctrl-C stops.\n');
    await saved;
    await sleep(SETTLE_MS);
    process.stderr.write('\n');
  }
}
