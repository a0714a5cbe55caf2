import { basename, resolve } from 'node:path';
import { watch } from 'chokidar';
import { type FileOptions, readAll, refuseDump } from './files.ts';
import { Follower, type Update } from './follower.ts';
import { InputSet, type Inputs } from './input-set.ts';
import { isWanted, listFiles } from './list-files.ts';
import { load } from './texts.ts';

export type { Update };

export interface WatchedInputs extends Inputs {
  close(): Promise<void>;
}

/** One save makes several events. This is also longer than a file counts as too young to trust its stamp. */
const SETTLE_MS = 15;
/** Events do not come from every mount, nor from a folder that was replaced. */
const POLL_MS = 2000;

/** Reads the files, then reports each change to them. */
export async function watchFiles(options: FileOptions, onUpdate: (update: Update) => void): Promise<WatchedInputs> {
  const set = new InputSet(options);
  const files = listFiles(options.paths);
  const follower = new Follower(options.paths, files, set);
  const inputs = load(set, refuseDump(await readAll(files)));

  let noticedAt: number | undefined;
  let timer: NodeJS.Timeout | undefined;
  const lookIn = (delay: number): void => {
    clearTimeout(timer);
    timer = setTimeout(look, delay);
  };
  const look = (): void => {
    const update = follower.catchUp(noticedAt ?? performance.now());
    noticedAt = undefined;
    lookIn(Math.min(POLL_MS, (follower.nextDue ?? Number.POSITIVE_INFINITY) - performance.now() + 1));
    if (update) onUpdate(update);
  };
  const notice = (): void => {
    if (noticedAt !== undefined) return;
    noticedAt = performance.now();
    lookIn(SETTLE_MS);
  };

  const streams = new Set(['-', ...files.filter(({ type }) => type === 'stream').map(({ name }) => name)]);
  const roots = options.paths.filter((path) => !streams.has(path));
  const isRoot = (path: string): boolean => roots.some((root) => resolve(root) === resolve(path));
  const watcher = watch(roots, {
    ignoreInitial: true,
    ignored: (path, stats) => !isWanted(basename(path), stats) && !isRoot(path),
  });
  // chokidar holds back an event that follows another closely; the raw ones all come. After an error, polling goes on.
  watcher.on('all', notice).on('raw', notice).on('ready', notice).on('error', notice);
  lookIn(POLL_MS);

  const close = async (): Promise<void> => {
    const closing = watcher.close();
    clearTimeout(timer);
    await closing;
  };
  return { ...inputs, close };
}
