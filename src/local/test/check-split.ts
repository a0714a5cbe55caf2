import { groupBy } from '../../base/collections.ts';
import { describeReply } from './check-answer.ts';
import type { Miss } from './check-message.ts';
import type { Reply } from './exchange.ts';

export interface Share {
  /** A status, or the name of some pods. */
  readonly key: string;
  readonly pods: readonly string[];
  readonly percent: number;
}

export const DEFAULT_TOLERANCE = 5;
/** A right share is this many standard deviations off about once in 150,000 runs. */
const DEVIATIONS = 4.5;
const FEWEST = 100;

export const isStatus = (key: string): boolean => /^[1-5]\d\d$/.test(key);

/** Enough requests that chance alone does not fail the test. */
export function requestsFor(shares: readonly Share[], tolerance: number): number {
  const variances = shares.map(({ percent }) => percent * (100 - percent));
  // The last term makes up for the skew of small shares.
  return Math.max(
    FEWEST,
    Math.ceil((DEVIATIONS / tolerance) ** 2 * Math.max(...variances) + (100 * DEVIATIONS ** 2) / (3 * tolerance)),
  );
}

export function checkSplit(
  shares: readonly Share[],
  tolerance: number,
  replies: readonly Reply[],
): { misses: Miss[]; summary: string } {
  const taken = groupBy(
    replies,
    ({ status, pod = '' }) =>
      shares.find(({ key }) => key === `${status}`) ?? shares.find(({ pods }) => pods.includes(pod)),
  );
  const percentOf = (share: Share): number =>
    Number(((100 * (taken.get(share)?.length ?? 0)) / replies.length).toFixed(1));
  const summary = `of ${replies.length} requests: ${shares.map((share) => `${share.key} ${percentOf(share)}%`).join(', ')}`;
  const stray = taken.get(undefined);
  if (stray)
    return {
      summary,
      misses: [
        { path: ['split'], message: `${describeReply(stray[0])}, which the split does not list`, note: summary },
      ],
    };
  // A share of 0 is a promise, not a chance.
  const wrong = shares.find((share) =>
    share.percent ? Math.abs(percentOf(share) - share.percent) > tolerance : taken.has(share),
  );
  if (!wrong) return { summary, misses: [] };
  const message = `${wrong.key} has ${percentOf(wrong)}% of the answers, but should have ${wrong.percent ? `${wrong.percent}% ± ${tolerance}` : 'none'}`;
  return { summary, misses: [{ path: ['split', wrong.key], message, note: summary }] };
}
