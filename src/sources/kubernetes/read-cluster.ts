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

/** What is lost where a kind cannot be listed. Throws if the mesh cannot be read without it. */
function gapsBehind(kind: WatchedKind, error: unknown): Diagnostic[] {
  // Every cluster has the core kinds, so whatever lacks them is no API server.
  if (hasStatus(error, 404) && kind.apiVersion !== 'v1') return [];
  const loss = DISPENSABLE[kind.kind];
  if (!loss || !hasStatus(error, 403)) throw error;
  return [{ code: 'cluster-refused', severity: 'warning', message: `you may not list ${kind.plural}, so ${loss}` }];
}

/** The kinds that this user may follow. A watch would wait for ever for one that they may not. */
export async function readableKinds(api: KubeApi): Promise<{ kinds: WatchedKind[]; gaps: Diagnostic[] }> {
  const gaps = await Promise.all(
    WATCHED_KINDS.map((kind) =>
      api.call('GET', urlOf(kind, { limit: '1' })).then(
        () => [],
        (error) => gapsBehind(kind, error),
      ),
    ),
  );
  return { kinds: WATCHED_KINDS.filter((_, at) => !gaps[at]?.length), gaps: gaps.flat() };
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
      gaps.push(...gapsBehind(kind, error));
      return [];
    }
  };
  const objects = new ClusterObjects();
  for (const object of (await Promise.all(kinds.map(readKind)).finally(() => failed.abort())).flat())
    objects.put(object);
  return { objects, gaps };
}
