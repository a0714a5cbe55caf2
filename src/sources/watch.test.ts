import { mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { readFiles } from './files.ts';
import { watchFiles } from './watch.ts';

const config = (name, value = 'one') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata: {value: ${value}}\n`;

let folder: string;
let watched: Awaited<ReturnType<typeof watchFiles>> | undefined;
const at = (name) => join(folder, name);

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'glassmesh-'));
});
afterEach(async () => {
  await watched?.close();
  rmSync(folder, { recursive: true });
});

const describeChanges = (changes) =>
  changes
    .filter(({ kind }) => kind === 'ConfigMap')
    .map(({ id, resource }) => `${id.split('/')[2]}=${resource?.data.value}`);

/** Gives a function that waits until exactly the given changes have come. */
async function watch(path) {
  const seen = [];
  watched = await watchFiles({ paths: [path], target: 'glassmesh' }, ({ changes, diagnostics }) => {
    seen.push(
      ...describeChanges(changes),
      ...diagnostics.filter(({ severity }) => severity === 'error').map(({ code }) => code),
    );
  });
  return async (...expected) => {
    await vi.waitFor(() => expect(seen).toEqual(expected), { timeout: 20_000, interval: 10 });
    seen.length = 0;
  };
}

test('a folder gives each manifest once, and nothing else', async () => {
  mkdirSync(at('déjà vu'));
  writeFileSync(at('déjà vu/b.YML'), config('b'));
  writeFileSync(at('a.yaml'), `\ufeff${config('a')}`);
  writeFileSync(at('.hidden.yaml'), config('hidden'));
  writeFileSync(at('a.yaml~'), config('backup'));
  writeFileSync(at('tsconfig.json'), '{ // not: even: YAML');
  symlinkSync(at('a.yaml'), at('link.yaml'));
  symlinkSync(folder, at('loop'));
  const inputs = await readFiles({ paths: [folder, at('a.yaml')], target: 'glassmesh' });
  expect(describeChanges(inputs.changes)).toEqual(['a=one', 'b=one']);
  expect(inputs.diagnostics()).toEqual([]);
});

test('a missing file and UTF-16 are named as such', async () => {
  const options = { paths: [at('a.yaml')], target: 'glassmesh' } as const;
  await expect(readFiles(options)).rejects.toThrow(/a\.yaml: no such file/);
  writeFileSync(at('a.yaml'), `\ufeff${config('a')}`, 'utf16le');
  const inputs = await readFiles(options);
  expect(inputs.broken()).toBe(true);
  expect(inputs.diagnostics()).toMatchObject([{ message: expect.stringContaining('UTF-16') }]);
});

test.each(['', 'a.yaml'])('every way to save is one change, watching "%s"', async (path) => {
  writeFileSync(at('a.yaml'), config('a'));
  const comes = await watch(at(path));

  writeFileSync(at('a.yaml'), '');
  await sleep(80);
  writeFileSync(at('a.yaml'), config('a', 'truncated'));
  await comes('a=truncated');

  writeFileSync(at('a.tmp'), config('a', 'renamed'));
  renameSync(at('a.tmp'), at('a.yaml'));
  await comes('a=renamed');

  renameSync(at('a.yaml'), at('a.yaml~'));
  writeFileSync(at('a.yaml'), config('a', 'backup'));
  await comes('a=backup');

  writeFileSync(at('a.yaml'), 'kind: [');
  await comes('yaml-syntax');
  rmSync(at('a.yaml'));
  await comes('a=undefined');
  writeFileSync(at('a.yaml'), config('a', 'back'));
  await comes('a=back');
});

test('a renamed file changes nothing, and a removed last document goes', async () => {
  writeFileSync(at('a.yaml'), `${config('a')}---\n${config('b')}`);
  const comes = await watch(folder);
  renameSync(at('a.yaml'), at('z.yaml'));
  writeFileSync(at('c.yaml'), config('c'));
  await comes('c=one');
  writeFileSync(at('z.yaml'), config('a'));
  await comes('b=undefined');
});

test('a mounted ConfigMap is followed through its swapped link', async () => {
  for (const version of ['one', 'two']) {
    mkdirSync(at(`..${version}`));
    writeFileSync(at(`..${version}/a.yaml`), config('a', version));
  }
  symlinkSync('..one', at('..data'));
  symlinkSync('..data/a.yaml', at('a.yaml'));
  const comes = await watch(folder);
  symlinkSync('..two', at('..next'));
  renameSync(at('..next'), at('..data'));
  await comes('a=two');
});

test('a file is a patch for as long as a kustomization names it, through a bad save too', async () => {
  writeFileSync(at('a.yaml'), config('a'));
  writeFileSync(at('patch.yaml'), config('a', 'patch'));
  const comes = await watch(folder);
  writeFileSync(at('kustomization.yaml'), 'patches: [{path: patch.yaml}]\n');
  await comes('a=one');
  writeFileSync(at('kustomization.yaml'), 'patches: [');
  await comes('yaml-syntax');
  rmSync(at('kustomization.yaml'));
  await comes('a=patch');
});
