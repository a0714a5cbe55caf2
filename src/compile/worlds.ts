import { compareText } from '../base/collections.ts';
import { Database, type DatabaseMode } from '../base/database.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import type { TargetName } from '../base/target.ts';
import { type ClusterOptions, setClusterOptions } from '../lower/ingress/settings.ts';
import { keySets } from '../mesh/key-sets.ts';
import { setTarget } from '../mesh/objects.ts';
import { lowerOtherKinds, storeObject } from '../mesh/store.ts';
import type { Kind, Resource, ResourceOf } from '../resources/kinds.ts';
import type { Substitute } from '../view/patch-selection.ts';
import type { Version } from './history.ts';

/** Objects that are withheld, each with the version to use instead, or none. */
export type Rollback = ReadonlyMap<ObjectId, Version | undefined>;

export const isFilter = (id: ObjectId): boolean => id.startsWith('EnvoyFilter/');

interface World {
  readonly db: Database;
  readonly rollback: Rollback;
}

interface Resolved {
  readonly db: Database;
  readonly substitutes: readonly Substitute[];
}

/** An object's new version, or its removal. */
export interface Stored {
  readonly kind: Kind;
  readonly id: ObjectId;
  readonly resource?: Resource;
}

function storeIn(db: Database, changes: readonly Stored[]): void {
  for (const { kind, id, resource } of changes) storeObject(db, kind, id, resource);
  lowerOtherKinds(db);
}

const keyOf = (rollback: Rollback): string =>
  [...rollback].map(([id, version]) => `${id} ${version?.revision}`).join('\n');

/**
 * The inputs, and the variants of them that some proxies get. An EnvoyFilter is rolled back by an argument, since
 * patching is a stage of its own. Any other object needs a database in which it differs; proxies with the same
 * rollback share one, and every later change reaches it too.
 */
export class Worlds {
  readonly latest: Database;
  readonly #target: TargetName;
  readonly #cluster: ClusterOptions | undefined;
  readonly #resources = new Map<ObjectId, Resource>();
  readonly #keySets = new Map<string, string>();
  readonly #variants = new Map<string, World>();
  #scratch: World | undefined;

  constructor(target: TargetName, mode: DatabaseMode | undefined, cluster?: ClusterOptions) {
    this.#target = target;
    this.#cluster = cluster;
    this.latest = new Database(mode);
    this.latest.update(() => {
      setTarget(this.latest, target);
      setClusterOptions(this.latest, cluster);
    });
  }

  /** Stores or removes objects everywhere, and runs `also` in the same step. Variants that are not in use go. */
  store(changes: readonly Stored[], isInUse: (db: Database) => boolean, also: () => void): void {
    this.#scratch = undefined;
    for (const [key, { db }] of this.#variants) if (!isInUse(db)) this.#variants.delete(key);
    for (const { id, resource } of changes) {
      if (resource) this.#resources.set(id, resource);
      else this.#resources.delete(id);
    }
    this.update(() => {
      storeIn(this.latest, changes);
      for (const { db, rollback } of this.#variants.values())
        storeIn(
          db,
          changes.filter(({ id }) => !rollback.has(id)),
        );
      also();
    });
  }

  storeKeySet(url: string, keys: string | undefined): void {
    this.#scratch = undefined;
    if (keys === undefined) this.#keySets.delete(url);
    else this.#keySets.set(url, keys);
    this.update(() => {
      for (const { db } of [{ db: this.latest }, ...this.#variants.values()]) keySets.set(db, url, keys);
    });
  }

  /** Runs `change` as one update of every database, so that none evicts a result halfway. */
  update(change: () => void): void {
    let inner = change;
    for (const { db } of this.#variants.values()) inner = db.update.bind(db, inner);
    this.latest.update(inner);
  }

  /** Where and how to compile with a rollback, for as long as the database is in use. */
  resolve(rollback: Rollback): Resolved {
    const resolved = this.trial(rollback);
    if (resolved.db === this.#scratch?.db) {
      this.#variants.set(keyOf(this.#scratch.rollback), this.#scratch);
      this.#scratch = undefined;
    }
    return resolved;
  }

  /** The same, but only until the next trial. A search reuses one database, so each step costs what it changes. */
  trial(rollback: Rollback): Resolved {
    const entries = [...rollback].sort(([a], [b]) => compareText(a, b));
    const others = new Map(entries.filter(([id]) => !isFilter(id)));
    return {
      db: others.size ? (this.#variants.get(keyOf(others))?.db ?? this.#moveScratch(others)) : this.latest,
      substitutes: entries
        .filter(([id]) => isFilter(id))
        .map(([id, version]) => ({ id, filter: version?.resource as ResourceOf<'EnvoyFilter'> | undefined })),
    };
  }

  // Not in an update, which would evict the results that the next trial can use. Nothing watches this database.
  #moveScratch(rollback: Rollback): Database {
    const db = this.#scratch?.db ?? new Database(this.latest.mode);
    setTarget(db, this.#target);
    setClusterOptions(db, this.#cluster);
    for (const [url, keys] of this.#keySets) keySets.set(db, url, keys);
    const ids = this.#scratch ? [...this.#scratch.rollback.keys(), ...rollback.keys()] : this.#resources.keys();
    for (const id of ids) {
      const latest = this.#resources.get(id);
      if (latest) storeObject(db, latest.kind, id, rollback.has(id) ? rollback.get(id)?.resource : latest);
    }
    lowerOtherKinds(db);
    this.#scratch = { db, rollback };
    return db;
  }
}
