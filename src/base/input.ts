import { type Signal, signal } from '@preact/signals-core';
import type { Database } from './database.ts';
import { equal } from './equal.ts';

/** Finds a table's values by a key. A query that reads a key runs again when the values under it change. */
export type Lookup<Value> = (db: Database, key: string) => readonly Value[];

/** Tracked reads by key. A miss is tracked like a hit. */
class Cells {
  readonly #versions = new Map<string, Signal<number>>();

  read(db: Database, key: string): void {
    let version = this.#versions.get(key);
    if (!version) {
      version = signal(
        0,
        db.lease(() => this.#versions.delete(key)),
      );
      this.#versions.set(key, version);
    }
    void version.value;
  }

  touch(key: string): void {
    const version = this.#versions.get(key);
    if (version) version.value = version.peek() + 1;
  }
}

class Index<Value> {
  readonly #buckets = new Map<string, { readonly members: Set<Value>; sorted?: readonly Value[] }>();
  readonly #cells = new Cells();
  readonly #keysOf: (value: Value) => Iterable<string>;
  readonly #order: (a: Value, b: Value) => number;

  constructor(keysOf: (value: Value) => Iterable<string>, order: (a: Value, b: Value) => number) {
    this.#keysOf = keysOf;
    this.#order = order;
  }

  read(db: Database, key: string): readonly Value[] {
    this.#cells.read(db, key);
    const bucket = this.#buckets.get(key);
    if (!bucket) return [];
    bucket.sorted ??= [...bucket.members].sort(this.#order);
    return bucket.sorted;
  }

  change(value: Value, action: 'add' | 'delete'): void {
    for (const key of this.#keysOf(value)) {
      const members = this.#buckets.get(key)?.members ?? new Set();
      members[action](value);
      if (members.size) this.#buckets.set(key, { members });
      else this.#buckets.delete(key);
      this.#cells.touch(key);
    }
  }
}

interface TableState<Value> {
  readonly values: Map<string, Value>;
  readonly cells: Cells;
  readonly indexes: Index<Value>[];
}

/** One kind of input, by id. The table is only a name: its values live in each `Database`. */
export class InputTable<Value> {
  readonly #order: (a: Value, b: Value) => number;
  readonly #everything: Lookup<Value>;

  /** `order` must be total, so that no result depends on the order in which inputs arrived. */
  constructor(order: (a: Value, b: Value) => number = () => 0) {
    this.#order = order;
    this.#everything = this.index(() => ['']);
  }

  get(db: Database, id: string): Value | undefined {
    const { values, cells } = this.#state(db);
    cells.read(db, id);
    return values.get(id);
  }

  all(db: Database): readonly Value[] {
    return this.#everything(db, '');
  }

  /** Stores a value, or removes it, inside `Database.update`. Returns whether that changed anything. */
  set(db: Database, id: string, value: Value | undefined): boolean {
    const { values, cells, indexes } = this.#state(db);
    const old = values.get(id);
    if (equal(old, value)) return false;
    if (value === undefined) values.delete(id);
    else values.set(id, value);
    for (const index of indexes) {
      if (old !== undefined) index.change(old, 'delete');
      if (value !== undefined) index.change(value, 'add');
    }
    cells.touch(id);
    return true;
  }

  /** Files each value under the keys that `keysOf` gives it. The index is built when it is first read. */
  index(keysOf: (value: Value) => Iterable<string>): Lookup<Value> {
    const build = (db: Database): Index<Value> => {
      const { values, indexes } = this.#state(db);
      const index = new Index(keysOf, this.#order);
      for (const value of values.values()) index.change(value, 'add');
      indexes.push(index);
      return index;
    };
    return (db, key) => db.stateOf(build, () => build(db)).read(db, key);
  }

  #state(db: Database): TableState<Value> {
    return db.stateOf(this, () => ({ values: new Map(), cells: new Cells(), indexes: [] }));
  }
}
