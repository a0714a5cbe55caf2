// What each object came to on the proxies that are connected to one replica, or to all.
import { byIdentity } from '../../base/cached.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import type { Compiled } from '../../compile/compiled.ts';
import { redactText } from '../../envoy/redact.ts';
import type { PatchOutcome } from '../../patch/outcome.ts';

export interface Count {
  /** The place of a patch. Without one, this is about the object as a whole. */
  readonly patch?: number;
  readonly outcome: PatchOutcome['outcome'];
  /** That of one of the proxies: the first in the alphabet, so that it is the same whoever counts. */
  readonly reason: string;
  readonly proxies: number;
}

export type Tally = ReadonlyMap<ObjectId, readonly Count[]>;

type Entry = readonly [ObjectId, Count];

const entriesOf = byIdentity(({ outcomes, withheld, diagnostics }: Compiled): readonly Entry[] => [
  ...outcomes().map(({ object, patch, outcome, reason }): Entry => [object, { patch, outcome, reason, proxies: 1 }]),
  ...withheld.map((id): Entry => {
    const errors = diagnostics.filter(({ object, severity }) => object === id && severity === 'error');
    const reason = errors.map(({ message, note }) => (note ? `${message} (${note})` : message)).join('; ');
    return [id, { outcome: 'withheld', reason: redactText(reason), proxies: 1 }];
  }),
]);

export function sum(entries: Iterable<Entry>): Tally {
  const tally = new Map<ObjectId, { -readonly [Field in keyof Count]: Count[Field] }[]>();
  for (const [id, count] of entries) {
    const counts = tally.get(id) ?? [];
    const same = counts.find(({ patch, outcome }) => patch === count.patch && outcome === count.outcome);
    if (!same) tally.set(id, [...counts, { ...count }]);
    else {
      same.proxies += count.proxies;
      if (count.reason < same.reason) same.reason = count.reason;
    }
  }
  return tally;
}

export const tallyOf = (proxies: readonly { readonly compiled: Compiled }[]): Tally =>
  sum(proxies.flatMap(({ compiled }) => entriesOf(compiled)));
