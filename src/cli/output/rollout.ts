import type { ObjectId } from '../../base/diagnostic.ts';
import type { Rollout } from '../../server/control-plane.ts';

const MAX_NAMED = 4;

function some(names: readonly string[]): string {
  if (names.length <= MAX_NAMED) return names.join(', ');
  return `${names.slice(0, MAX_NAMED - 1).join(', ')} and ${names.length - MAX_NAMED + 1} more`;
}

/** One line: what changed, which proxies took it, and how long that took. */
export function formatRollout(edited: readonly ObjectId[], { took, rejected, pending, milliseconds }: Rollout): string {
  const outcomes: string[] = [];
  if (took.length) outcomes.push(`taken by ${some(took.toSorted())}`);
  if (rejected.length) outcomes.push(`rejected by ${some(rejected.toSorted())}`);
  if (pending.length) outcomes.push(`no answer yet from ${some(pending.toSorted())}`);
  return `${some(edited) || 'the input'} changed: ${outcomes.join('; ') || 'no proxy affected'} (${Math.round(milliseconds)} ms)`;
}
