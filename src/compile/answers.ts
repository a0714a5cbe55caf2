import type { Rejection } from './bans.ts';
import { BEGINNING } from './history.ts';
import type { Ledger } from './ledger.ts';
import type { ProxyConfig } from './proxy-config.ts';
import { bansFor, rejectedNames } from './rejection.ts';
import { Replicas } from './replicas.ts';
import { atRevision, withholdsAlike } from './standing.ts';
import type { Judge } from './verdict.ts';
import type { Offer, Watcher } from './watcher.ts';

export type Nack = Rejection & { readonly config: ProxyConfig };

interface Surroundings {
  readonly ledger: Ledger;
  readonly judge: Judge;
  /** `isShared` says that other replicas of the control plane need to know. */
  readonly onRecordChange: (isShared: boolean) => void;
  /** Decides for these proxies anew. */
  readonly refresh: (watchers: Iterable<Watcher>) => void;
}

function offerOf({ offer, accepted, overtaken }: Watcher, config: ProxyConfig): Offer | undefined {
  if (offer?.compiled.config === config) return offer;
  return overtaken?.get(config) ?? (accepted?.compiled.config === config ? accepted : undefined);
}

/** Writes into the ledger what connected proxies accept and reject. */
export class Answers {
  readonly #around: Surroundings;
  readonly #replicas = new Replicas<Watcher>();
  #passed = BEGINNING;
  #offered = 0;

  constructor(around: Surroundings) {
    this.#around = around;
  }

  /** Every offer that is not in doubt holds up to this revision, though it is told so only when next looked at. */
  get passed(): number {
    return this.#passed;
  }

  serves(workload: string): boolean {
    return this.#replicas.has(workload);
  }

  join(watcher: Watcher): void {
    this.#replicas.add(watcher);
  }

  leave(watcher: Watcher): void {
    const { ledger } = this.#around;
    this.#replicas.delete(watcher);
    this.extend(watcher, ledger.history.revision);
    if (!ledger.bansOf(watcher.peers)?.left(watcher)) return;
    const heir = this.#peersOf(watcher).find(({ offer, accepted }) => offer === accepted);
    if (heir) this.#continueTrial(heir);
  }

  /** A proxy that has accepted its config has accepted all inputs so far that did not change it. */
  pass(): void {
    this.#passed = this.#around.ledger.history.revision;
  }

  /** Writes that into the ledger. It comes before any reading of the workload's standing. */
  catchUp(workload: string): void {
    for (const watcher of this.#replicas.behind(workload, this.#passed)) this.extend(watcher);
  }

  /** Makes one proxy's offer hold for later inputs too, as far as they are known not to change it. */
  extend(watcher: Watcher, upTo = this.#passed): void {
    const { offer } = watcher;
    const revision = Math.min(upTo, watcher.doubtedAfter ?? upTo);
    if (!offer || offer.standing.revision >= revision) return;
    offer.standing = atRevision(offer.standing, revision);
    if (watcher.accepted === offer) this.#around.ledger.accept(watcher.workload, offer.standing);
  }

  /** A config that the proxy already runs needs no answer. */
  offer(watcher: Watcher, { compiled, standing, unproven }: Omit<Offer, 'serial'>): void {
    const { offer: before, accepted } = watcher;
    const isRunning = accepted === before && before?.compiled.config === compiled.config;
    if (before && before !== accepted) {
      watcher.overtaken ??= new WeakMap();
      watcher.overtaken.set(before.compiled.config, before);
    }
    watcher.overtaken?.delete(compiled.config);
    watcher.offer = { serial: ++this.#offered, compiled, standing, unproven };
    if (isRunning) this.accept(watcher, compiled.config);
  }

  accept(watcher: Watcher, config: ProxyConfig): void {
    const { ledger, onRecordChange } = this.#around;
    this.catchUp(watcher.workload);
    const offer = offerOf(watcher, config);
    if (!offer || offer === watcher.accepted) return;
    watcher.accepted = offer;
    if (watcher.hopeless.length) watcher.hopeless = [];
    for (const version of offer.unproven) version.proven = true;
    const isShared = offer.unproven.length > 0 || !withholdsAlike(ledger.standingOf(watcher.workload), offer.standing);
    if (ledger.accept(watcher.workload, offer.standing) || isShared) onRecordChange(isShared);
    if (offer === watcher.offer) this.#continueTrial(watcher);
  }

  reject(watcher: Watcher, { config, ...rejection }: Nack): void {
    const { ledger, judge, onRecordChange, refresh } = this.#around;
    this.catchUp(watcher.workload);
    const { verdict, offer, accepted } = watcher;
    const sent = offerOf(watcher, config);
    const bans = ledger.openBans(watcher.peers);
    if (!offer || !sent || !bans.heeds(watcher)) return;
    if (watcher.hopeless.includes(rejection.type) || sent.serial <= (bans.answered[rejection.type] ?? 0)) return;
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
    else watcher.hopeless = [...watcher.hopeless, rejection.type];
    onRecordChange(true);
    refresh(this.#peersOf(watcher));
  }

  #continueTrial(watcher: Watcher): void {
    const bans = this.#around.ledger.bansOf(watcher.peers);
    if (!bans) return;
    // Its next offer is then accepted, at once or by the proxy, and the trial goes on from there.
    if (watcher.doubtedAfter !== undefined) watcher.isStale = true;
    else if (bans.accepted(watcher)) this.#around.refresh(this.#peersOf(watcher));
  }

  #peersOf({ workload, peers }: Watcher): Watcher[] {
    return [...this.#replicas.of(workload)].filter((replica) => replica.peers === peers);
  }
}
