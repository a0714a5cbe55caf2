import type { ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import { type Ban, Bans } from './bans.ts';
import { BEGINNING, History } from './history.ts';
import { type AcceptedRecord, RECORD_VERSION } from './record.ts';
import { acceptedRevision, type Standing } from './standing.ts';

/** Past this many, the workload that was served longest ago counts as new again. */
const MOST_WORKLOADS = 20_000;

/** What was accepted and rejected, by whom. */
export class Ledger {
  readonly history: History;
  readonly #standings: Map<string, Standing>;
  readonly #bans: Map<string, Bans>;

  constructor(record?: AcceptedRecord) {
    const { revision, objects = {}, workloads = {}, bans = {} } = structuredClone(record) ?? {};
    this.history = new History(
      revision,
      Object.entries(objects).map(([id, versions]) => [id, [...versions]]),
    );
    this.#standings = new Map(Object.entries(workloads));
    this.#bans = new Map(Object.entries(bans).map(([peers, certain]) => [peers, new Bans(certain)]));
  }

  get standings(): ReadonlyMap<string, Standing> {
    return this.#standings;
  }

  get hasBans(): boolean {
    return this.#bans.size > 0;
  }

  standingOf(workload: string): Standing | undefined {
    return this.#standings.get(workload);
  }

  /** Returns whether that changed the record. A replica that lags does not take its workload back. */
  accept(workload: string, standing: Standing): boolean {
    const old = this.#standings.get(workload);
    if (old && (old.revision > standing.revision || equal(old, standing))) return false;
    this.#standings.delete(workload);
    this.#standings.set(workload, standing);
    if (this.#standings.size > MOST_WORKLOADS) this.#standings.delete(this.#standings.keys().next().value as string);
    return true;
  }

  bansOf(peers: string): Bans | undefined {
    return this.#bans.get(peers);
  }

  openBans(peers: string): Bans {
    const bans = this.#bans.get(peers) ?? new Bans();
    this.#bans.set(peers, bans);
    return bans;
  }

  /** The revisions that some workload may have to go back to. */
  neededRevisions(): number[] {
    const needed = new Set<number>();
    for (const { revision, held } of this.#standings.values()) {
      needed.add(revision);
      for (const id in held) needed.add(held[id] as number);
    }
    for (const bans of this.#bans.values()) for (const { fallback } of bans.inForce(this.history)) needed.add(fallback);
    return [...needed];
  }

  /**
   * The revision of the oldest version of an EnvoyFilter that a workload may get. An older one might lack a check that
   * was added since. A new workload may get whatever is still in force elsewhere.
   */
  oldestAllowed(id: ObjectId, standing: Standing | undefined): number {
    if (standing) return this.history.at(id, acceptedRevision(standing, id))?.revision ?? BEGINNING;
    let oldest = this.history.versions(id).findLast(({ proven }) => proven)?.revision ?? BEGINNING;
    for (const { held } of this.#standings.values()) if (held[id]) oldest = Math.min(oldest, held[id]);
    return oldest;
  }

  /** By peers, the bans that are in force and beyond doubt. */
  certainBans(): [string, readonly Ban[]][] {
    return [...this.#bans].flatMap(([peers, bans]) =>
      bans.inForce(this.history).length && bans.certain.length ? [[peers, bans.certain]] : [],
    );
  }

  export(): AcceptedRecord {
    return {
      version: RECORD_VERSION,
      revision: this.history.revision,
      objects: Object.fromEntries(this.history.objects),
      workloads: Object.fromEntries(this.#standings),
      bans: Object.fromEntries(this.certainBans()),
    };
  }
}
