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
import type { Standing } from './standing.ts';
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

interface Surroundings {
  readonly worlds: Worlds;
  readonly ledger: Ledger;
  readonly judge: Judge;
  readonly localPods: ReadonlyMap<string, LocalPod>;
  readonly onRecordChange: () => void;
}

/** The connected proxies. Each is decided anew when its config from the latest inputs changes, or its fallback does. */
export class Watchers {
  readonly #around: Surroundings;
  readonly #all = new Set<Watcher>();
  readonly #stale = new Set<Watcher>();
  #flushing = false;
  #offered = 0;

  constructor(around: Surroundings) {
    this.#around = around;
  }

  add(subject: Subject, listener: Watcher['listener']): Watch {
    const watcher: Watcher = { ...subject, listener, offers: new WeakMap(), hopeless: new Set() };
    const db = this.#around.worlds.latest;
    // A proxy that cannot be compiled at all fails here, before anything is kept of it.
    watcher.verdict = this.#around.judge.decide(subject);
    const stop = db.watch(
      () => draftOf(db, subject.identity, AS_STORED),
      () => this.#stale.add(watcher),
    );
    this.#all.add(watcher);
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

  list(): { identity: Subject['identity']; compiled: Compiled }[] {
    return [...this.#all].flatMap(({ identity, offer }) => (offer ? [{ identity, compiled: offer.compiled }] : []));
  }

  workloads(): Set<string> {
    return new Set([...this.#all].map(({ workload }) => workload));
  }

  /** The databases that fallbacks are compiled in. */
  databases(): Set<Database> {
    const used = new Set<Database>();
    for (const { verdict } of this.#all) if (verdict) used.add(verdict.db);
    return used;
  }

  /** A proxy that has accepted its config has accepted all later inputs that did not change it. */
  catchUp(): void {
    for (const watcher of this.#all) this.#catchUp(watcher);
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
    this.#catchUp(watcher);
    watcher.stopFallback?.();
    if (!this.#around.ledger.bansOf(watcher.peers)?.left(watcher)) return;
    const heir = [...this.#all].find(({ peers, offer, accepted }) => peers === watcher.peers && offer === accepted);
    if (heir) this.#continueTrial(heir);
  }

  /** Returns whether the listener has anything to hear. */
  #decide(watcher: Watcher): boolean {
    const { judge, ledger, localPods } = this.#around;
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
    this.#stale.delete(watcher);

    const before = watcher.offer?.compiled;
    const compiled = compiledFrom(verdict, localPods.get(watcher.identity.id), before);
    const standing: Standing = {
      revision: ledger.history.revision,
      held: Object.fromEntries([...rollback].map(([id, version]) => [id, version?.revision ?? BEGINNING])),
      refusing: withheld.filter(({ instead }) => instead === 'refusal').map(({ id }) => id),
    };
    const unproven = draft.selection.filters.map(idOf).flatMap((id) => {
      const version = rollback.has(id) ? rollback.get(id) : ledger.history.latest(id);
      return version && !version.proven && hasApplied(draft, id) ? [version] : [];
    });
    const wasSettled = watcher.accepted !== undefined && watcher.accepted === watcher.offer;
    watcher.verdict = verdict;
    watcher.offer = { serial: ++this.#offered, compiled, standing, unproven };
    watcher.offers.set(compiled.config, watcher.offer);
    if (wasSettled && compiled.config === before?.config) this.#accept(watcher, compiled.config);
    return (
      compiled.config !== before?.config ||
      !equal([compiled.diagnostics, compiled.withheld], [before.diagnostics, before.withheld])
    );
  }

  #catchUp(watcher: Watcher): void {
    const { ledger } = this.#around;
    const { offer } = watcher;
    if (!offer || offer.standing.revision === ledger.history.revision) return;
    const settled = watcher.accepted === offer;
    watcher.offer = { ...offer, standing: { ...offer.standing, revision: ledger.history.revision } };
    watcher.offers.set(offer.compiled.config, watcher.offer);
    if (!settled) return;
    watcher.accepted = watcher.offer;
    ledger.accept(watcher.workload, watcher.offer.standing);
  }

  #accept(watcher: Watcher, config: ProxyConfig): void {
    const { ledger, onRecordChange } = this.#around;
    const offer = watcher.offers.get(config);
    if (!offer || offer === watcher.accepted || !this.#all.has(watcher)) return;
    watcher.accepted = offer;
    watcher.hopeless.clear();
    for (const version of offer.unproven) version.proven = true;
    if (ledger.accept(watcher.workload, offer.standing)) onRecordChange();
    if (offer === watcher.offer) this.#continueTrial(watcher);
  }

  #continueTrial(watcher: Watcher): void {
    if (this.#stale.has(watcher) || !this.#around.ledger.bansOf(watcher.peers)?.accepted(watcher)) return;
    this.refresh(({ peers }) => peers === watcher.peers);
  }

  #reject(watcher: Watcher, { config, ...rejection }: Parameters<Watch['reject']>[0]): void {
    const { ledger, judge, onRecordChange } = this.#around;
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
    onRecordChange();
    this.refresh(({ peers }) => peers === watcher.peers);
  }
}
