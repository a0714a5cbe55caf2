// What a change to one door means for one kind of caller, found by trying sample requests.

import { groupBy, unique } from '../../base/collections.ts';
import { equal } from '../../base/equal.ts';
import type { RbacTest } from '../trace/rbac-match.ts';
import type { CallerClass } from './callers.ts';
import { type Access, accessThrough, type Door } from './doors.ts';
import { type Pair, rulesIn } from './entrances.ts';
import { claimKey, describeSample, distinct, type Sample, samplesFor } from './sample-requests.ts';

export interface Effect {
  readonly change: 'gains' | 'loses';
  readonly before: Access;
  readonly after: Access;
  /** Without this, all requests but those in `except`. */
  readonly requests?: readonly string[];
  readonly except?: readonly string[];
}

const MOST_SAMPLES = 1000;
const RANK: readonly Access[] = ['denied', 'external', 'allowed'];

/** A rule that changed matters only where the other rules let a request by, so its samples are tried with each of theirs. */
export function samplesOf(doors: Pair<Door | undefined>): Sample[] {
  const [old, now] = doors.map(rulesIn) as [RbacTest[], RbacTest[]];
  const changed = [...old, ...now].filter(
    (rule) => ![old, now].every((side) => side.some((each) => equal(each, rule))),
  );
  const tokens = doors.flatMap((door) => door?.issuers ?? []).map((issuer) => ({ [claimKey('iss')]: issuer || '*' }));
  const fresh = distinct(changed.flatMap(samplesFor)).slice(0, MOST_SAMPLES);
  const all = distinct([{}, ...fresh, ...tokens, ...[...old, ...now].flatMap(samplesFor)]).slice(0, MOST_SAMPLES);
  const share = Math.ceil(MOST_SAMPLES / fresh.length);
  return distinct([...all, ...fresh.flatMap((own) => all.slice(-share).map((other) => ({ ...other, ...own })))]);
}

/** Leaves out the samples that only add detail to another. */
function broadest(samples: readonly Sample[]): string[] {
  const refines = (a: Sample, b: Sample): boolean => a !== b && Object.keys(b).every((key) => a[key] === b[key]);
  return unique(samples.filter((each) => !samples.some((other) => refines(each, other))).map(describeSample));
}

export function effectsOn(
  caller: CallerClass,
  doors: Pair<Door | undefined>,
  port: number,
  samples: readonly Sample[],
): Effect[] {
  const tried = samples.map((sample) => ({
    sample,
    before: accessThrough(doors[0], caller.before, port, sample),
    after: accessThrough(doors[1], caller.after, port, sample),
  }));
  return [...groupBy(tried, ({ before, after }) => `${before} ${after}`).values()].flatMap((alike): Effect[] => {
    const [{ before, after, sample }] = alike;
    if (before === after) return [];
    const change = RANK.indexOf(after) > RANK.indexOf(before) ? 'gains' : 'loses';
    if (sample !== samples[0]) return [{ change, before, after, requests: broadest(alike.map((each) => each.sample)) }];
    const except = broadest(
      tried.filter((each) => each.before !== before || each.after !== after).map((each) => each.sample),
    );
    return [{ change, before, after, except: except.length ? except : undefined }];
  });
}
