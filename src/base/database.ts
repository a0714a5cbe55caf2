import { batch, effect, type SignalOptions, untracked } from '@preact/signals-core';

/**
 * - `shared`: equal arguments share one result.
 * - `explaining`: the same, and each patch's outcome keeps the changes that it made.
 * - `recording`: only identical arguments do, since equal values may have different origins.
 * - `unshared`: nothing is remembered. Tests hold the other modes equal to this one.
 */
export type DatabaseMode = 'shared' | 'explaining' | 'recording' | 'unshared';

interface Lease {
  watched: boolean;
  queued: boolean;
  readonly evict: () => void;
}

/** Holds the inputs and the results of the queries on them. A result stays for as long as a watcher depends on it. */
export class Database {
  readonly mode: DatabaseMode;
  /** How often each query ran, by its name. */
  readonly runs = new Map<string, number>();
  readonly #states = new Map<object, unknown>();
  #idle: Lease[] = [];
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
  stateOf<State>(owner: object, create: () => State): State {
    let state = this.#states.get(owner) as State | undefined;
    if (state === undefined) {
      state = create();
      this.#states.set(owner, state);
    }
    return state;
  }

  /** Options for a signal that is to be evicted once no watcher depends on it. */
  lease(evict: () => void): SignalOptions {
    const lease: Lease = { watched: false, queued: true, evict };
    this.#idle.push(lease);
    return {
      watched: () => {
        lease.watched = true;
      },
      unwatched: () => {
        lease.watched = false;
        if (!lease.queued) this.#idle.push(lease);
        lease.queued = true;
      },
    };
  }

  // All unwatched signals go together, so that none that stays can depend on one that went.
  #evictUnused(): void {
    if (this.#updating) return;
    const idle = this.#idle;
    this.#idle = [];
    for (const lease of idle) {
      lease.queued = false;
      if (!lease.watched) lease.evict();
    }
  }
}
