import { Bucket } from './bucket.ts';
import { type Database, slot } from './database.ts';
import { equal } from './equal.ts';
import { isReading, Source } from './graph.ts';

/** Finds a table's values by a key. A query that reads a key runs again when the values under it change. */
export type Lookup<Value> = (db: Database, key: string) => readonly Value[];

/** Stands for what is under one key, for as long as anything has read that. */
class Cell extends Source {
  readonly #home: Map<string, Cell>;
  readonly #key: string;

  constructor(home: Map<string, Cell>, key: string) {
    super();
    this.#home = home;
    this.#key = key;
    home.set(key, this);
  }

  override unused(): void {
    this.#home.delete(this.#key);
  }
}

/** Tracked reads by key. A miss is tracked like a hit. */
class Cells {
  readonly #cells = new Map<string, Cell>();
  /** Most meshes have none of most kinds. All who find none share this, and run again for the first. */
  readonly #whileEmpty = new Source();

  read(key: string, isEmpty: boolean): void {
    if (isEmpty) this.#whileEmpty.read(true);
    else if (isReading()) (this.#cells.get(key) ?? new Cell(this.#cells, key)).read();
  }

  touch(key: string): void {
    this.#cells.get(key)?.touch();
  }

  touchFirst(): void {
    this.#whileEmpty.touch();
  }
}

type Keys = readonly string[] | ReadonlySet<string>;

const NOTHING: readonly never[] = Object.freeze([]);

interface Follower<Value> {
  change(value: Value, action: 'add' | 'delete'): void;
}

class Index<Value> implements Follower<Value> {
  readonly #buckets = new Map<string, Bucket<Value>>();
  readonly #cells = new Cells();
  readonly #keysOf: (value: Value) => Keys;
  readonly #order: (a: Value, b: Value) => number;

  constructor(keysOf: (value: Value) => Keys, order: (a: Value, b: Value) => number) {
    this.#keysOf = keysOf;
    this.#order = order;
  }

  read(key: string): readonly Value[] {
    this.#cells.read(key, !this.#buckets.size);
    const bucket = this.#buckets.get(key);
    return bucket?.sorted ?? NOTHING;
  }

  change(value: Value, action: 'add' | 'delete'): void {
    const keys = this.#keysOf(value);
    for (const key of Array.isArray(keys) && keys.length > 1 ? new Set(keys) : keys) {
      if (!this.#buckets.size) this.#cells.touchFirst();
      const bucket = this.#buckets.get(key) ?? new Bucket(this.#order);
      bucket[action](value);
      if (bucket.size) this.#buckets.set(key, bucket);
      else this.#buckets.delete(key);
      this.#cells.touch(key);
    }
  }
}

type Trait = readonly [key: string, trait: string];

/** It changes with the table, so it is for asking and not for keeping. */
type Traits = Pick<ReadonlySet<string>, 'has'>;

/** How many values under each key have each trait. Only the first and the last of them change what is read. */
class Census<Value> implements Follower<Value> {
  readonly #counts = new Map<string, Map<string, number>>();
  readonly #cells = new Cells();
  readonly #traitOf: (value: Value) => Trait | undefined;

  constructor(traitOf: (value: Value) => Trait | undefined) {
    this.#traitOf = traitOf;
  }

  read(key: string): Traits | undefined {
    this.#cells.read(key, !this.#counts.size);
    return this.#counts.get(key);
  }

  change(value: Value, action: 'add' | 'delete'): void {
    const found = this.#traitOf(value);
    if (!found) return;
    const [key, trait] = found;
    if (!this.#counts.size) this.#cells.touchFirst();
    const counts = this.#counts.get(key) ?? new Map<string, number>();
    const before = counts.get(trait) ?? 0;
    const after = action === 'add' ? before + 1 : before - 1;
    if (after) counts.set(trait, after);
    else counts.delete(trait);
    if (counts.size) this.#counts.set(key, counts);
    else this.#counts.delete(key);
    if (!before || !after) this.#cells.touch(key);
  }
}

interface TableState<Value> {
  readonly values: Map<string, Value>;
  readonly cells: Cells;
  readonly indexes: Follower<Value>[];
}

/** One kind of input, by id. The table is only a name: its values live in each `Database`. */
export class InputTable<Value> {
  readonly #order: (a: Value, b: Value) => number;
  readonly #state = slot((): TableState<Value> => ({ values: new Map(), cells: new Cells(), indexes: [] }));
  readonly #everything: Lookup<Value>;

  /** `order` must be total, so that no result depends on the order in which inputs arrived. */
  constructor(order: (a: Value, b: Value) => number = () => 0) {
    this.#order = order;
    this.#everything = this.index(() => ['']);
  }

  get(db: Database, id: string): Value | undefined {
    const { values, cells } = db.stateOf(this.#state);
    cells.read(id, !values.size);
    return values.get(id);
  }

  all(db: Database): readonly Value[] {
    return this.#everything(db, '');
  }

  /** Stores a value, or removes it, inside `Database.update`. Returns whether that changed anything. */
  set(db: Database, id: string, value: Value | undefined): boolean {
    const { values, cells, indexes } = db.stateOf(this.#state);
    const old = values.get(id);
    if (equal(old, value)) return false;
    if (!values.size) cells.touchFirst();
    if (value === undefined) values.delete(id);
    else values.set(id, value);
    for (const index of indexes) {
      // In this order, so that an edit never leaves an index empty for a moment.
      if (value !== undefined) index.change(value, 'add');
      if (old !== undefined) index.change(old, 'delete');
    }
    cells.touch(id);
    return true;
  }

  /** Files each value under the keys that `keysOf` gives it. The index is built when it is first read. */
  index(keysOf: (value: Value) => Keys): Lookup<Value> {
    const indexIn = this.#follow(() => new Index(keysOf, this.#order));
    return (db, key) => indexIn(db).read(key);
  }

  /** Finds which traits the values under a key have, if there are any, without depending on the values themselves. */
  census(traitOf: (value: Value) => Trait | undefined): (db: Database, key: string) => Traits | undefined {
    const censusIn = this.#follow(() => new Census(traitOf));
    return (db, key) => censusIn(db).read(key);
  }

  #follow<Kept extends Follower<Value>>(create: () => Kept): (db: Database) => Kept {
    const kept = slot((db): Kept => {
      const { values, indexes } = db.stateOf(this.#state);
      const index = create();
      for (const value of values.values()) index.change(value, 'add');
      indexes.push(index);
      return index;
    });
    return (db) => db.stateOf(kept);
  }
}
