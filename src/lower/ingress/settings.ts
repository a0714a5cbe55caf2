import type { Database } from '../../base/database.ts';
import { InputTable } from '../../base/input.ts';

/** The controllers whose Ingresses glassmesh can take over. */
export type ForeignController = 'nginx' | 'alb';

/** That the objects are a live cluster's, where other controllers may be at work. */
export interface ClusterOptions {
  readonly takeOver: readonly ForeignController[];
}

/** What lowering needs to know of the mesh's settings and of the target. */
export interface IngressSettings {
  /** False where istiod's reading of an Ingress is wanted. */
  readonly followsSpecification: boolean;
  readonly mode?: string;
  readonly className?: string;
  readonly service?: string;
  readonly selector?: string;
}

const settings = new InputTable<IngressSettings>();
const clusters = new InputTable<ClusterOptions>();

export const setIngressSettings = (db: Database, value: IngressSettings): boolean => settings.set(db, '', value);
export const ingressSettings = (db: Database): IngressSettings =>
  settings.get(db, '') ?? { followsSpecification: true };

export const setClusterOptions = (db: Database, value?: ClusterOptions): boolean => clusters.set(db, '', value);
export const clusterOptions = (db: Database): ClusterOptions | undefined => clusters.get(db, '');
