import type { Diagnostic } from '../../base/diagnostic.ts';
import { hasStatus, type KubeApi } from './api.ts';
import { type ClusterObject, ClusterObjects } from './cluster-objects.ts';
import { list, type Stored, urlOf } from './collection.ts';
import { WATCHED_KINDS, type WatchedKind } from './watched-kinds.ts';

/** What people who may look at a cluster often may not list, with what is lost without it. */
const DISPENSABLE: Readonly<Record<string, string>> = {
  Secret: 'every Secret seems to be missing',
  Node: 'endpoints have no locality',
  IngressParameters: 'IngressClasses lack those parameters',
  ClusterIngressParameters: 'IngressClasses lack those parameters',
  IngressClassParams: 'ALB classes have no parameters',
};

export interface ClusterReading {
  readonly objects: ClusterObjects;
  /** What could not be read. */
  readonly gaps: readonly Diagnostic[];
}

/** The server checks rights first, so it also forbids a kind that it does not have. Anyone may ask which it has. */
async function isServed(api: KubeApi, { apiVersion, plural }: WatchedKind): Promise<boolean> {
  const group = await api.find<{ resources: { name: string }[] }>(`/apis/${apiVersion}`);
  return group?.resources.some(({ name }) => name === plural) ?? false;
}

/** What is lost where a kind cannot be listed. Throws if the mesh cannot be read without it. */
async function gapsBehind(api: KubeApi, kind: WatchedKind, error: unknown): Promise<Diagnostic[]> {
  // Every cluster has the core kinds, so whatever lacks them is no API server.
  const mayBeAbsent = kind.apiVersion !== 'v1';
  if (mayBeAbsent && hasStatus(error, 404)) return [];
  if (mayBeAbsent && hasStatus(error, 403) && !(await isServed(api, kind).catch(() => true))) return [];
  const loss = DISPENSABLE[kind.kind];
  if (!loss || !hasStatus(error, 403)) throw error;
  return [{ code: 'cluster-refused', severity: 'warning', message: `you may not list ${kind.plural}, so ${loss}` }];
}

/** The kinds that this user may follow. A watch would wait for ever for one that they may not. */
export async function readableKinds(api: KubeApi): Promise<{ kinds: WatchedKind[]; gaps: Diagnostic[] }> {
  const forbidden = new Set<WatchedKind>();
  const gaps = await Promise.all(
    WATCHED_KINDS.map((kind) =>
      api.call('GET', urlOf(kind, { limit: '1' })).then(
        () => [],
        (error) => {
          if (hasStatus(error, 403)) forbidden.add(kind);
          return gapsBehind(api, kind, error);
        },
      ),
    ),
  );
  return { kinds: WATCHED_KINDS.filter((kind) => !forbidden.has(kind)), gaps: gaps.flat() };
}

/** Lists the mesh's inputs once. It only ever sends GET. */
export async function readCluster(
  api: KubeApi,
  read: (kind: WatchedKind, stored: Stored) => ClusterObject,
  kinds = WATCHED_KINDS,
): Promise<ClusterReading> {
  const gaps: Diagnostic[] = [];
  const failed = new AbortController();
  const readKind = async (kind: WatchedKind): Promise<ClusterObject[]> => {
    try {
      return (await list(api, kind, (stored) => read(kind, stored), failed.signal)).items;
    } catch (error) {
      gaps.push(...(await gapsBehind(api, kind, error)));
      return [];
    }
  };
  const objects = new ClusterObjects();
  for (const object of (await Promise.all(kinds.map(readKind)).finally(() => failed.abort())).flat())
    objects.put(object);
  return { objects, gaps };
}
