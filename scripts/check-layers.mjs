// Holds the import order of docs/architecture.md: a folder imports only from those before it, and a pure one does no I/O.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';

const PURE = 'base envoy resources lower mesh view generate patch adapt verify compile inspect'.split(' ');
const WITH_IO = 'sources identity xds mixer kubernetes agent server library local cli dashboard'.split(' ');
const ORDER = [...PURE, ...WITH_IO];
// Node modules of which the pure folders use only computation.
const COMPUTATION = ['node:buffer', 'node:crypto', 'node:net', 'node:querystring', 'node:util'];
const IMPURE = /\b(?:process\.\w|Date\.now|new Date\(\)|performance\.now|Math\.random|setTimeout|console\.\w)/;

const folderOf = (path) => relative('src', path).split(sep)[0];

function* faultsOf(path) {
  const folder = folderOf(path);
  if (!ORDER.includes(folder)) yield 'its folder has no place in the order';
  const text = readFileSync(path, 'utf8');
  const isPure = PURE.includes(folder);
  for (const [, name] of text.matchAll(/(?:\bfrom |\bimport\(?\s*)'([^'\n]+)'/g)) {
    const target = name.startsWith('.') ? folderOf(join(dirname(path), name)) : undefined;
    if (ORDER.indexOf(target) > ORDER.indexOf(folder)) yield `imports ${name}, which comes later`;
    if (isPure && name.startsWith('node:') && !COMPUTATION.includes(name)) yield `imports ${name}, but must be pure`;
  }
  if (isPure && IMPURE.test(text)) yield `uses ${IMPURE.exec(text)[0]}, but must be pure`;
}

const files = readdirSync('src', { recursive: true })
  .filter((name) => /\.tsx?$/.test(name) && !name.endsWith('.test.ts'))
  .map((name) => join('src', name));
const faults = files.flatMap((path) => [...faultsOf(path)].map((fault) => `${path}: ${fault}`));
console.log(faults.length ? faults.join('\n') : `${files.length} files keep the import order`);
process.exitCode = faults.length ? 1 : 0;
