import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseYaml, readYaml } from './yaml.ts';

const problem = (text) => readYaml(text).problems[0];

describe('values are read as Kubernetes reads them', () => {
  test.each([
    ['yes', true],
    ['Off', false],
    ['0755', 493],
    ['0o755', 493],
    ['0x1F', 31],
    ['-0b11', -3],
    ['1_000', 1000],
    ['1e3', 1000],
    ['089', 89],
    ['12:30', '12:30'],
    ['2026-01-31', '2026-01-31'],
    ['1.2.3', '1.2.3'],
    ['.inf', '.inf'],
    ['~', null],
    ['"yes"', 'yes'],
  ])('%s', (text, value) => expect(parseYaml(`a: ${text}`)).toEqual({ a: value }));

  test('a merge replaces the keys before it, and gives way to those after it', () => {
    const { b, c } = parseYaml('a: &a {x: 1, z: 1}\nb: {x: 2, <<: *a, z: 2}\nc: {<<: [{x: 3}, *a]}');
    expect([b, c]).toEqual([
      { x: 1, z: 2 },
      { x: 3, z: 1 },
    ]);
  });

  test('lines inside brackets and quotes need no indentation', () => {
    expect(parseYaml('a:\n  b: [\n  1,\n  2\n  ]\n  c: "x\n\ny"\n')).toEqual({ a: { b: [1, 2], c: 'x\ny' } });
  });

  test('__proto__ is a key like any other', () => {
    expect(Object.keys(parseYaml('__proto__: {a: 1}'))).toEqual(['__proto__']);
  });
});

describe('a mistake is named, with its line', () => {
  test.each([
    ['yaml-tab', 'a:\n\tb: 1\n', 1],
    ['unrendered-template', 'a: 1\nname: {{ .Values.name }}\n', 1],
    ['unrendered-template', '{{- if .Values.on }}\na: 1\n{{- end }}\n', 0],
    ['unrendered-template', 'a: 1\nhost: web.{{ .Release.Namespace }}.svc\n', 1],
    ['typographic-quote', 'a: 1\nhost: “web”\n', 1],
    ['non-breaking-space', 'a:\n\u00a0\u00a0b: 1\n', 1],
    ['duplicate-key', 'a: 1\nb: 2\na: 3\n', 2],
    ['duplicate-key', '{\n"a": 1,\n"a": 2\n}', 2],
    ['file-encoding', 'a\0:\0 \x001\0', 0],
    ['file-encoding', 'a: 1\nb: caf\ufffd\n', 1],
    ['yaml-syntax', 'a: 1\nb: [1, 2\nc: 3\nd: 4\n', 1],
    ['yaml-syntax', 'a: 1\nb: "open\nc: 3\n', 1],
    ['yaml-syntax', 'a: 1\nhosts:\n- *.example.com\n', 2],
    ['yaml-syntax', 'a: &a [*a]', 0],
  ])('%s in %j', (code, text, line) => expect(problem(text)).toMatchObject({ code, line }));

  test('the later of two equal keys wins', () => {
    expect(readYaml('a: 1\na: 2').value).toEqual({ a: 2 });
  });

  test('a block of text may hold anything', () => {
    expect(readYaml('a: |\n  “x” {{ .Values.y }}\n  \tz\n').problems).toEqual([]);
  });
});

describe('limits', () => {
  const bomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n');
  const chain = Array.from({ length: 200 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}]`).join('\n');
  test.each([
    ['aliases that multiply', `a0: &a0 x\n${bomb}`],
    ['aliases that nest', `a0: &a0 x\n${chain}`],
    ['nested YAML', '['.repeat(5000)],
    ['nested JSON', `${'{"a":'.repeat(5000)}1${'}'.repeat(5000)}`],
    ['a long document', `a: ${'x'.repeat(4 << 20)}`],
  ])('%s', (_, text) => expect(problem(text)).toMatchObject({ code: 'input-limit', severity: 'error' }));
});

test('any text gives a value or a problem within the text', () => {
  const piece = fc.constantFrom(...'\n \t"\'[]{},:-&*!|>#%?a1', '\n  ', ': ', '- ', '<<: ', '&a ', '*a', '“', '{{');
  const check = (pieces) => {
    const text = pieces.join('');
    for (const { line, column } of readYaml(text).problems) {
      expect(line).toBeLessThanOrEqual(text.split('\n').length);
      expect(column).toBeGreaterThanOrEqual(0);
    }
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 25, size: 'max' }), check), { seed: 1, numRuns: 1000 });
});
