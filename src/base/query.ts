import { Computed } from '@preact/signals-core';
import type { Database, Lease } from './database.ts';
import { equal, hashItems } from './equal.ts';

export type Query<Args extends readonly unknown[], Result> = (db: Database, ...args: Args) => Result;

type Compute = Query<readonly unknown[], unknown>;

const identical = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((value, at) => value === b[at]);

/** One query's result for one list of arguments. */
class Memo extends Computed<unknown> implements Lease {
  isWatched = false;
  isQueued = false;
  readonly table: MemoTable;
  readonly key: number;
  readonly args: readonly unknown[];
  /** Another with the same key. */
  next: Memo | undefined;
  #result: unknown;

  constructor(table: MemoTable, key: number, args: readonly unknown[], next: Memo | undefined) {
    super(() => this.#run(), table.db.leasing);
    this.table = table;
    this.key = key;
    this.args = args;
    this.next = next;
    table.db.release(this);
  }

  evict(): void {
    this.table.remove(this);
  }

  #run(): unknown {
    const { db, name, compute } = this.table;
    db.runs.set(name, (db.runs.get(name) ?? 0) + 1);
    const result = compute(db, ...this.args);
    if (db.mode === 'recording' || !equal(this.#result, result)) this.#result = result;
    return this.#result;
  }
}

/** One query's results in one database, by the hash of their arguments. */
class MemoTable {
  readonly db: Database;
  readonly name: string;
  readonly compute: Compute;
  readonly #memos = new Map<number, Memo>();
  /** One proxy after another asks the same thing, which then needs no hash. */
  #last: Memo | undefined;

  constructor(db: Database, name: string, compute: Compute) {
    this.db = db;
    this.name = name;
    this.compute = compute;
  }

  memoFor(args: readonly unknown[]): Memo {
    if (this.#last && identical(this.#last.args, args)) return this.#last;
    const key = hashItems(args);
    const same = this.db.mode === 'recording' ? identical : equal;
    const first = this.#memos.get(key);
    let memo = first;
    while (memo && !same(memo.args, args)) memo = memo.next;
    if (!memo) {
      memo = new Memo(this, key, args, first);
      this.#memos.set(key, memo);
    }
    this.#last = memo;
    return memo;
  }

  remove(memo: Memo): void {
    const { key, next } = memo;
    const first = this.#memos.get(key);
    this.#last = undefined;
    memo.next = undefined;
    if (first !== memo) {
      for (let before = first; before; before = before.next) if (before.next === memo) before.next = next;
    } else if (next) this.#memos.set(key, next);
    else this.#memos.delete(key);
  }
}

/**
 * Memoises a pure function of the database. Equal arguments share one result. It runs again only after something that
 * it read has changed, and if the new result is equal, the old one is kept and its readers do not run.
 * Arguments and results are immutable data, as `equal` understands it.
 */
export function query<Args extends readonly unknown[], Result>(
  name: string,
  compute: Query<Args, Result>,
): Query<Args, Result> {
  const newTable = (db: Database): MemoTable => new MemoTable(db, name, compute as unknown as Compute);
  return (db, ...args) =>
    db.mode === 'unshared' ? compute(db, ...args) : (db.stateOf(compute, newTable).memoFor(args).value as Result);
}

const interned = query('intern', (_db, value: unknown) => value);

/** The one copy that all equal values share, so that later comparisons and encodings of it cost nothing. */
export function intern<Value>(db: Database, value: Value): Value {
  return interned(db, value) as Value;
}
