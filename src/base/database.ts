import { type Derived, Observer } from './graph.ts';
import { batch, follow } from './reactions.ts';

/**
 * - `shared`: equal arguments share one result.
 * - `explaining`: the same, and each patch's outcome keeps the changes that it made.
 * - `recording`: only identical arguments do, since equal values may have different origins.
 * - `unshared`: nothing is remembered. Tests hold the other modes equal to this one.
 */
export type DatabaseMode = 'shared' | 'explaining' | 'recording' | 'unshared';

/** A result that is evicted once nothing reads it. */
export interface Lease extends Derived {
  evict(): void;
}

/** Makes what one query or input table keeps in a database. */
export interface Slot<State> {
  readonly at: number;
  readonly create: (db: Database) => State;
}

let slots = 0;

export const slot = <State>(create: (db: Database) => State): Slot<State> => ({ at: slots++, create });

/** Holds the inputs and the results of the queries on them. A result stays for as long as a watcher depends on it. */
export class Database {
  readonly mode: DatabaseMode;
  /** How often each query ran, by its name. */
  readonly runs = new Map<string, number>();
  readonly #states: unknown[] = [];
  readonly #idle = new Set<Lease>();
  #updating = false;

  constructor(mode: DatabaseMode = 'shared') {
    this.mode = mode;
  }

  get keepsEffects(): boolean {
    return this.mode === 'explaining' || this.mode === 'recording';
  }

  /** Changes inputs in one step: each watcher hears once, after all of `change`. */
  update(change: () => void): void {
    const nested = this.#updating;
    this.#updating = true;
    try {
      batch(change);
    } finally {
      this.#updating = nested;
      this.#evictUnused();
    }
  }

  /** Calls `listener` with what `read` returns, now and whenever that is another value. Returns the way to stop. */
  watch<Value>(read: () => Value, listener: (value: Value) => void): () => void {
    const stop = follow(read, listener);
    return () => {
      stop();
      this.#evictUnused();
    };
  }

  /** Keeps the results that `read` uses, without bringing them up to date, until the returned function is called. */
  hold(read: () => unknown): () => void {
    const observer = new Observer(read, () => {});
    observer.refresh();
    return () => this.update(() => observer.detach());
  }

  stateOf<State>({ at, create }: Slot<State>): State {
    const states = this.#states;
    if (at < states.length && states[at] !== undefined) return states[at] as State;
    const state = create(this);
    while (states.length < at) states.push(undefined);
    states[at] = state;
    return state;
  }

  /** Takes note of a result that has no reader. */
  release(lease: Lease): void {
    this.#idle.add(lease);
  }

  // Each eviction may release more.
  #evictUnused(): void {
    if (this.#updating || !this.#idle.size) return;
    for (const lease of this.#idle) {
      this.#idle.delete(lease);
      if (!lease.subs) lease.evict();
    }
  }
}
