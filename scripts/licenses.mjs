import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copyright)/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  const by = author ? `, by ${author.name ?? author}` : '';
  return [`${name} ${version} (${license})${by}`, ...texts].join('\n\n');
}

/** The build holds copies of its libraries, and their licences ask that the notices go with each copy. */
export function writeLicenses(bundledFiles, out) {
  const folders = new Set(bundledFiles.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = ['This folder holds bundled copies of these packages.', ...[...folders].sort().map(noticeOf)];
  writeFileSync(out, `${notices.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
}
