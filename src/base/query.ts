import { sameItems } from './collections.ts';
import { type Database, type Lease, slot } from './database.ts';
import { equal } from './equal.ts';
import { Derived, expectedRead, Hub } from './graph.ts';
import { hashItems } from './hash.ts';

export type Query<Args extends readonly unknown[], Result> = (db: Database, ...args: Args) => Result;

type Compute = Query<readonly unknown[], unknown>;

/** One query's result for one list of arguments. */
class Memo extends Derived implements Lease {
  readonly table: MemoTable;
  readonly key: number;
  readonly args: readonly unknown[];
  /** Another with the same key. */
  next: Memo | undefined;
  #result: unknown;
  #hasFailed = false;

  constructor(table: MemoTable, key: number, args: readonly unknown[], next: Memo | undefined) {
    super();
    this.table = table;
    this.key = key;
    this.args = args;
    this.next = next;
  }

  override get hub(): Hub | undefined {
    return this.table.hub;
  }

  protected override get isFirewall(): boolean {
    return this.table.isFirewall;
  }

  read(): unknown {
    this.refresh();
    if (this.table.hub) this.noteRead();
    else this.noteCommonRead();
    if (this.#hasFailed) throw this.#result;
    return this.#result;
  }

  override unused(): void {
    this.table.db.release(this);
  }

  evict(): void {
    this.table.remove(this);
    this.detach();
  }

  protected compute(): boolean {
    const { db, name, compute } = this.table;
    db.runs.set(name, (db.runs.get(name) ?? 0) + 1);
    try {
      const result = compute(db, ...this.args);
      const isSame = db.mode === 'recording' ? this.#result === result : equal(this.#result, result);
      if (isSame && !this.#hasFailed) return false;
      this.#result = result;
      this.#hasFailed = false;
    } catch (error) {
      this.#result = error;
      this.#hasFailed = true;
    }
    return true;
  }
}

/** One query's results in one database, by the hash of their arguments. */
class MemoTable {
  readonly db: Database;
  readonly name: string;
  readonly compute: Compute;
  /** A setting has none. */
  readonly hub: Hub | undefined;
  readonly isFirewall: boolean;
  readonly #memos = new Map<number, Memo>();
  /** Most calls repeat the one before, or what their caller asked when it last ran. Those need no hash. */
  #last: Memo | undefined;

  constructor(db: Database, name: string, compute: Compute, kind: 'query' | 'firewall' | 'setting') {
    this.db = db;
    this.name = name;
    this.compute = compute;
    this.hub = kind === 'setting' ? undefined : new Hub();
    this.isFirewall = kind === 'firewall';
  }

  memoFor(args: readonly unknown[]): Memo {
    if (this.#last && sameItems(this.#last.args, args)) return this.#last;
    const expected = expectedRead();
    if (expected instanceof Memo && expected.table === this && sameItems(expected.args, args)) {
      this.#last = expected;
      return expected;
    }
    const key = hashItems(args);
    const same = this.db.mode === 'recording' ? sameItems : equal;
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
  return memoised(name, compute, 'query');
}

/**
 * A query whose inputs change often, whose result seldom does, and on which much depends. It runs as soon as they change,
 * so that nothing beyond it has to be looked at.
 */
export function firewall<Args extends readonly unknown[], Result>(
  name: string,
  compute: Query<Args, Result>,
): Query<Args, Result> {
  return memoised(name, compute, 'firewall');
}

function memoised<Args extends readonly unknown[], Result>(
  name: string,
  compute: Query<Args, Result>,
  kind: 'query' | 'firewall',
): Query<Args, Result> {
  const table = slot((db) => new MemoTable(db, name, compute as unknown as Compute, kind));
  return (db, ...args) =>
    db.mode === 'unshared' ? compute(db, ...args) : (db.stateOf(table).memoFor(args).read() as Result);
}

const NO_ARGUMENTS: readonly never[] = [];

/**
 * A query that most others read, and whose result hardly ever changes. Reading it costs no memory; in return, a change
 * runs a query again for all its arguments if it read this for any. It may read only inputs and other settings.
 */
export function setting<Result>(name: string, compute: Query<[], Result>): Query<[], Result> {
  const table = slot((db) => new MemoTable(db, name, compute as unknown as Compute, 'setting'));
  return (db) => (db.mode === 'unshared' ? compute(db) : (db.stateOf(table).memoFor(NO_ARGUMENTS).read() as Result));
}

const interned = query('intern', (_db, value: unknown) => value);

/** The one copy that all equal values share, so that later comparisons and encodings of it cost nothing. */
export function intern<Value>(db: Database, value: Value): Value {
  return interned(db, value) as Value;
}
