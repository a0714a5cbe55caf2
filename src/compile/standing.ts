import { byIdentity, byLastCall } from '../base/cached.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import { hash, hashItems } from '../base/hash.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { BEGINNING } from './history.ts';
import type { Rollback } from './worlds.ts';

/** The inputs behind the last config that a workload accepted. A workload without a standing is new. */
export interface Standing {
  readonly revision: number;
  /** The objects that were withheld from it, each with the revision that it had instead. */
  readonly held: Readonly<Record<ObjectId, number>>;
  /** The withheld objects whose traffic it refuses. */
  readonly refusing: readonly ObjectId[];
}

const NOTHING_WITHHELD = { held: {}, refusing: [] };

/** Nearly all workloads have this one. */
const plainStanding = byLastCall((revision: number): Standing => ({ revision, ...NOTHING_WITHHELD }));

export const atRevision = (standing: Standing, revision: number): Standing =>
  standing.held === NOTHING_WITHHELD.held ? plainStanding(revision) : { ...standing, revision };

interface Withholding {
  readonly rollback: Rollback;
  readonly withheld: readonly { readonly id: ObjectId; readonly instead: string }[];
}

export function standingWith(revision: number, { rollback, withheld }: Withholding): Standing {
  if (!rollback.size && !withheld.length) return plainStanding(revision);
  return {
    revision,
    held: Object.fromEntries([...rollback].map(([id, version]) => [id, version?.revision ?? BEGINNING])),
    refusing: withheld.filter(({ instead }) => instead === 'refusal').map(({ id }) => id),
  };
}

export const withholdsAlike = (a: Standing | undefined, b: Standing): boolean =>
  equal(a?.held, b.held) && equal(a?.refusing, b.refusing);

export const acceptedRevision = (standing: Standing, id: ObjectId): number => standing.held[id] ?? standing.revision;

/** Labels that controllers set, which differ between the replicas or the rollouts of one workload. */
const REPLICA_LABELS = new Set([
  'pod-template-hash',
  'pod-template-generation',
  'rollouts-pod-template-hash',
  'controller-revision-hash',
  'statefulset.kubernetes.io/pod-name',
  'apps.kubernetes.io/pod-index',
]);

const tellsWorkload = (label: string): boolean => !REPLICA_LABELS.has(label) && !label.startsWith('topology.');

/** What replicas have in common. Pods with the same labels are alike to every selector, whatever owns them. */
export function workloadOf({ namespace, role, serviceAccount, labels, name, metadata }: ProxyIdentity): string {
  const pairs = Object.entries(labels).filter(([label]) => tellsWorkload(label));
  const own = pairs.length ? pairs.map((pair) => pair.join('=')).sort() : [metadata.WORKLOAD_NAME ?? name];
  return JSON.stringify([namespace, role, serviceAccount, ...own]);
}

const hashOfList = byIdentity(hashItems);

/** The replicas that run the same Envoy: what one of them rejects, all would. Records store this text. */
export function peersOf(identity: ProxyIdentity, workload = workloadOf(identity)): string {
  const { extensions, metadata } = identity;
  const build = typeof extensions === 'object' ? hashOfList(extensions) : hash(extensions);
  return `${workload} ${metadata.ISTIO_VERSION ?? ''} ${build}`;
}
