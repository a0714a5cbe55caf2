import { expect, test, vi } from 'vitest';
import { chunkFilter, chunksOf, chunkwise, groupwise, joined } from './chunks.ts';
import { Database } from './database.ts';
import { hash } from './hash.ts';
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

test('a list with one other item has the very same chunks, but for those around it', () => {
  const items = names.map((name) => ({ name }));
  const before = new Set(chunksOf(items));
  const fresh = chunksOf(items.with(1000, { name: 'new' })).filter((chunk) => !before.has(chunk));
  expect(fresh.length).toBeLessThanOrEqual(2);
  expect(fresh.flat()).toContainEqual({ name: 'new' });
});

test("a list's hash does not depend on how it was put together", () => {
  expect(hash(joined([names.slice(0, 7), [], names.slice(7)]))).toBe(hash([...names]));
  expect(hash(names.with(5, 'other'))).not.toBe(hash(names));
});

test('a filter tests only the chunk that changed', () => {
  const items = names.map((name) => ({ name }));
  let tested = 0;
  const short = chunkFilter(({ name }) => ++tested && name.length < 10);
  expect(short(items)).toEqual(items.slice(0, 10));
  tested = 0;
  expect(short([...items, { name: 'last' }]).at(-1)).toEqual({ name: 'last' });
  expect(tested).toBeLessThan(400);
});

test("a change to one item's result is worked on with its group alone", () => {
  const values = new InputTable<string>();
  const read = vi.fn((db: Database, name: string) => values.get(db, name) ?? name);
  const groups = groupwise(
    'values',
    () => names,
    (db, some) => some.map((name) => read(db, name)),
  );
  const db = new Database();
  let result: readonly string[] = [];
  db.update(() => values.set(db, 'other', ''));
  db.watch(
    () => groups(db),
    (now) => (result = now.flat()),
  );
  read.mockClear();
  db.update(() => values.set(db, 'service-1234', 'new'));
  expect(read).toHaveBeenCalledTimes(10);
  expect(result).toEqual(names.with(1234, 'new'));
});
