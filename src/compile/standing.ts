import type { ObjectId } from '../base/diagnostic.ts';
import { hash } from '../base/equal.ts';
import type { ProxyIdentity } from '../view/identity.ts';

/** The inputs behind the last config that a workload accepted. A workload without a standing is new. */
export interface Standing {
  readonly revision: number;
  /** The objects that were withheld from it, each with the revision that it had instead. */
  readonly held: Readonly<Record<ObjectId, number>>;
  /** The withheld objects whose traffic it refuses. */
  readonly refusing: readonly ObjectId[];
}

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

/** The replicas that run the same Envoy: what one of them rejects, all would. */
export function peersOf(identity: ProxyIdentity): string {
  return `${workloadOf(identity)} ${identity.metadata.ISTIO_VERSION ?? ''} ${hash(identity.extensions)}`;
}
