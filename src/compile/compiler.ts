import type { LocalPod } from '../adapt/local-pod.ts';
import { once } from '../base/cached.ts';
import { compareText } from '../base/collections.ts';
import type { Database, DatabaseMode } from '../base/database.ts';
import { EARLIER, recordOrigins } from '../base/origin.ts';
import { query } from '../base/query.ts';
import type { TargetName } from '../base/target.ts';
import type { Bootstrap } from '../envoy/types.ts';
import { standInFor } from '../lower/ingress/refused.ts';
import type { ClusterOptions } from '../lower/ingress/settings.ts';
import { objects, targetOf } from '../mesh/objects.ts';
import { patchBootstrap } from '../patch/batches.ts';
import { type Change, idOf, type Refusal, type Resource } from '../resources/kinds.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { identityOfPod } from '../view/pod-identity.ts';
import { type Compiled, compiledFrom } from './compiled.ts';
import { AS_STORED, draftOf } from './draft.ts';
import { hasHistory, type Version } from './history.ts';
import { Ledger } from './ledger.ts';
import { type AcceptedRecord, readRecord } from './record.ts';
import { refusals } from './refusals.ts';
import { type Facts, factsOf, learn, mayChangeFacts } from './shared-record.ts';
import { peersOf, workloadOf } from './standing.ts';
import { Judge, type Subject, type Verdict } from './verdict.ts';
import { type ResultListener, type Watch, Watchers } from './watchers.ts';
import { type Stored, Worlds } from './worlds.ts';

export type { Compiled } from './compiled.ts';
export type { AcceptedRecord } from './record.ts';
export type { Watch } from './watchers.ts';

export interface CompilerOptions {
  readonly target: TargetName;
  readonly mode?: DatabaseMode;
  /** What `exportRecord` gave before a restart. The first `apply` must then hold all of the input. */
  readonly record?: unknown;
  /** Set if the objects are a live cluster's. */
  readonly cluster?: ClusterOptions;
}

const proxiesOf = query('proxies', (db): readonly ProxyIdentity[] => {
  const extensions = targetOf(db).standIns ? 'stock' : undefined;
  return objects('Pod')
    .all(db)
    .flatMap((pod): ProxyIdentity[] => {
      const identity = identityOfPod(pod);
      return identity ? [{ ...identity, extensions }] : [];
    })
    .sort((a, b) => compareText(a.id, b.id));
});

function subjectOf(identity: ProxyIdentity): Subject {
  const workload = workloadOf(identity);
  return { identity, workload, peers: peersOf(identity, workload) };
}

/** An object that was deleted and made again while nothing ran has no earlier version. */
function isSameObject(recorded: Version | undefined, change: Change | undefined): boolean {
  if (!change || change.type === 'delete') return false;
  const { metadata } = change.type === 'put' ? change.resource : change.refusal.partial;
  return metadata.creationTimestamp === recorded?.resource.metadata.creationTimestamp;
}

/** The one pipeline, from objects to each proxy's config. An object that would break a config is withheld from it. */
export class Compiler {
  /** The latest inputs. */
  readonly db: Database;
  readonly #worlds: Worlds;
  readonly #ledger: Ledger;
  readonly #judge: Judge;
  readonly #watchers: Watchers;
  readonly #localPods = new Map<string, LocalPod>();
  readonly #recordListeners: ((isShared: boolean) => void)[] = [];
  readonly #resultListeners: ResultListener[] = [];
  #loaded = false;

  constructor({ target, mode, record, cluster }: CompilerOptions) {
    this.#worlds = new Worlds(target, mode, cluster);
    this.db = this.#worlds.latest;
    this.#ledger = new Ledger(record === undefined ? undefined : readRecord(record));
    const { objects: kept } = this.#ledger.history;
    for (const [id, versions] of mode === 'recording' ? kept : []) {
      kept.set(
        id,
        versions.map((each) => ({ ...each, resource: recordOrigins(each.resource, id + EARLIER) })),
      );
    }
    this.#judge = new Judge(this.#worlds, this.#ledger);
    this.#watchers = new Watchers({
      worlds: this.#worlds,
      ledger: this.#ledger,
      judge: this.#judge,
      localPods: this.#localPods,
      onRecordChange: (isShared) => this.#recordChanged(isShared),
      onResult: (proxy, compiled) => {
        for (const listener of this.#resultListeners) listener(proxy, compiled);
      },
    });
  }

  /** Takes changes as one step. Every watcher that they affect has heard when this returns. */
  apply(changes: readonly Change[]): void {
    const { history } = this.#ledger;
    const recording = this.db.mode === 'recording';
    let remembers = !this.#loaded;
    let isShared = !this.#loaded;
    for (const change of changes) {
      remembers ||= hasHistory(change.kind, change.id);
      isShared ||= mayChangeFacts(this.db, this.#ledger, change);
    }
    if (remembers) {
      this.#watchers.answers.pass();
      history.revision++;
    }
    if (!this.#loaded) {
      const present = new Map(changes.map((change) => [change.id, change]));
      for (const id of history.objects.keys())
        if (!isSameObject(history.latest(id), present.get(id))) history.objects.delete(id);
      this.#loaded = true;
    }

    const stored = this.#versionsOf(changes);
    this.#worlds.store(stored, this.#watchers.uses, () => {
      for (const change of changes) {
        const refusal = change.type === 'refuse' ? change.refusal : undefined;
        const partial = refusal && recording ? recordOrigins(refusal.partial, change.id) : refusal?.partial;
        refusals.set(this.db, change.id, refusal && partial && { ...refusal, partial });
      }
    });
    this.#watchers.flush();
    if (remembers) this.#recordChanged(isShared);
  }

  /**
   * Runs `change`, which may call any method that changes inputs. Watchers then hear a few at a time, with `nextTurn`
   * in between. It resolves when all that are concerned have.
   */
  rollOut(change: () => void, nextTurn: () => Promise<unknown>): Promise<void> {
    return this.#watchers.rollOut(change, nextTurn);
  }

  /** A rollout is under way. */
  get isBehind(): boolean {
    return this.#watchers.isBehind;
  }

  /** The proxies of the input's Pods, by id. */
  proxies(): readonly ProxyIdentity[] {
    return proxiesOf(this.db);
  }

  /** What a proxy would get if it connected now. */
  compile(identity: ProxyIdentity): Compiled {
    return compiledFrom(this.#decide(identity), this.#localPods.get(identity.id));
  }

  /** Calls `listener` now, and whenever the proxy's config, diagnostics or withheld objects change. */
  watch(identity: ProxyIdentity, listener: (compiled: Compiled) => void): Watch {
    return this.#watchers.add(subjectOf(identity), listener);
  }

  /** Keeps what was compiled for a proxy, though it is sent nowhere, until the returned function is called. */
  hold(identity: ProxyIdentity): () => void {
    return this.db.hold(() => draftOf(this.db, identity, AS_STORED));
  }

  watched(): { identity: ProxyIdentity; compiled: Compiled }[] {
    return this.#watchers.results().map(([{ identity }, compiled]) => ({ identity, compiled }));
  }

  /** A starting proxy's bootstrap, after its BOOTSTRAP patches. */
  bootstrap(identity: ProxyIdentity, base: Bootstrap): Bootstrap {
    const { db, draft } = this.#decide(identity);
    return patchBootstrap(db, base, draft.selection.plan.bootstrap).value;
  }

  /** Gives it the keys that were fetched from a token issuer, or takes them away. */
  setKeySet(url: string, keys: string | undefined): void {
    this.#worlds.storeKeySet(url, keys);
    this.#watchers.flush();
  }

  /** Says where on this machine a proxy runs, or that it no longer does. */
  setLocal(proxyId: string, pod: LocalPod | undefined): void {
    if (pod) this.#localPods.set(proxyId, pod);
    else this.#localPods.delete(proxyId);
    this.#watchers.refresh(({ identity }) => identity.id === proxyId);
  }

  /** Serialise it before the next call to the compiler: it is no copy. */
  exportRecord(): AcceptedRecord {
    this.#watchers.answers.pass();
    this.#watchers.catchUp();
    return this.#ledger.export();
  }

  /** What other replicas, and later ones, must know in order to give the same config. */
  facts(): Facts {
    return factsOf(this.#ledger, new Set(refusals.all(this.db).map(({ partial }) => idOf(partial))));
  }

  /** Takes in those of the shared facts that are new. A starting replica calls it before its first `apply`, and after. */
  learn(facts: Facts, keys: readonly string[] = [...facts.keys()]): void {
    // What a connected proxy has accepted is known better here.
    const news = keys.filter(
      (key) => !key.startsWith('workload ') || !this.#watchers.answers.serves(key.slice('workload '.length)),
    );
    learn(this.#ledger, { facts, keys: news, isLoaded: this.#loaded });
    const banned = new Set(keys.filter((key) => key.startsWith('bans ')));
    if (banned.size) this.#watchers.refresh(({ peers }) => banned.has(`bans ${peers}`));
  }

  /** `listener` hears often, so it should coalesce. Unless `isShared` is set, `facts` are as they were. */
  onRecordChange(listener: (isShared: boolean) => void): void {
    this.#recordListeners.push(listener);
  }

  /** `listener` hears of every connected proxy, now and whenever its patches' outcomes or its findings may differ. */
  onResult(listener: ResultListener): void {
    this.#resultListeners.push(listener);
    for (const [proxy, compiled] of this.#watchers.results()) listener(proxy, compiled);
  }

  #decide(identity: ProxyIdentity): Verdict {
    const subject = subjectOf(identity);
    this.#watchers.answers.catchUp(subject.workload);
    return this.#judge.decide(subject);
  }

  /** Puts the changes in the history, and returns what is in force after them. */
  #versionsOf(changes: readonly Change[]): Stored[] {
    const { history } = this.#ledger;
    const recording = this.db.mode === 'recording';
    const needed = once(() => {
      this.#watchers.catchUp();
      return this.#ledger.neededRevisions();
    });
    const refused = recording && new Set(changes.flatMap(({ type, id }) => (type === 'refuse' ? id : [])));
    const stored: Stored[] = [];
    for (const change of changes) {
      const { kind, id } = change;
      if (change.type === 'delete') {
        history.objects.delete(id);
        stored.push({ kind, id });
        continue;
      }
      // After a restart, the version that a refusal leaves in force is only in the record.
      const written = change.type === 'put' ? change.resource : this.#inForceAfter(change.id, change.refusal);
      if (!written) continue;
      const resource = recording ? recordOrigins(written, id) : written;
      if (hasHistory(kind, id)) history.put(id, resource, needed);
      // The record calls all of its versions earlier ones, but this one is still what the input says.
      if (refused && !refused.has(id)) history.renew(id, resource);
      stored.push({ kind, id, resource });
    }
    return stored;
  }

  #inForceAfter(id: string, { partial }: Refusal): Resource | undefined {
    const accepted = this.#ledger.history.latest(id)?.resource;
    const isReal = accepted && !(accepted.kind === 'Ingress' && accepted.isStandIn);
    return isReal || !targetOf(this.db).withholdInvalid ? accepted : (standInFor(partial) ?? accepted);
  }

  #recordChanged(isShared: boolean): void {
    for (const listener of this.#recordListeners) listener(isShared);
  }
}
