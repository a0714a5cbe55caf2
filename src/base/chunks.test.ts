import { expect, test } from 'vitest';
import { chunksOf, chunkwise, joined } from './chunks.ts';
import { Database } from './database.ts';
import { InputTable } from './input.ts';

const names = Array.from({ length: 2000 }, (_, at) => `service-${at}`);

test('chunks make up their list', () => {
  expect(chunksOf(names).length).toBeGreaterThan(15);
  expect(joined(chunksOf(names))).toEqual(names);
});

test('an item that is added at the front is worked on with its chunk alone', () => {
  const lists = new InputTable<string[]>();
  const upper = chunkwise('upper', (_db, some: readonly string[]) => some.map((name) => name.toUpperCase()));
  const db = new Database();
  let result: readonly string[] = [];
  db.update(() => lists.set(db, 'all', names));
  db.watch(
    () => upper(db, lists.get(db, 'all')),
    (now) => (result = now),
  );
  db.runs.clear();
  db.update(() => lists.set(db, 'all', ['first', ...names]));
  expect(db.runs.get('upper')).toBe(1);
  expect(result).toEqual(['first', ...names].map((name) => name.toUpperCase()));
});
