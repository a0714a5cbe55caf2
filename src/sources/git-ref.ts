import { spawnSync } from 'node:child_process';
import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { compareText, unique, uniqueBy } from '../base/collections.ts';
import { GlassmeshError } from '../base/error.ts';
import { LIMITS } from '../resources/limits.ts';
import type { FileContent } from './file-version.ts';
import { isManifest, isWanted } from './list-files.ts';
import { tooLarge } from './size-limits.ts';
import { decodeText } from './text-file.ts';

const MOST_BYTES = 8 * LIMITS.fileBytes;
const LINK_MODE = '120000';

function git(folder: string, args: readonly string[], input?: string): Buffer {
  const { stdout, stderr, status, error } = spawnSync('git', ['-C', folder, ...args], { input, maxBuffer: MOST_BYTES });
  if (status === 0) return stdout;
  if (error) throw new GlassmeshError('git-failed', `cannot run git: ${error.message}`, { cause: error });
  throw new GlassmeshError('git-failed', `git cannot read ${folder}: ${String(stderr).trim().split('\n')[0]}`, {
    help: '--base-ref takes a commit of the repository that holds the files of -f; a shallow clone must fetch it first',
  });
}

interface GitObject {
  readonly id: string;
  readonly type: string;
  readonly bytes: Buffer;
}

/** The object behind each name, through symbolic links. None for one that is missing. */
function readObjects(folder: string, names: readonly string[]): (GitObject | undefined)[] {
  const output = git(folder, ['cat-file', '--batch', '--follow-symlinks'], names.map((name) => `${name}\n`).join(''));
  let at = 0;
  return names.map(() => {
    const start = output.indexOf('\n', at) + 1;
    // `ID TYPE SIZE`, or for a link that leads nowhere `WHY SIZE`, or `NAME missing`.
    const [, id = '', type, size] = /^(\w+) (?:(\w+) )?(\d+)\n$/.exec(output.toString('utf8', at, start)) ?? [];
    at = size === undefined ? start : start + Number(size) + 1;
    return type ? { id, type, bytes: output.subarray(start, at - 1) } : undefined;
  });
}

/** Folder by folder, as `listFiles` orders them. */
const byPath = (a: string, b: string): number => compareText(a.replaceAll('/', '\0'), b.replaceAll('/', '\0'));

const isMeant = (path: string): boolean => path.split('/').every((part) => isWanted(part));

function contentOf(name: string, { bytes }: GitObject, incidental: boolean): FileContent {
  return bytes.length > LIMITS.fileBytes
    ? { name, failure: tooLarge(name) }
    : { name, text: decodeText(bytes), incidental };
}

/** `spec` is `TREE:PATH`, and `within` holds the folders around it, to which a link may lead back. */
function readFolder(folder: string, spec: string, id: string, name: string, within: readonly string[]): FileContent[] {
  if (within.includes(id)) return [];
  const entries = String(git(folder, ['ls-tree', '-r', '-z', '--full-tree', id]))
    .split('\0')
    .flatMap((line) => {
      const [, mode, blob = '', path = ''] = /^(\d+) blob (\w+)\t(.*)$/.exec(line) ?? [];
      const isLink = mode === LINK_MODE;
      const own = `${spec}${spec.endsWith(':') ? '' : '/'}${path}`;
      return mode && isMeant(path) && (isLink || isManifest(path)) ? [{ path, own, wanted: isLink ? own : blob }] : [];
    })
    .sort((a, b) => byPath(a.path, b.path));
  const found = readObjects(
    folder,
    entries.map(({ wanted }) => wanted),
  );
  return entries.flatMap(({ path, own }, at) => {
    const object = found[at];
    if (object?.type === 'tree') return readFolder(folder, own, object.id, join(name, path), [...within, id]);
    return object && isManifest(path) ? [contentOf(join(name, path), object, true)] : [];
  });
}

function locate(path: string): readonly [folder: string, file: string] {
  const real = realpathSync(path);
  return statSync(real).isDirectory() ? [real, ''] : [dirname(real), basename(real)];
}

/** The id of the commit that a ref means now, in the repository that holds `path`. */
export function commitOf(ref: string, path: string): string {
  const [commit] = /^[^\n\0]+$/.test(ref) ? readObjects(locate(path)[0], [`${ref}^{commit}`]) : [];
  if (commit) return commit.id;
  throw new GlassmeshError('unknown-ref', `the repository of ${path} has no commit ${JSON.stringify(ref)}`, {
    help: 'name a branch, a tag or a commit; a shallow clone must fetch it first',
  });
}

function readPath(ref: string, path: string): FileContent[] {
  const [folder, file] = locate(path);
  const prefix = String(git(folder, ['rev-parse', '--show-prefix'])).replace(/\n$/, '');
  const spec = `${commitOf(ref, path)}:${posix.join(prefix, file).replace(/\/$|^\.$/, '')}`;
  const [object] = readObjects(folder, [spec]);
  const name = `${ref}:${path}`;
  if (object?.type === 'tree') return readFolder(folder, spec, object.id, name, []);
  return object ? [contentOf(name, object, false)] : [];
}

/** The files that these paths held at a git ref. A path that did not exist then holds none. */
export function readAtRef(ref: string, paths: readonly string[]): FileContent[] {
  const stream = paths.find((path) => path === '-' || statSync(path).isFIFO());
  if (stream) {
    throw new GlassmeshError('bad-option', `--base-ref needs files in a repository, and -f ${stream} is a stream`, {
      help: 'for generated manifests, save the old ones and name them with --base',
    });
  }
  const contents = unique(paths).flatMap((path) => readPath(ref, path));
  return uniqueBy(contents, ({ name }) => name);
}
