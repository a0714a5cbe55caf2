import { computed, type ReadonlySignal } from '@preact/signals-core';
import type { Database } from './database.ts';
import { equal, hashItems } from './equal.ts';

export type Query<Args extends readonly unknown[], Result> = (db: Database, ...args: Args) => Result;

interface Memo<Result> {
  readonly args: readonly unknown[];
  readonly result: ReadonlySignal<Result>;
}

const identical = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((value, at) => value === b[at]);

/**
 * Memoises a pure function of the database. Equal arguments share one result. It runs again only after something that
 * it read has changed, and if the new result is equal, the old one is kept and its readers do not run.
 * Arguments and results are immutable data, as `equal` understands it.
 */
export function query<Args extends readonly unknown[], Result>(
  name: string,
  compute: Query<Args, Result>,
): Query<Args, Result> {
  const newTable = (): Map<number, Memo<Result>[]> => new Map();

  function remember(db: Database, table: Map<number, Memo<Result>[]>, key: number, args: Args): Memo<Result> {
    let previous: Result | undefined;
    const run = (): Result => {
      db.runs.set(name, (db.runs.get(name) ?? 0) + 1);
      const next = compute(db, ...args);
      if (db.mode === 'recording' || !equal(previous, next)) previous = next;
      return previous as Result;
    };
    const evict = (): void => {
      const others = table.get(key)?.filter((other) => other !== memo);
      if (others?.length) table.set(key, others);
      else table.delete(key);
    };
    const memo: Memo<Result> = { args, result: computed(run, db.lease(evict)) };
    table.set(key, [...(table.get(key) ?? []), memo]);
    return memo;
  }

  return (db, ...args) => {
    if (db.mode === 'unshared') return compute(db, ...args);
    const table = db.stateOf(compute, newTable);
    const key = hashItems(args);
    const same = db.mode === 'recording' ? identical : equal;
    const memo = table.get(key)?.find((known) => same(known.args, args)) ?? remember(db, table, key, args);
    return memo.result.value;
  };
}

const interned = query('intern', (_db, value: unknown) => value);

/** The one copy that all equal values share, so that later comparisons and encodings of it cost nothing. */
export function intern<Value>(db: Database, value: Value): Value {
  return interned(db, value) as Value;
}
