import { withSorted } from '../base/collections.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import type { PlaceOrigin } from '../base/origin.ts';
import type { Compiled } from '../compile/compiler.ts';
import type { ProxyConfig } from '../compile/proxy-config.ts';
import { type Change as ConfigChange, summarize } from '../inspect/change-summary.ts';
import { type Sides, withoutShared } from '../inspect/diff/differing-parts.ts';
import { type Configs, groupChanges } from '../inspect/diff/groups.ts';
import { type Position, positionOf } from '../inspect/inspection.ts';
import type { Change } from '../resources/kinds.ts';
import type { Deliveries } from '../xds/deliveries.ts';

/** The first few of `count`. */
export interface Some<Item> {
  readonly count: number;
  readonly first: readonly Item[];
}

export interface EditedObject extends Position {
  readonly object: ObjectId;
  /** `withheld`: some proxy did not get this version. */
  readonly action: 'applied' | 'deleted' | 'refused' | 'withheld';
}

export interface HistoryEntry extends Record<keyof Deliveries, Some<string>> {
  /** Counts the changes since the server started. */
  readonly number: number;
  /** In RFC 3339. */
  readonly time: string;
  readonly milliseconds: number;
  readonly objects: Some<EditedObject>;
  /** What changed on a sample of the proxies. */
  readonly effects: readonly { readonly proxies: readonly string[]; readonly changes: readonly ConfigChange[] }[];
}

const MOST_ENTRIES = 100;
const MOST_LISTED = 20;
/** Comparing more would make a change to a large mesh slower. */
const SAMPLED_PROXIES = 8;
/** The sample is chosen among these, whose earlier configs are kept meanwhile. */
const FOLLOWED_PROXIES = 64;
const MOST_CHANGES = 10;

const ACTIONS = { put: 'applied', delete: 'deleted', refuse: 'refused' } as const;

const some = <Item>(items: readonly Item[]): Some<Item> => ({
  count: items.length,
  first: items.slice(0, MOST_LISTED),
});

/** One proxy's config on either side of a change. */
type Move = Sides<ProxyConfig>;

/** A change as it ended. Most are never looked at, so an entry is made of one only when it is. */
interface Ended extends Pick<HistoryEntry, 'number' | 'objects'> {
  readonly beganAt: number;
  readonly rollout: TimedDeliveries;
  readonly moves: ReadonlyMap<string, Move>;
}

type TimedDeliveries = Deliveries & { readonly milliseconds: number };

/** An entry that has let go of whole configs, and has yet to compare what is left of them. */
interface Kept {
  readonly entry: Omit<HistoryEntry, 'effects'>;
  effects: HistoryEntry['effects'] | ReadonlyMap<string, Move>;
}

/** What waits to be compared was made within its change's time, so this bounds its memory too. */
const MOST_UNCOMPARED_MS = 2000;
/** Small changes are filed together, which costs a fraction of filing each. */
const MOST_UNFILED_MS = 100;

function keptOf({ number, objects, beganAt, rollout, moves }: Ended): Kept {
  const { took, rejected, pending, milliseconds } = rollout;
  const sample = [...rejected, ...took, ...pending].filter((id) => moves.has(id)).slice(0, SAMPLED_PROXIES);
  const entry = {
    number,
    time: new Date(beganAt).toISOString(),
    milliseconds: Math.round(milliseconds),
    objects,
    took: some(took.toSorted()),
    rejected: some(rejected.toSorted()),
    pending: some(pending.toSorted()),
  };
  return { entry, effects: new Map(sample.map((id) => [id, withoutShared(moves.get(id) as Move)])) };
}

const isUncompared = (effects: Kept['effects']): effects is ReadonlyMap<string, Move> => effects instanceof Map;

function effectsOf(kept: Kept): HistoryEntry['effects'] {
  const moves = kept.effects;
  if (!isUncompared(moves)) return moves;
  const side = (at: 0 | 1): Configs => new Map([...moves].map(([id, move]) => [id, move[at]]));
  kept.effects = groupChanges(side(0), side(1)).map((group) => ({
    proxies: group.proxies,
    changes: summarize(group.changes).slice(0, MOST_CHANGES),
  }));
  return kept.effects;
}

/** A running mesh's latest changes. It keeps what changed, and no whole config. */
export class ChangeLog {
  readonly #place: PlaceOrigin;
  /** Only the proxies that lack something. */
  readonly #withheld = new Map<object, readonly ObjectId[]>();
  /** For each change that is being rolled out. */
  readonly #moves = new Set<Map<string, Move>>();
  /** The latest first. */
  #kept: readonly Kept[] = [];
  readonly #unfiled: Ended[] = [];
  #unfiledMs = 0;
  #count = 0;
  #recorded = 0;

  constructor(place: PlaceOrigin) {
    this.#place = place;
  }

  /** Once for each connected proxy that an object is kept from. */
  get withheld(): ObjectId[] {
    return [...this.#withheld.values()].flat();
  }

  /** Returns what is to hear of each config of one proxy's stream, and of its end. */
  follow(proxy: string): (compiled: Compiled | undefined) => void {
    let latest: ProxyConfig | undefined;
    const hear = (compiled: Compiled | undefined): void => {
      if (compiled?.withheld.length) this.#withheld.set(hear, compiled.withheld);
      else this.#withheld.delete(hear);
      if (latest && compiled) this.#noteMove(proxy, latest, compiled.meshConfig);
      latest = compiled?.meshConfig;
    };
    return hear;
  }

  /** Rises with each entry. */
  get recorded(): number {
    return this.#recorded;
  }

  /** The latest first. */
  get entries(): readonly HistoryEntry[] {
    this.#file();
    return this.#kept.map((kept) => ({ ...kept.entry, effects: effectsOf(kept) }));
  }

  /** Notes what `rollOut` does until it calls `onCompiled`. `edited` are the user's own objects. */
  async record<Rollout extends TimedDeliveries>(
    changes: readonly Change[],
    edited: readonly ObjectId[],
    rollOut: (onCompiled: () => void) => Promise<Rollout>,
  ): Promise<Rollout> {
    const number = ++this.#count;
    const beganAt = Date.now();
    const moves = new Map<string, Move>();
    this.#moves.add(moves);
    const stopFollowing = (): unknown => this.#moves.delete(moves);
    const rollout = await rollOut(stopFollowing).finally(stopFollowing);

    const objects = { count: edited.length, first: this.#describe(edited.slice(0, MOST_LISTED), changes) };
    this.#recorded++;
    this.#unfiled.push({ number, objects, beganAt, rollout, moves });
    this.#unfiledMs += Math.max(rollout.milliseconds, 1);
    if (this.#unfiledMs > MOST_UNFILED_MS) this.#file();
    return rollout;
  }

  #file(): void {
    const added = this.#unfiled.splice(0).map(keptOf);
    this.#unfiledMs = 0;
    this.#kept = withSorted(this.#kept, added, (a, b) => b.entry.number - a.entry.number).slice(0, MOST_ENTRIES);
    let uncomparedMs = 0;
    for (const kept of this.#kept) {
      if (isUncompared(kept.effects)) uncomparedMs += kept.entry.milliseconds;
      if (uncomparedMs > MOST_UNCOMPARED_MS) effectsOf(kept);
    }
  }

  #noteMove(proxy: string, before: ProxyConfig, after: ProxyConfig): void {
    for (const moves of this.#moves) {
      if (moves.size < FOLLOWED_PROXIES || moves.has(proxy)) moves.set(proxy, [moves.get(proxy)?.[0] ?? before, after]);
    }
  }

  #isWithheld(object: ObjectId): boolean {
    for (const objects of this.#withheld.values()) if (objects.includes(object)) return true;
    return false;
  }

  #describe(edited: readonly ObjectId[], changes: readonly Change[]): EditedObject[] {
    return edited.map((object) => {
      const position = positionOf(this.#place, object);
      // A workload reaches the compiler as a Pod, so no change has its id.
      const type = changes.findLast(({ id }) => id === object)?.type ?? (position.file ? 'put' : 'delete');
      return { object, action: type === 'put' && this.#isWithheld(object) ? 'withheld' : ACTIONS[type], ...position };
    });
  }
}
