import type { Database } from '../base/database.ts';
import { query } from '../base/query.ts';
import { objects } from '../mesh/objects.ts';
import { spiffeId } from '../mesh/spiffe.ts';
import { podWorkload, unitOf } from '../mesh/workload.ts';

/** What a workload's certificate says. */
export interface WorkloadSubject {
  readonly spiffeId: string;
  /** `workload:namespace:app:version`, from which the proxies that it calls label their metrics. */
  readonly unit: string;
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
