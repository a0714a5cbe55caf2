import { expect, test } from 'vitest';
import { cached } from './cached.ts';
import { Database } from './database.ts';

const pair = cached('pair', (_db, subject: object, settings: object) => [subject, settings]);

test('a result is kept for identical arguments, and only for those', () => {
  const [db, subject, settings] = [new Database(), {}, {}];
  expect(pair(db, subject, settings)).toBe(pair(db, subject, settings));
  pair(db, {}, settings);
  pair(db, subject, {});
  expect(db.runs.get('pair')).toBe(3);
});

test('an unshared database keeps nothing', () => {
  const [db, subject] = [new Database('unshared'), {}];
  expect(pair(db, subject, subject)).not.toBe(pair(db, subject, subject));
});
