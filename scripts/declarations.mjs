// Writes the type declarations that `exports` in package.json names, with those that they import and no others.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';

const OUT = 'dist/types';
const tsc = (...args) => execFileSync('tsc', args, { encoding: 'utf8' });

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const all = mkdtempSync(join(tmpdir(), 'glassmesh-types-'));
try {
  tsc('--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--noCheck', '--rootDir', '.', '--outDir', all);
  // tsc does not copy the declarations that it is given.
  cpSync('generated', join(all, 'generated'), { recursive: true, filter: (path) => !/(?<!\.d)\.ts$/.test(path) });

  const entries = Object.values(exports).flatMap(({ types }) => (types ? join(all, relative(OUT, types)) : []));
  const needed = tsc('--ignoreConfig', '--listFilesOnly', '--module', 'preserve', ...entries).split('\n');
  rmSync(OUT, { recursive: true, force: true });
  for (const path of needed.filter((path) => path.startsWith(all))) cpSync(path, join(OUT, relative(all, path)));
} finally {
  rmSync(all, { recursive: true });
}
