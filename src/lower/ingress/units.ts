// Keeps the objects that Ingresses are lowered into. The unit of work is one host.
import { compareText } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { query } from '../../base/query.ts';
import { idOf, type Resource } from '../../resources/kinds.ts';
import { objects } from '../../resources/objects.ts';
import { lowerHost } from './host.ts';
import { istiodGateway, istiodRoutes } from './istiod.ts';
import { ingressSettings } from './settings.ts';
import { BUCKETS, bucketOf, hostsOf, ingressesIn } from './tables.ts';

type Bucket = ReadonlyMap<string, readonly Resource[]>;

const hostUnit = query('ingress host', (db, host: string): readonly Resource[] =>
  ingressSettings(db).followsSpecification ? lowerHost(db, host) : istiodRoutes(db, host),
);

const gatewayUnit = query('ingress gateway', (db, id: ObjectId): readonly Resource[] => {
  const ingress = objects('Ingress').get(db, id);
  return ingress ? istiodGateway(db, ingress) : [];
});

const bucket = query('ingress bucket', (db, name: string): Bucket => {
  const members = ingressesIn(db, name);
  const own = (keys: readonly string[]): string[] => keys.filter((key) => bucketOf(key) === name);
  const ids = ingressSettings(db).followsSpecification ? [] : own(members.map(idOf));
  return new Map([
    ...own(members.flatMap(hostsOf)).map((host) => [host, hostUnit(db, host)] as const),
    ...ids.map((id) => [id, gatewayUnit(db, id)] as const),
  ]);
});

const buckets = query('ingress buckets', (db) => BUCKETS.map((name) => bucket(db, name)));

interface Stored {
  buckets: readonly Bucket[];
  /** Several hosts may need one object, such as a certificate. */
  readonly versions: Map<ObjectId, Map<string, Resource>>;
}

function startStoring(db: Database): Stored {
  // Only what is watched is remembered.
  db.watch(
    () => buckets(db),
    () => {},
  );
  return { buckets: [], versions: new Map() };
}

/** Brings the lowered objects in line with the Ingresses. Call it in the same `Database.update` that changed anything. */
export function storeLowered(db: Database): void {
  const stored = db.stateOf(startStoring, () => startStoring(db));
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
  const next = buckets(db);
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
