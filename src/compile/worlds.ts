import { compareText } from '../base/collections.ts';
import { Database, type DatabaseMode } from '../base/database.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import type { TargetName } from '../base/target.ts';
import { setTarget } from '../mesh/objects.ts';
import { storeObject } from '../mesh/store.ts';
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

/**
 * The inputs, and the variants of them that some proxies get. An EnvoyFilter is rolled back by an argument, since
 * patching is a stage of its own. Any other object needs a database in which it differs; proxies with the same
 * rollback share one, and every later change reaches it too.
 */
export class Worlds {
  readonly latest: Database;
  readonly #target: TargetName;
  readonly #resources = new Map<ObjectId, Resource>();
  readonly #variants = new Map<string, World>();

  constructor(target: TargetName, mode: DatabaseMode | undefined) {
    this.#target = target;
    this.latest = new Database(mode);
    this.latest.update(() => setTarget(this.latest, target));
  }

  /** Stores or removes objects everywhere, and runs `also` in the same step. Variants that are not `inUse` go. */
  store(
    changes: readonly { kind: Kind; id: ObjectId; resource?: Resource }[],
    inUse: ReadonlySet<Database>,
    also: () => void,
  ): void {
    for (const [key, { db }] of this.#variants) if (!inUse.has(db)) this.#variants.delete(key);
    for (const { id, resource } of changes) {
      if (resource) this.#resources.set(id, resource);
      else this.#resources.delete(id);
    }
    this.update(() => {
      for (const { db, rollback } of [{ db: this.latest, rollback: new Map() }, ...this.#variants.values()]) {
        for (const { kind, id, resource } of changes) if (!rollback.has(id)) storeObject(db, kind, id, resource);
      }
      also();
    });
  }

  /** Runs `change` as one update of every database, so that none evicts a result halfway. */
  update(change: () => void): void {
    const all = [this.latest, ...[...this.#variants.values()].map(({ db }) => db)];
    all.reduce((inner, db) => () => db.update(inner), change)();
  }

  /** Where and how to compile with a rollback. */
  resolve(rollback: Rollback): { readonly db: Database; readonly substitutes: readonly Substitute[] } {
    const entries = [...rollback].sort(([a], [b]) => compareText(a, b));
    const others = entries.filter(([id]) => !isFilter(id));
    return {
      db: others.length ? this.#variant(new Map(others)) : this.latest,
      substitutes: entries
        .filter(([id]) => isFilter(id))
        .map(([id, version]) => ({ id, filter: version?.resource as ResourceOf<'EnvoyFilter'> | undefined })),
    };
  }

  #variant(rollback: Rollback): Database {
    const key = [...rollback].map(([id, version]) => `${id} ${version?.revision}`).join('\n');
    const known = this.#variants.get(key);
    if (known) return known.db;
    const db = new Database(this.latest.mode);
    db.update(() => {
      setTarget(db, this.#target);
      for (const [id, latest] of this.#resources) {
        const resource = rollback.has(id) ? rollback.get(id)?.resource : latest;
        if (resource) storeObject(db, resource.kind, id, resource);
      }
    });
    this.#variants.set(key, { db, rollback });
    return db;
  }
}
