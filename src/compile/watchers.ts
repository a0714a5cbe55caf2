import type { LocalPod } from '../adapt/local-pod.ts';
import type { Database } from '../base/database.ts';
import { equal } from '../base/equal.ts';
import { doubtingAgain, Observer } from '../base/graph.ts';
import { idOf } from '../resources/kinds.ts';
import { Answers, type Nack } from './answers.ts';
import { type Compiled, compiledFrom, hasSameOutcomes } from './compiled.ts';
import { draftOf, hasApplied } from './draft.ts';
import type { History, Version } from './history.ts';
import type { Ledger } from './ledger.ts';
import type { ProxyConfig } from './proxy-config.ts';
import { standingWith } from './standing.ts';
import type { Judge, Subject, Verdict } from './verdict.ts';
import type { Offer, Watcher } from './watcher.ts';
import type { Worlds } from './worlds.ts';

/** A connected proxy's hold on its config. */
export interface Watch {
  /** The proxy has acknowledged all of this config. Only that makes versions accepted, and a workload served. */
  accept(config: ProxyConfig): void;
  /** The proxy refused a part of this config. Its listener, and those of its peers, may be called with another. */
  reject(nack: Nack): void;
  stop(): void;
}

/** `proxy` stands for one connection. Without a result, it has ended. */
export type ResultListener = (proxy: object, compiled: Compiled | undefined) => void;

interface Surroundings {
  readonly worlds: Worlds;
  readonly ledger: Ledger;
  readonly judge: Judge;
  readonly localPods: ReadonlyMap<string, LocalPod>;
  /** `isShared` says that other replicas of the control plane need to know. */
  readonly onRecordChange: (isShared: boolean) => void;
  readonly onResult: ResultListener;
}

/** A turn of this many takes some 10 ms, even for a change that rebuilds each one's listeners. */
const PROXIES_PER_TURN = 48;

function unprovenIn({ draft, rollback }: Verdict, history: History): Version[] {
  return draft.selection.filters.map(idOf).flatMap((id) => {
    const version = rollback.has(id) ? rollback.get(id) : history.latest(id);
    return version && !version.proven && hasApplied(draft, id) ? [version] : [];
  });
}

/** The connected proxies. Each is decided anew when its config from the latest inputs changes, or its fallback does. */
export class Watchers {
  readonly answers: Answers;
  readonly #around: Surroundings;
  readonly #all = new Set<Watcher>();
  readonly #fallenBack = new Set<Watcher>();
  /** In doubt, and not yet in the hands of a rollout. */
  readonly #due = new Set<Watcher>();
  #rollouts = 0;
  #isBusy = false;

  constructor(around: Surroundings) {
    this.#around = around;
    this.answers = new Answers({ ...around, refresh: (watchers) => this.#refresh(watchers) });
  }

  /** Some proxies have yet to hear of a change. */
  get isBehind(): boolean {
    return this.#rollouts > 0;
  }

  add(subject: Subject, listener: Watcher['listener']): Watch {
    const { judge } = this.#around;
    this.answers.catchUp(subject.workload);
    const watcher: Watcher = {
      ...subject,
      listener,
      // A proxy that cannot be compiled at all fails here, before anything is kept of it.
      verdict: judge.decide(subject),
      latest: new Observer(
        () => judge.latest(subject.identity),
        () => this.#doubt(watcher),
      ),
      fallback: undefined,
      overtaken: undefined,
      hopeless: [],
      offer: undefined,
      accepted: undefined,
      doubtedAfter: undefined,
      isStale: false,
    };
    this.#all.add(watcher);
    this.answers.join(watcher);
    this.#refresh([watcher]);
    return {
      accept: (config) => this.#all.has(watcher) && this.answers.accept(watcher, config),
      reject: (nack) => this.#reject(watcher, nack),
      stop: () => this.#remove(watcher),
    };
  }

  results(): (readonly [Subject, Compiled])[] {
    return [...this.#all].flatMap((watcher) => (watcher.offer ? [[watcher, watcher.offer.compiled] as const] : []));
  }

  /** Whether a fallback is compiled in this database. */
  readonly uses = (db: Database): boolean => {
    for (const { verdict } of this.#fallenBack) if (verdict.db === db) return true;
    return false;
  };

  /** `Answers.catchUp`, for every workload. */
  catchUp(): void {
    for (const watcher of this.#all) this.answers.extend(watcher);
  }

  refresh(which: (subject: Subject) => boolean): void {
    this.#refresh([...this.#all].filter(which));
  }

  /** Tells every proxy that is due. A listener may answer at once, which can make others due. */
  flush(): void {
    if (this.#isBusy) return;
    this.#isBusy = true;
    try {
      while (this.#due.size) this.#tell([...this.#due]);
    } finally {
      this.#isBusy = false;
    }
  }

  /** Runs `change`, and tells the proxies concerned a few at a time. A later change does not wait for this one. */
  async rollOut(change: () => void, nextTurn: () => Promise<unknown>): Promise<void> {
    // A change that another sets off goes out with that one.
    if (this.#isBusy) return change();
    this.#isBusy = true;
    try {
      if (this.isBehind) doubtingAgain(change);
      else change();
    } finally {
      this.#isBusy = false;
    }
    const concerned = [...this.#due];
    this.#due.clear();
    this.#rollouts++;
    try {
      for (let at = 0; at < concerned.length; at += PROXIES_PER_TURN) {
        if (at) await nextTurn();
        for (const watcher of concerned.slice(at, at + PROXIES_PER_TURN)) this.#due.add(watcher);
        this.flush();
      }
    } finally {
      this.#rollouts--;
    }
  }

  #doubt(watcher: Watcher): void {
    watcher.doubtedAfter ??= this.answers.passed;
    this.#due.add(watcher);
  }

  #refresh(watchers: Iterable<Watcher>): void {
    for (const watcher of watchers) {
      watcher.isStale = true;
      this.#doubt(watcher);
    }
    this.flush();
  }

  #reject(watcher: Watcher, nack: Nack): void {
    // Blame is laid by comparing with the latest offer.
    if (watcher.doubtedAfter !== undefined) this.#refresh([watcher]);
    if (this.#all.has(watcher)) this.answers.reject(watcher, nack);
  }

  #remove(watcher: Watcher): void {
    if (!this.#all.delete(watcher)) return;
    this.#fallenBack.delete(watcher);
    this.#around.onResult(watcher, undefined);
    this.answers.leave(watcher);
    this.#around.worlds.update(() => {
      watcher.latest.detach();
      watcher.fallback?.detach();
    });
  }

  #tell(watchers: readonly Watcher[]): void {
    const changed: Watcher[] = [];
    this.#around.worlds.update(() => {
      for (const watcher of watchers) if (this.#review(watcher)) changed.push(watcher);
    });
    for (const watcher of changed) if (this.#all.has(watcher)) watcher.listener((watcher.offer as Offer).compiled);
  }

  /** Returns whether the listener has anything to hear. */
  #review(watcher: Watcher): boolean {
    this.#due.delete(watcher);
    if (watcher.doubtedAfter === undefined || !this.#all.has(watcher)) return false;
    if (watcher.latest.refresh() || watcher.isStale || watcher.fallback?.refresh()) return this.#decide(watcher);
    watcher.doubtedAfter = undefined;
    this.answers.extend(watcher);
    return false;
  }

  #decide(watcher: Watcher): boolean {
    const { judge, ledger, localPods, onResult } = this.#around;
    this.answers.catchUp(watcher.workload);
    const verdict = judge.decide(watcher, watcher.verdict, watcher.latest.value);
    const isAlike = hasSameOutcomes(verdict, watcher.verdict);
    watcher.verdict = verdict;
    this.#followFallback(watcher);
    watcher.doubtedAfter = undefined;
    watcher.isStale = false;

    const { offer } = watcher;
    const before = offer?.compiled;
    const compiled = compiledFrom(verdict, localPods.get(watcher.identity.id), before);
    const areFindingsSame =
      !!before && equal(compiled.diagnostics, before.diagnostics) && equal(compiled.withheld, before.withheld);
    const isKnown = offer && isAlike && areFindingsSame;
    const unproven = isKnown && !offer.unproven.length ? offer.unproven : unprovenIn(verdict, ledger.history);
    if (!isKnown) onResult(watcher, compiled);
    this.answers.offer(watcher, { compiled, standing: standingWith(ledger.history.revision, verdict), unproven });
    return compiled.config !== before?.config || !areFindingsSame;
  }

  #followFallback(watcher: Watcher): void {
    const { db, amendments, withheld } = watcher.verdict;
    if (!watcher.fallback && !withheld.length) return;
    watcher.fallback?.detach();
    watcher.fallback = undefined;
    this.#fallenBack.delete(watcher);
    if (!withheld.length) return;
    watcher.fallback = new Observer(
      () => draftOf(db, watcher.identity, amendments),
      () => this.#doubt(watcher),
    );
    watcher.fallback.refresh();
    this.#fallenBack.add(watcher);
  }
}
