import type { LocalPod } from '../adapt/local-pod.ts';
import type { Database } from '../base/database.ts';
import { equal } from '../base/equal.ts';
import { idOf } from '../resources/kinds.ts';
import type { Rejection } from './bans.ts';
import { type Compiled, compiledFrom } from './compiled.ts';
import { AS_STORED, draftOf, hasApplied } from './draft.ts';
import type { ResourceType } from './fault.ts';
import { BEGINNING, type Version } from './history.ts';
import type { Ledger } from './ledger.ts';
import type { ProxyConfig } from './proxy-config.ts';
import { bansFor, rejectedNames } from './rejection.ts';
import { Replicas } from './replicas.ts';
import { type Standing, standingWith, withholdsAlike } from './standing.ts';
import type { Judge, Subject, Verdict } from './verdict.ts';
import type { Worlds } from './worlds.ts';

/** A connected proxy's hold on its config. */
export interface Watch {
  /** The proxy has acknowledged all of this config. Only that makes versions accepted, and a workload served. */
  accept(config: ProxyConfig): void;
  /** The proxy refused a part of this config. Its listener, and those of its peers, may be called with another. */
  reject(nack: Rejection & { readonly config: ProxyConfig }): void;
  stop(): void;
}

/** A config as it was handed out, with what accepting it means. */
interface Offer {
  readonly serial: number;
  readonly compiled: Compiled;
  readonly standing: Standing;
  /** The versions of EnvoyFilters that are at work in it, and that no proxy has accepted yet. */
  readonly unproven: readonly Version[];
}

interface Watcher extends Subject {
  readonly listener: (compiled: Compiled) => void;
  readonly offers: WeakMap<ProxyConfig, Offer>;
  /** The types that it rejects whatever is rolled back. */
  readonly hopeless: Set<ResourceType>;
  verdict?: Verdict;
  offer?: Offer;
  accepted?: Offer;
  stopFallback?: () => void;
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

/** The connected proxies. Each is decided anew when its config from the latest inputs changes, or its fallback does. */
export class Watchers {
  readonly #around: Surroundings;
  readonly #all = new Set<Watcher>();
  readonly #stale = new Set<Watcher>();
  readonly #fallenBack = new Set<Watcher>();
  readonly #replicas = new Replicas<Watcher>();
  /** Every offer holds for the inputs up to this revision, though it is told so only when it is next looked at. */
  #passed = BEGINNING;
  #flushing = false;
  #offered = 0;

  constructor(around: Surroundings) {
    this.#around = around;
  }

  add(subject: Subject, listener: Watcher['listener']): Watch {
    const watcher: Watcher = { ...subject, listener, offers: new WeakMap(), hopeless: new Set() };
    const db = this.#around.worlds.latest;
    // A proxy that cannot be compiled at all fails here, before anything is kept of it.
    this.catchUp(subject.workload);
    watcher.verdict = this.#around.judge.decide(subject);
    const stop = db.watch(
      () => draftOf(db, subject.identity, AS_STORED),
      () => this.#stale.add(watcher),
    );
    this.#all.add(watcher);
    this.#replicas.add(watcher);
    this.flush();
    return {
      accept: (config) => this.#accept(watcher, config),
      reject: (nack) => this.#reject(watcher, nack),
      stop: () => {
        this.#remove(watcher);
        stop();
      },
    };
  }

  results(): (readonly [Subject, Compiled])[] {
    return [...this.#all].flatMap((watcher) => (watcher.offer ? [[watcher, watcher.offer.compiled] as const] : []));
  }

  serves(workload: string): boolean {
    return this.#replicas.has(workload);
  }

  /** The databases that fallbacks are compiled in. */
  databases(): Set<Database> {
    const used = new Set<Database>();
    for (const { verdict } of this.#fallenBack) if (verdict) used.add(verdict.db);
    return used;
  }

  /** A proxy that has accepted its config has accepted all inputs so far that did not change it. */
  pass(): void {
    this.#passed = this.#around.ledger.history.revision;
  }

  /** Writes that into the ledger, for one workload or for all. It comes before any reading of their standing. */
  catchUp(workload?: string): void {
    const behind = workload === undefined ? this.#all : this.#replicas.behind(workload, this.#passed);
    for (const watcher of behind) this.#catchUp(watcher, this.#passed);
  }

  refresh(which: (subject: Subject) => boolean): void {
    for (const watcher of this.#all) if (which(watcher)) this.#stale.add(watcher);
    this.flush();
  }

  /** Decides for every stale proxy and tells it. A listener may answer at once, which can make others stale. */
  flush(): void {
    if (this.#flushing) return;
    this.#flushing = true;
    try {
      while (this.#stale.size) {
        const changed: Watcher[] = [];
        this.#around.worlds.update(() => {
          for (const watcher of [...this.#stale]) if (this.#decide(watcher)) changed.push(watcher);
        });
        for (const watcher of changed) if (this.#all.has(watcher)) watcher.listener((watcher.offer as Offer).compiled);
      }
    } finally {
      this.#flushing = false;
    }
  }

  #remove(watcher: Watcher): void {
    if (!this.#all.delete(watcher)) return;
    this.#stale.delete(watcher);
    this.#fallenBack.delete(watcher);
    this.#replicas.delete(watcher);
    this.#catchUp(watcher, this.#around.ledger.history.revision);
    this.#around.onResult(watcher, undefined);
    watcher.stopFallback?.();
    if (!this.#around.ledger.bansOf(watcher.peers)?.left(watcher)) return;
    const heir = [...this.#replicas.of(watcher.workload)].find(
      ({ peers, offer, accepted }) => peers === watcher.peers && offer === accepted,
    );
    if (heir) this.#continueTrial(heir);
  }

  /** Returns whether the listener has anything to hear. */
  #decide(watcher: Watcher): boolean {
    const { judge, ledger, localPods, onResult } = this.#around;
    this.catchUp(watcher.workload);
    const verdict = judge.decide(watcher, watcher.verdict);
    const { db, amendments, draft, rollback, withheld } = verdict;
    const { stopFallback } = watcher;
    watcher.stopFallback = withheld.length
      ? db.watch(
          () => draftOf(db, watcher.identity, amendments),
          () => this.#stale.add(watcher),
        )
      : undefined;
    stopFallback?.();
    this.#fallenBack[withheld.length ? 'add' : 'delete'](watcher);
    this.#stale.delete(watcher);

    const before = watcher.offer?.compiled;
    const compiled = compiledFrom(verdict, localPods.get(watcher.identity.id), before);
    const standing = standingWith(ledger.history.revision, verdict);
    const unproven = draft.selection.filters.map(idOf).flatMap((id) => {
      const version = rollback.has(id) ? rollback.get(id) : ledger.history.latest(id);
      return version && !version.proven && hasApplied(draft, id) ? [version] : [];
    });
    const wasSettled = watcher.accepted !== undefined && watcher.accepted === watcher.offer;
    watcher.verdict = verdict;
    watcher.offer = { serial: ++this.#offered, compiled, standing, unproven };
    watcher.offers.set(compiled.config, watcher.offer);
    onResult(watcher, compiled);
    if (wasSettled && compiled.config === before?.config) this.#accept(watcher, compiled.config);
    return (
      compiled.config !== before?.config ||
      !equal([compiled.diagnostics, compiled.withheld], [before.diagnostics, before.withheld])
    );
  }

  #catchUp(watcher: Watcher, revision: number): void {
    const { ledger } = this.#around;
    const { offer } = watcher;
    if (!offer || offer.standing.revision >= revision) return;
    const settled = watcher.accepted === offer;
    watcher.offer = { ...offer, standing: { ...offer.standing, revision } };
    watcher.offers.set(offer.compiled.config, watcher.offer);
    if (!settled) return;
    watcher.accepted = watcher.offer;
    ledger.accept(watcher.workload, watcher.offer.standing);
  }

  #accept(watcher: Watcher, config: ProxyConfig): void {
    const { ledger, onRecordChange } = this.#around;
    this.catchUp(watcher.workload);
    const offer = watcher.offers.get(config);
    if (!offer || offer === watcher.accepted || !this.#all.has(watcher)) return;
    watcher.accepted = offer;
    watcher.hopeless.clear();
    for (const version of offer.unproven) version.proven = true;
    const isShared = offer.unproven.length > 0 || !withholdsAlike(ledger.standingOf(watcher.workload), offer.standing);
    if (ledger.accept(watcher.workload, offer.standing) || isShared) onRecordChange(isShared);
    if (offer === watcher.offer) this.#continueTrial(watcher);
  }

  #continueTrial(watcher: Watcher): void {
    if (this.#stale.has(watcher) || !this.#around.ledger.bansOf(watcher.peers)?.accepted(watcher)) return;
    this.refresh(({ peers }) => peers === watcher.peers);
  }

  #reject(watcher: Watcher, { config, ...rejection }: Parameters<Watch['reject']>[0]): void {
    const { ledger, judge, onRecordChange } = this.#around;
    this.catchUp(watcher.workload);
    const { verdict, offer, accepted } = watcher;
    const sent = watcher.offers.get(config);
    const bans = ledger.openBans(watcher.peers);
    if (!verdict || !offer || !sent || !this.#all.has(watcher) || !bans.heeds(watcher)) return;
    if (watcher.hopeless.has(rejection.type) || sent.serial <= (bans.answered[rejection.type] ?? 0)) return;
    const names = rejectedNames(rejection, {
      sent: sent.compiled.meshConfig,
      accepted: accepted?.compiled.meshConfig,
      current: offer.compiled.meshConfig,
    });
    if (!names.size) return;
    // A replica that has accepted nothing yet cannot take away what its peers accepted.
    const inquiry = judge.inquiry(watcher.identity, accepted?.standing ?? ledger.standingOf(watcher.workload));
    const suspects = bansFor(inquiry, verdict.rollback, rejection, names);
    bans.rejected(watcher, suspects);
    if (suspects.length) bans.answered[rejection.type] = this.#offered;
    else watcher.hopeless.add(rejection.type);
    onRecordChange(true);
    this.refresh(({ peers }) => peers === watcher.peers);
  }
}
