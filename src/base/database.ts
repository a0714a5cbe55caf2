import { batch, effect, type SignalOptions, untracked } from '@preact/signals-core';

/**
 * - `shared`: equal arguments share one result.
 * - `explaining`: the same, and each patch's outcome keeps the changes that it made.
 * - `recording`: only identical arguments do, since equal values may have different origins.
 * - `unshared`: nothing is remembered. Tests hold the other modes equal to this one.
 */
export type DatabaseMode = 'shared' | 'explaining' | 'recording' | 'unshared';

/** A signal that is evicted once no watcher depends on it. */
export interface Lease {
  isWatched: boolean;
  isQueued: boolean;
  evict(): void;
}

/** Holds the inputs and the results of the queries on them. A result stays for as long as a watcher depends on it. */
export class Database {
  readonly mode: DatabaseMode;
  /** How often each query ran, by its name. */
  readonly runs = new Map<string, number>();
  readonly #states = new Map<object, unknown>();
  /** What a `Lease` is constructed with. There are so many of them that closures of their own would double the heap. */
  readonly leasing: SignalOptions;
  #idle: Lease[] = [];
  #updating = false;

  constructor(mode: DatabaseMode = 'shared') {
    this.mode = mode;
    const db = this;
    this.leasing = {
      watched(this: unknown): void {
        (this as Lease).isWatched = true;
      },
      unwatched(this: unknown): void {
        db.release(this as Lease);
      },
    };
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
    let last: { readonly value: Value } | undefined;
    const dispose = effect(() => {
      const value = read();
      if (last && last.value === value) return;
      last = { value };
      untracked(() => listener(value));
    });
    return () => {
      dispose();
      this.#evictUnused();
    };
  }

  /** What one query or input table keeps in this database. */
  stateOf<State>(owner: object, create: (db: Database) => State): State {
    let state = this.#states.get(owner) as State | undefined;
    if (state === undefined) {
      state = create(this);
      this.#states.set(owner, state);
    }
    return state;
  }

  /** Takes note of a signal that is new, or has lost its last watcher. */
  release(lease: Lease): void {
    lease.isWatched = false;
    if (!lease.isQueued) this.#idle.push(lease);
    lease.isQueued = true;
  }

  // All unwatched signals go together, so that none that stays can depend on one that went.
  #evictUnused(): void {
    if (this.#updating || !this.#idle.length) return;
    const idle = this.#idle;
    this.#idle = [];
    for (const lease of idle) {
      lease.isQueued = false;
      if (!lease.isWatched) lease.evict();
    }
  }
}
