// What each object came to on the proxies that are connected to one replica, or to all.
import type { ObjectId } from '../../base/diagnostic.ts';
import { equal } from '../../base/equal.ts';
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

const entriesOf = ({ outcomes, withheld, diagnostics }: Compiled): readonly Entry[] => [
  ...outcomes().map(({ object, patch, outcome, reason }): Entry => [object, { patch, outcome, reason, proxies: 1 }]),
  ...withheld.map((id): Entry => {
    const errors = diagnostics.filter(({ object, severity }) => object === id && severity === 'error');
    const reason = errors.map(({ message, note }) => (note ? `${message} (${note})` : message)).join('; ');
    return [id, { outcome: 'withheld', reason: redactText(reason), proxies: 1 }];
  }),
];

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

/** Proxies on which every object came to the same. */
interface Group {
  readonly key: string;
  readonly entries: readonly Entry[];
  size: number;
}

/** Keeps the tally of one replica's proxies, and looks only at those that changed. */
export class RunningTally {
  readonly #changed = new Map<object, Compiled | undefined>();
  readonly #groupOf = new Map<object, Group>();
  readonly #groups = new Map<string, Group>();
  #tally: Tally | undefined;

  note(proxy: object, compiled: Compiled | undefined): void {
    this.#changed.set(proxy, compiled);
  }

  current(): Tally {
    for (const [proxy, compiled] of this.#changed) this.#move(proxy, compiled && entriesOf(compiled));
    this.#changed.clear();
    this.#tally ??= sum(
      [...this.#groups.values()].flatMap(({ entries, size }) =>
        entries.map(([id, count]): Entry => [id, { ...count, proxies: size }]),
      ),
    );
    return this.#tally;
  }

  #move(proxy: object, entries: readonly Entry[] | undefined): void {
    const before = this.#groupOf.get(proxy);
    if (equal(before?.entries, entries)) return;
    this.#tally = undefined;
    if (before && !--before.size) this.#groups.delete(before.key);
    if (!entries) return void this.#groupOf.delete(proxy);
    const key = JSON.stringify(entries);
    const group = this.#groups.get(key) ?? { key, entries, size: 0 };
    group.size++;
    this.#groups.set(key, group);
    this.#groupOf.set(proxy, group);
  }
}
