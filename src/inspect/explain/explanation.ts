import type { Diagnostic, ObjectId } from '../../base/diagnostic.ts';
import type { MatchValue, Miss } from '../../patch/miss.ts';
import type { PatchOutcome } from '../../patch/outcome.ts';
import type { Change } from '../change-summary.ts';
import type { Position } from '../inspection.ts';

/** One patch, or one object of another kind, on one proxy. The position is that of the condition that failed, if any. */
export interface ExplainRow extends Pick<PatchOutcome, 'object' | 'outcome' | 'reason'>, Position {
  /** Null for a kind that has no patches. */
  readonly patch: number | null;
  readonly proxy: string;
  readonly miss?: Miss & { readonly nearest?: MatchValue };
  /** Rows with the same number stand for the same changes, which only the first of them lists. */
  readonly group?: number;
  readonly changes?: readonly Change[];
}

export interface ExplainedObject extends Position {
  readonly object: ObjectId;
  readonly description?: string;
  readonly patches?: readonly (Position & { readonly applyTo?: string; readonly operation?: string })[];
  /** Why it has no rows. */
  readonly idle?: string;
}

export interface Explanation {
  readonly objects: readonly ExplainedObject[];
  readonly rows: readonly ExplainRow[];
  /** What compiling found about these objects, located. */
  readonly diagnostics: readonly Diagnostic[];
}
