import { expect, test } from 'vitest';
import { parseJsonFile } from './json-file.ts';

const parse = (text: string) => parseJsonFile(text, { file: 'a', noun: 'the baseline', code: 'bad', help: '' });

test('a duplicate key is refused at its line', () => {
  const diagnostic = expect.objectContaining({ code: 'duplicate-key', file: 'a', line: 2, column: 2 });
  expect(() => parse('{"a": {"b": 1},\n "a": 2}')).toThrow(expect.objectContaining({ diagnostic }));
});

test('the same name in another mapping or inside a string is no duplicate', () => {
  const value = { a: { a: 'a', b: [{ a: 1 }, { a: 2 }] }, b: '}", "a": {' };
  expect(parse(JSON.stringify(value))).toEqual(value);
});
