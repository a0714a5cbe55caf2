import { spawnSync } from 'node:child_process';
import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/resources/limits.ts';
import { temporaryFolder } from '../support/cli.ts';
import { envoyFilter, patch } from '../support/compile.ts';
import { deployment, istio, service, to, toYaml } from '../support/manifests.ts';
import { CLI } from '../support/mesh.ts';

const MIB = 1 << 20;
const times = (count: number, make: (at: number) => string, separator = '---\n') =>
  Array.from({ length: count }, (_, at) => make(at)).join(separator);
const settings = (at: number | string, more = '') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c${at}}\n${more}`;
const doubling = (count: number) =>
  `a0: &a0 [x, x]\n${times(count, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]\n`, '')}`;
const beside = (object: object) => toYaml([deployment('web'), service('web'), object]);

/** A number stands for a file of that many zero bytes. */
test.each<[string, string, () => string | (string | number)[]]>([
  ['a large file', '64 MiB', () => [LIMITS.fileBytes + 1]],
  ['large files', '256 MiB', () => Array(5).fill(60 * MIB)],
  ['line ends', 'lines and values', () => settings(0, '\r\n'.repeat(30 * MIB))],
  ['a long document', '3 MiB', () => settings(0, `a: ${'x'.repeat(4 * MIB)}`)],
  ['nested YAML', '100 levels', () => settings(0, `a: ${'['.repeat(MIB)}`)],
  ['nested JSON', '100 levels', () => `{"a":${'['.repeat(1.9e6)}${']'.repeat(1.9e6)}}`],
  ['keys in JSON', '100000 keys', () => `{${times(1e6, (at) => `"${at}":0`, ',')}}`],
  ['unindented lines', 'read again', () => times(100, (at) => settings(at, `a: [\n${'1,\n'.repeat(300)}]\n`))],
  ['aliases', '100 times', () => doubling(40)],
  ['aliases in a long document', '1 MiB', () => `# ${'x'.repeat(20_000)}\n${doubling(40)}`],
  ['aliases in many documents', '4 MiB', () => times(5000, () => `# ${'x'.repeat(2000)}\n${doubling(13)}`)],
  ['documents', '200000 objects', () => 'a\n---\n'.repeat(LIMITS.objects + 1)],
  [
    'objects in two files',
    '200000 objects',
    () => ['a', 'b'].map((file) => times(150_000, (at) => settings(file + at))),
  ],
  [
    'objects in a List',
    '200000 objects',
    () => `{"kind":"List","items":[${times(300_000, () => '{"apiVersion":"v1","kind":"Pod"}', ',')}]}`,
  ],
  [
    'a regex in a route',
    '1024 bytes',
    () =>
      beside(
        istio('VirtualService', 'a', {
          hosts: ['web'],
          http: [{ match: [{ uri: { regex: 'a'.repeat(MIB) } }], route: [to('web')] }],
        }),
      ),
  ],
  [
    'a regex in a patch',
    '65536 characters',
    () =>
      beside(
        envoyFilter('a', [
          patch('HTTP_ROUTE', 'MERGE', {}, { match: { safe_regex: { regex: '(a|b)*'.repeat(400_000) } } }),
        ]),
      ),
  ],
])('%s past the limit is refused in a small heap', (_, words, make) => {
  const folder = temporaryFolder();
  const files = [make()].flat().flatMap((content, at) => {
    const file = join(folder, `${at}.yaml`);
    writeFileSync(file, typeof content === 'string' ? content : '');
    if (typeof content === 'number') truncateSync(file, content);
    return ['-f', file];
  });
  // Seconds of CPU, which a loaded machine does not stretch.
  const command = [
    '-c',
    'ulimit -t 5; exec "$@"',
    'sh',
    process.execPath,
    '--max-old-space-size=512',
    CLI,
    'analyze',
    ...files,
  ];
  const { status, stdout, stderr } = spawnSync('sh', command, { encoding: 'utf8' });
  expect(stdout + stderr).toMatch(/^error.* past the limit of /m);
  expect(stdout + stderr).toContain(words);
  expect([1, 2]).toContain(status);
});

test('the manual states every limit', () => {
  const page = readFileSync('docs/limits.md', 'utf8');
  const spellings = (value: number) => [value.toLocaleString('en'), `${value / 1024} KiB`, `${value / MIB} MiB`];
  const unstated = Object.entries(LIMITS).filter(
    ([, value]) => !spellings(value).some((text) => page.includes(` ${text}`)),
  );
  expect(unstated).toEqual([]);
});
