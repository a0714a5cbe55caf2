import { byIdentity } from '../../base/cached.ts';
import { unique } from '../../base/collections.ts';
import { CONDITIONS, type Miss } from '../../patch/miss.ts';
import type { Patch } from '../../view/patch.ts';
import type { Finding } from './rule.ts';
import { atPatch, type PatchRun, type Survey } from './survey.ts';
import type { View } from './views.ts';

/** A patch that missed on every proxy that its object selects, at the furthest condition that it reached. */
export interface TotalMiss extends Miss {
  readonly run: PatchRun;
  readonly patch: Patch;
  /** Those in which it got that far. */
  readonly views: readonly View[];
}

/** The `cause` of the findings that say why a patch, or a whole object, matches nothing. */
export const MISS = 'miss';

const depthOf = ({ condition }: Miss): number => CONDITIONS.indexOf(condition);

export const totalMisses = byIdentity(({ runs }: Survey): readonly TotalMiss[] =>
  runs.flatMap((run) => {
    const misses = run.results.flatMap(({ miss, view }) => (miss ? [{ miss, view }] : []));
    if (misses.length < run.results.length) return [];
    const deepest = misses.reduce((most, { miss }) => Math.max(most, depthOf(miss)), 0);
    const closest = misses.filter(({ miss }) => depthOf(miss) === deepest);
    const [first] = closest;
    if (!first) return [];
    const found = unique(closest.flatMap(({ miss }) => miss.found));
    return { ...first.miss, found, run, patch: run.patch, views: closest.map(({ view }) => view) };
  }),
);

/** Where a finding about a miss stands: on the condition that failed. */
export function atMiss(patch: Patch, condition: string): Pick<Finding, 'object' | 'path' | 'cause'> {
  const path = condition === 'applyTo' ? [condition] : ['match', ...condition.split('.')];
  return { ...atPatch(patch, ...path), cause: `${MISS} ${patch.index}` };
}
