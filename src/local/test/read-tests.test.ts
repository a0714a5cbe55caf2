import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Validator } from '@cfworker/json-schema';
import { load } from 'js-yaml';
import { expect, onTestFinished, test } from 'vitest';
import { isTestFile } from '../../sources/test-file.ts';
import { testFileSchema } from './format.ts';
import { parseTests, readTests } from './read-tests.ts';

const EXAMPLE = readFileSync('example/shop.test.yaml', 'utf8');
const REQUEST = 'request: { from: a, url: "http://b/" }';
const schema = new Validator(JSON.parse(JSON.stringify(testFileSchema())), '7');
const fileOf = (...lines: string[]) => `tests:\n  - name: one\n${lines.map((line) => `    ${line}\n`).join('')}`;

test.each([
  [[REQUEST, 'expect: { staus: 200 }'], 4, 'tests[0].expect.staus is not a known field'],
  [[REQUEST, 'expect:', '  status: "200"'], 5, 'must be a whole number'],
  [[REQUEST, 'expect:', '  pod: a', '  status:'], 6, 'status is empty'],
  [[REQUEST, 'expect:', '  headers:', '    server: null'], 5, 'must not be empty'],
  [[REQUEST, 'expect: { body: [a] }'], 4, 'must be a string, or'],
  [[REQUEST, 'expect: { body: { regex: "(?=a)" } }'], 4, 'is not valid RE2'],
  [[REQUEST, 'expect: { split: { a: 90, b: 20 } }'], 4, 'adds up to 110'],
  [[REQUEST, 'expect: { grpcStatus: 0 }'], 4, 'cannot be set unless the URL is grpc'],
  [[REQUEST, 'expect: { logs: [{ proxy: a }] }'], 4, 'needs one of contains, regex'],
  [[REQUEST], 2, 'expect is required with a request'],
  [['expect: { status: 200 }', 'cost: { cpu: 1% }'], 3, 'cannot be set without a request'],
  [[], 2, 'needs one of config, request, cost'],
  [['request: { from: a, url: "b/c" }', 'expect: { status: 200 }'], 3, 'is not a URL that can be called'],
  [['request: { from: a, url: "tcp://b" }', 'expect: { pod: b }'], 3, 'is not a URL that can be called'],
  [['request: { from: a, url: "http://b", headers: { a: "1\\r\\nb: 2" } }'], 3, 'no header can carry'],
  [['request: { from: a, url: "http://b", timeout: soon }'], 3, 'must be a duration'],
  [['request: { from: a, url: "http://b", repeat: 1000000 }'], 3, 'at most 100000'],
  [['config: [{ patch: a }]'], 3, 'appliesTo is required with patch'],
  [['config: [{ proxy: a, field: b }]'], 3, 'needs one of is, absent'],
  [['config: [{ proxy: a, filter: b, is: c }]'], 3, 'is cannot be set with filter'],
  [['config: [{ baseline: ../mesh.yaml }]'], 3, 'ends in .baseline'],
  [['cost: { cpu: much }'], 3, 'such as 20%'],
  [['cost: { filter: a }'], 3, 'needs one of cpu'],
  [['cost: { cpu: 1% }', 'cost: { cpu: 2% }'], 4, 'is a duplicate'],
])('%j is a mistake on line %i', (lines, line, message) => {
  expect(parseTests('a.test.yaml', fileOf(...lines)).diagnostics).toMatchObject([
    { severity: 'error', file: 'a.test.yaml', line, message: expect.stringContaining(message) },
  ]);
});

test('two tests cannot share a name', () => {
  const text = `${fileOf('cost: { cpu: 1% }')}  - { name: one, cost: { cpu: 2% } }\n`;
  expect(parseTests('a.test.yaml', text).diagnostics).toMatchObject([{ line: 4, severity: 'error' }]);
});

test('CRLF, several documents and anchors give the same tests', () => {
  const read = (text: string) => parseTests('a', text).tests.map(({ spec, place }) => [spec, place.location.line]);
  expect(read(EXAMPLE.replaceAll('\n', '\r\n'))).toEqual(read(EXAMPLE));
  const shared = `${fileOf('cost: &cheap { cpu: 1% }')}  - { name: two, cost: *cheap }\n---\n${fileOf('cost: { p50: 1ms }')}`;
  expect(read(shared)).toMatchObject([
    [{ name: 'one' }, 2],
    [{ cost: { cpu: '1%' } }, 4],
    [{ name: 'one' }, 7],
  ]);
});

function readSaved(content: string | Buffer) {
  const folder = mkdtempSync(join(tmpdir(), 'glassmesh-tests-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'a.test.yaml'), content);
  return readTests([folder], false);
}

test('files that were joined with their byte-order marks give all their tests', async () => {
  const part = `\ufeff${fileOf('cost: { cpu: 1% }')}`;
  const [file] = await readSaved(`${part}---\n${part}\ufeff---\n${fileOf('cost: { cpu: 2% }')}`);
  expect(file?.diagnostics).toEqual([]);
  expect(file?.tests.map(({ place }) => place.location.line)).toEqual([2, 6, 10]);
});

test('a file in UTF-16 is refused with its cause', async () => {
  const littleEndian = Buffer.from(`\ufeff${EXAMPLE}`, 'utf16le');
  for (const bytes of [littleEndian, Buffer.from(littleEndian).swap16()])
    expect(await readSaved(bytes)).toMatchObject([
      { tests: [], diagnostics: [{ severity: 'error', message: expect.stringContaining('UTF-16') }] },
    ]);
});

test('the JSON Schema takes the example, and refuses an unknown field and a wrong type', () => {
  expect(schema.validate(load(EXAMPLE)).errors).toEqual([]);
  for (const line of ['expect: { staus: 200 }', 'expect: { body: [a] }', 'expect: { received: [{ count: many }] }'])
    expect(schema.validate(load(fileOf(REQUEST, line))).valid).toBe(false);
});

test("a test cluster's manifests are no test file", () => {
  expect(isTestFile('gateway.test.yaml', readFileSync('example/gateway.yaml', 'utf8'))).toBe(false);
  expect(isTestFile('shop.test.yml', `${EXAMPLE}# apiVersion\n`)).toBe(true);
});
