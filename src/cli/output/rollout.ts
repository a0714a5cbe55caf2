import type { ObjectId } from '../../base/diagnostic.ts';
import type { Rollout } from '../../server/control-plane.ts';

const MAX_NAMED = 4;

function some(names: readonly string[]): string {
  if (names.length <= MAX_NAMED) return names.join(', ');
  return `${names.slice(0, MAX_NAMED - 1).join(', ')} and ${names.length - MAX_NAMED + 1} more`;
}

/** One line: what changed, which proxies took it, and how long that took. */
export function formatRollout(edited: readonly ObjectId[], { took, rejected, pending, milliseconds }: Rollout): string {
  const outcomes = Object.entries({ 'taken by': took, 'rejected by': rejected, 'no answer yet from': pending })
    .filter(([, proxies]) => proxies.length)
    .map(([label, proxies]) => `${label} ${some(proxies.toSorted())}`);
  return `${some(edited) || 'the input'} changed: ${outcomes.join('; ') || 'no proxy affected'} (${Math.round(milliseconds)} ms)`;
}
