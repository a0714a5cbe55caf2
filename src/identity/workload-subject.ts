import type { Database } from '../base/database.ts';
import { query } from '../base/query.ts';
import { objects } from '../mesh/objects.ts';
import { spiffeId } from '../mesh/spiffe.ts';
import { canonicalName, canonicalRevision, podWorkload, type Workload } from '../mesh/workload.ts';

/** What a workload's certificate says. */
export interface WorkloadSubject {
  readonly spiffeId: string;
  /** `workload:namespace:app:version`, from which the proxies that it calls label their metrics. */
  readonly unit: string;
}

export function unitOf({ name, namespace, labels }: Pick<Workload, 'name' | 'namespace' | 'labels'>): string {
  const parts = [name, namespace, canonicalName(labels, name), canonicalRevision(labels)];
  // Authorization rules match the subject too, so a slash in it could pass for another namespace.
  return parts.map((part) => part.replace(/[^\w.-]/g, '_')).join(':');
}

/** Taken from the Pod, never from what its proxy claims. */
export const workloadSubject = query(
  'workloadSubject',
  (db: Database, namespace: string, podName: string): WorkloadSubject | undefined => {
    const pod = objects('Pod').named(db, namespace, podName);
    if (!pod) return undefined;
    return {
      spiffeId: spiffeId(db, namespace, pod.spec.serviceAccountName ?? 'default'),
      unit: unitOf(podWorkload(db, pod)),
    };
  },
);
