import type { Diagnostic, ObjectId } from '../../base/diagnostic.ts';
import { TARGETS, type Target } from '../../base/target.ts';
import { objectId } from '../../resources/kinds.ts';
import { soon } from '../soon.ts';
import type { KubeApi } from './api.ts';
import { type ClusterObject, ClusterObjects, readClusterObject, type Taken } from './cluster-objects.ts';
import { Discovery } from './discovery.ts';
import { Reflector } from './reflector.ts';
import { WATCHED_KINDS, type WatchedKind } from './watched-kinds.ts';

export interface ClusterUpdate extends Taken {
  /** Objects with a status to keep that were written to in any way. */
  readonly written: readonly ObjectId[];
  readonly noticedAt: number;
}

/** After an outage, how long the changes of one kind wait for the other kinds to catch up. */
const LONGEST_HOLD_MS = 30_000;

/** Follows all of the mesh's inputs in a cluster. */
export class ClusterWatch {
  readonly objects = new ClusterObjects();
  /** Resolves when every kind has been listed. */
  readonly synced: Promise<unknown>;
  readonly #reflectors: readonly Reflector<ClusterObject>[];
  readonly #report: (failure: Diagnostic) => void;
  readonly #stopping = new AbortController();
  readonly #discovery: Discovery;
  readonly #flushSoon = soon(() => this.#flush());
  #onUpdate: ((update: ClusterUpdate) => void) | undefined;
  #written: ObjectId[] = [];
  #noticedAt: number | undefined;
  #hold: NodeJS.Timeout | undefined;

  constructor(
    api: KubeApi,
    report: (failure: Diagnostic) => void,
    kinds = WATCHED_KINDS,
    target: Target = TARGETS.glassmesh,
  ) {
    this.#report = report;
    this.#discovery = new Discovery(api, this.#stopping.signal);
    this.#reflectors = kinds.map((kind) => this.#reflect(api, kind, target));
    this.synced = Promise.all(this.#reflectors.map(({ synced }) => synced));
  }

  /** From here on, `onUpdate` gets whatever has not been taken from `objects`. */
  follow(onUpdate: (update: ClusterUpdate) => void): void {
    this.#onUpdate = onUpdate;
    this.#notice();
  }

  stop(): void {
    this.#onUpdate = undefined;
    clearTimeout(this.#hold);
    for (const reflector of this.#reflectors) reflector.stop();
    this.#stopping.abort();
  }

  #reflect(api: KubeApi, kind: WatchedKind, target: Target): Reflector<ClusterObject> {
    const changed = (): void => {
      if (!reflector.isCurrent) this.#holdForOthers();
      this.#notice(kind.kind === 'EndpointSlice');
    };
    const reflector: Reflector<ClusterObject> = new Reflector(api, kind, {
      read: (stored) => readClusterObject(kind, stored, target),
      put: (object) => {
        this.objects.put(object);
        if (object.holder) this.#written.push(object.id);
        changed();
      },
      remove: (namespace, name) => {
        this.objects.remove(objectId(kind.kind, namespace, name));
        changed();
      },
      current: () => (this.#reflectors.every(({ isCurrent }) => isCurrent) ? this.#release() : this.#holdForOthers()),
      arrival: (onMissing) => this.#discovery.arrival(kind.path, onMissing),
      failed: ({ diagnostic }) => {
        const note = this.#onUpdate
          ? 'proxies are served from what was last seen'
          : 'nothing is served until it is read';
        this.#report({ ...diagnostic, severity: 'warning', note: `this is tried again; ${note}` });
      },
    });
    return reflector;
  }

  /** Changes that were made during an outage are applied as one, so that no route comes before its subset. */
  #holdForOthers(): void {
    if (this.#hold || !this.#onUpdate) return;
    this.#hold = setTimeout(() => this.#release(), LONGEST_HOLD_MS);
    for (const reflector of this.#reflectors) if (!reflector.isCurrent) reflector.retryNow();
  }

  #release(): void {
    clearTimeout(this.#hold);
    this.#hold = undefined;
    this.#flush();
  }

  /** What arrives in one turn of the event loop is one update, such as a route and its subset. Endpoints need not wait. */
  #notice(isUrgent = false): void {
    if (!this.#onUpdate || this.#noticedAt !== undefined) return;
    this.#noticedAt = performance.now();
    if (isUrgent) this.#flushSoon();
    else setImmediate(() => this.#flush());
  }

  #flush(): void {
    const noticedAt = this.#noticedAt;
    if (this.#hold || noticedAt === undefined) return;
    this.#noticedAt = undefined;
    this.#onUpdate?.({ ...this.objects.take(), written: this.#written.splice(0), noticedAt });
  }
}
