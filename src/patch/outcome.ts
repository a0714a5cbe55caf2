import type { ObjectId } from '../base/diagnostic.ts';
import type { Patch } from '../view/patch.ts';
import { describeMiss, type Miss } from './miss.ts';
import { type Effect, findingOf, type Trace } from './trace.ts';

/** What one patch did on one proxy. */
export interface PatchOutcome {
  readonly object: ObjectId;
  /** Its place in `configPatches`, from 0. */
  readonly patch: number;
  readonly outcome: 'applied' | 'no-effect' | 'missed' | 'withheld';
  readonly reason: string;
  readonly miss?: Miss;
  /** The changes that it made, in the order made. Empty unless origins are being recorded. */
  readonly effects?: readonly Effect[];
  /** The targets of a merge that had no effect, likewise. */
  readonly unchanged?: readonly Effect[];
}

const VERBS = { ADD: 'added', REMOVE: 'removed', REPLACE: 'replaced', MERGE: 'merged into', INSERT: 'inserted' };

function describeChange({ applyTo, operation, value }: Patch): string {
  const verb = VERBS[operation.split('_')[0] as keyof typeof VERBS];
  const kind = applyTo.toLowerCase().replace('_', ' ').replace('http', 'HTTP');
  if (applyTo === 'BOOTSTRAP') return 'merged into the bootstrap, which a proxy reads when it starts';
  if (verb !== VERBS.ADD && verb !== VERBS.INSERT) return `${verb} the matching ${kind}s`;
  return value.name ? `${verb} the ${kind} "${value.name}"` : `${verb} the ${kind}`;
}

export function outcomeOf(trace: Trace, patch: Patch): PatchOutcome {
  const noCandidate: Miss = { condition: 'applyTo', wanted: patch.applyTo, found: [] };
  const finding = findingOf(trace, patch) ?? { outcome: 'missed', miss: noCandidate };
  const about = { object: patch.object, patch: patch.index };
  if (finding.outcome === 'no-effect') return { ...about, ...finding };
  return {
    ...about,
    ...finding,
    reason: finding.outcome === 'missed' ? describeMiss(finding.miss) : describeChange(patch),
  };
}
