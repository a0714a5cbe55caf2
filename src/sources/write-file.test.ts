import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../test/support/cli.ts';
import { createFile, writePrivately } from './write-file.ts';

test('a link stays a link, and a pipe a pipe', async () => {
  const folder = temporaryFolder();
  const [file, link, pipe] = ['file', 'link', 'pipe'].map((name) => join(folder, name));
  writeFileSync(file, 'old');
  symlinkSync('file', link);
  await writePrivately(link, 'new');
  expect([lstatSync(link).isSymbolicLink(), readFileSync(file, 'utf8')]).toEqual([true, 'new']);
  expect(statSync(file).mode & 0o777).toBe(0o600);

  execFileSync('mkfifo', [pipe]);
  const [read] = await Promise.all([readFile(pipe, 'utf8'), writePrivately(pipe, 'through')]);
  expect([read, statSync(pipe).isFIFO(), readdirSync(folder).length]).toEqual(['through', true, 3]);
});

test('a file that must be new never replaces one', async () => {
  const file = join(temporaryFolder(), 'file');
  await createFile(file, 'first');
  await expect(createFile(file, 'second')).rejects.toThrow('file already exists');
  expect(readFileSync(file, 'utf8')).toBe('first');
});
