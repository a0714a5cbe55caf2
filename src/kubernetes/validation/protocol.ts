import type { CompilerOptions } from '../../compile/compiler.ts';
import type { Change, Resource } from '../../resources/kinds.ts';
import type { Admission } from '../admission.ts';

export type RehearsalSettings = Omit<CompilerOptions, 'mode' | 'record'>;

export interface Job {
  /** What has changed in the cluster since the last job. */
  readonly changes: readonly Change[];
  readonly candidate: Resource;
}

export type Result = Pick<Admission, 'refusal' | 'warnings'>;
