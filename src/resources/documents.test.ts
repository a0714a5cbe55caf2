import { expect, test } from 'vitest';
import { splitDocuments } from './documents.ts';

test.each([
  ['separators', '---\na: 1\n--- # note\nb: --- 2\n---\n---', ['a: 1\n', 'b: --- 2\n']],
  ['a value on the separator', 'a: 1\n--- {b: 2}\n', ['a: 1\n', '--- {b: 2}\n']],
  ['dashes that separate nothing', 'a: |\n  ---\n----: 1\n', ['a: |\n  ---\n----: 1\n']],
  ['a directive', '%YAML 1.1\n---\na: 1\n', ['a: 1\n']],
  ['a stream of JSON', '{"a":\n{}}\n{"b": 2}\n', ['{"a":\n{}}\n', '{"b": 2}\n']],
  ["kubectl's List", 'apiVersion: v1\nitems:\n- a:\n  - 1\n- b: 2\nkind: List\n', ['- a:\n  - 1\n', '- b: 2\n']],
])('%s', (_, text, expected) => {
  const parts = [...splitDocuments(text)];
  expect(parts.map((part) => part.text)).toEqual(expected);
  for (const part of parts) expect(text.startsWith(part.text, part.offset)).toBe(true);
});
