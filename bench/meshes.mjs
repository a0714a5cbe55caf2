// The inputs that the benchmarks run on.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const SHARED = fileURLToPath(new URL('../../shared/', import.meta.url));

export const scratch = mkdtempSync(join(tmpdir(), 'glassmesh-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export function bookinfo(copy = 'bookinfo') {
  const folder = join(scratch, copy);
  cpSync(join(SHARED, 'conformance/real/bookinfo'), folder, { recursive: true });
  return folder;
}

/** A generated mesh in one file: `scoped`, `flat` or `gateway`. At scale 1 the first two have 1,000 services. */
export function generated(shape, scale = 1) {
  const folder = join(scratch, `${shape}-${scale}`);
  mkdirSync(folder, { recursive: true });
  const text = execFileSync(process.execPath, [join(SHARED, 'tools/mesh'), shape, String(scale)], {
    maxBuffer: 1 << 30,
  });
  writeFileSync(join(folder, 'mesh.yaml'), text);
  return folder;
}

/** A copy of a mesh with the first occurrence of a text replaced. */
export function edited(folder, text, replacement) {
  const copy = `${folder}-edited`;
  cpSync(folder, copy, { recursive: true });
  const files = readdirSync(copy).map((name) => join(copy, name));
  const file = files.find((path) => path.endsWith('.yaml') && readFileSync(path, 'utf8').includes(text));
  writeFileSync(file, readFileSync(file, 'utf8').replace(text, replacement), { mode: 0o644 });
  return copy;
}
