// Keeps the objects that Ingresses are lowered into. The unit of work is one host.
import type { ObjectId } from '../../base/diagnostic.ts';
import { query } from '../../base/query.ts';
import { idOf, type Resource } from '../../resources/kinds.ts';
import { objects } from '../../resources/objects.ts';
import { type Bucket, keeperOf } from '../keeper.ts';
import { lowerHost } from './host.ts';
import { istiodGateway, istiodRoutes } from './istiod.ts';
import { ingressSettings } from './settings.ts';
import { BUCKETS, bucketOf, hostsOf, ingressesIn } from './tables.ts';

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

/** Brings the lowered objects in line with the Ingresses. */
export const storeLowered = keeperOf(buckets);
