// Keeps the objects that others are lowered into, in the same tables as those that users wrote.
import { compareText } from '../base/collections.ts';
import { type Database, slot } from '../base/database.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import { idOf, type Resource } from '../resources/kinds.ts';
import { objects } from '../resources/objects.ts';

/** The objects of each unit of work, such as a host. */
export type Bucket = ReadonlyMap<string, readonly Resource[]>;
type Buckets = (db: Database) => readonly Bucket[];

interface Stored {
  buckets: readonly Bucket[];
  /** Several hosts may need one object, such as a certificate. */
  readonly versions: Map<ObjectId, Map<string, Resource>>;
}

function startStoring(db: Database, buckets: Buckets): Stored {
  // Only what is watched is remembered.
  db.watch(
    () => buckets(db),
    () => {},
  );
  return { buckets: [], versions: new Map() };
}

function store(db: Database, next: readonly Bucket[], stored: Stored): void {
  if (next === stored.buckets) return;
  const { versions } = stored;
  const touched = new Map<ObjectId, Resource['kind']>();
  const review = (from: Bucket | undefined, to: Bucket | undefined, action: 'add' | 'remove'): void => {
    for (const [key, resources] of from ?? []) {
      if (to?.get(key) === resources) continue;
      for (const resource of resources) {
        const id = idOf(resource);
        const own = versions.get(id) ?? new Map();
        versions.set(id, own);
        if (action === 'add') own.set(key, resource);
        else own.delete(key);
        touched.set(id, resource.kind);
      }
    }
  };
  for (const [at, after] of next.entries()) {
    const before = stored.buckets[at];
    if (before === after) continue;
    review(before, after, 'remove');
    review(after, before, 'add');
  }
  stored.buckets = next;
  for (const [id, kind] of touched) {
    const [first] = [...(versions.get(id) ?? [])].sort(([a], [b]) => compareText(a, b));
    if (!first) versions.delete(id);
    objects(kind).set(db, id, first?.[1]);
  }
}

/** Gives what brings the tables up to date. Call that in the same `Database.update` that changed anything. */
export function keeperOf(buckets: Buckets): (db: Database) => void {
  const stored = slot((db) => startStoring(db, buckets));
  return (db) => store(db, buckets(db), db.stateOf(stored));
}
