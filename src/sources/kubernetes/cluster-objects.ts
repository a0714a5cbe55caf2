import type { Diagnostic, ObjectId } from '../../base/diagnostic.ts';
import { equal } from '../../base/equal.ts';
import type { Target } from '../../base/target.ts';
import { type Change, objectId, type Resource } from '../../resources/kinds.ts';
import type { Reading } from '../../resources/read-object.ts';
import { readStored } from '../../resources/read-stored.ts';
import type { Inputs } from '../input-set.ts';
import type { Stored } from './collection.ts';
import { isIstio, type WatchedKind } from './watched-kinds.ts';

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
  readonly observedGeneration?: number;
  readonly lastTransitionTime?: string;
}

export interface Address {
  readonly ip?: string;
  readonly hostname?: string;
}

/** What writing an object's status needs to know of it. */
export interface StatusHolder {
  readonly kind: WatchedKind;
  readonly metadata: Stored['metadata'];
  readonly status: {
    readonly conditions?: readonly Condition[];
    readonly loadBalancer?: { readonly ingress?: readonly Address[] };
  };
}

export interface ClusterObject extends Reading {
  readonly id: ObjectId;
  /** Only for what may get a status or an Event. */
  readonly holder?: StatusHolder;
}

export function readClusterObject(kind: WatchedKind, stored: Stored, target: Target): ClusterObject {
  const reading = readStored(kind.apiVersion, kind.kind, stored, target);
  const { name, namespace, uid, resourceVersion, generation } = stored.metadata;
  const id = objectId(kind.kind, namespace, name);
  if (!isIstio(kind) && kind.kind !== 'Ingress' && !reading.refused) return { ...reading, id };
  const metadata = { name, namespace, uid, resourceVersion, generation };
  return { ...reading, id, holder: { kind, metadata, status: stored.status ?? {} } };
}

function changeOf({ id, resource, refused, diagnostics }: ClusterObject): Change | undefined {
  if (!resource) return undefined;
  if (!refused) return { type: 'put', id, kind: resource.kind, resource };
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  return { type: 'refuse', id, kind: resource.kind, refusal: { partial: resource, errors } };
}

export interface Taken {
  readonly changes: readonly Change[];
  /** Only those that are new. */
  readonly diagnostics: readonly Diagnostic[];
}

/** The mesh's inputs as a cluster holds them, and what changed in them. It does no I/O. */
export class ClusterObjects {
  readonly #objects = new Map<ObjectId, ClusterObject>();
  #changes: Change[] = [];
  #found: Diagnostic[] = [];

  get(id: ObjectId): ClusterObject | undefined {
    return this.#objects.get(id);
  }

  all(): IterableIterator<ClusterObject> {
    return this.#objects.values();
  }

  /** Those that were not refused. */
  resources(): Resource[] {
    return [...this.all()].flatMap(({ resource, refused }) => (resource && !refused ? resource : []));
  }

  /** Most updates in a cluster touch nothing that is read, and end here. */
  put(object: ClusterObject): void {
    const before = this.#objects.get(object.id);
    if (before && equal([before.resource, before.diagnostics], [object.resource, object.diagnostics])) {
      this.#objects.set(object.id, { ...before, holder: object.holder });
      return;
    }
    this.#objects.set(object.id, object);
    const change = changeOf(object);
    if (change) this.#changes.push(change);
    this.#found.push(...object.diagnostics.filter((found) => !before?.diagnostics.some((old) => equal(old, found))));
  }

  remove(id: ObjectId): void {
    const kind = this.#objects.get(id)?.resource?.kind;
    this.#objects.delete(id);
    if (kind) this.#changes.push({ type: 'delete', id, kind });
  }

  /** What has happened since this was last called. */
  take(): Taken {
    const taken = { changes: this.#changes, diagnostics: this.#found };
    [this.#changes, this.#found] = [[], []];
    return taken;
  }

  /** What brings an empty compiler to the present. */
  asChanges(): Change[] {
    return [...this.all()].flatMap((object) => changeOf(object) ?? []);
  }

  /** An object in a cluster has no file or line. */
  view(changes: readonly Change[]): Inputs {
    return {
      changes,
      diagnostics: () => [...this.all()].flatMap(({ diagnostics }) => diagnostics),
      broken: () => false,
      locate: (diagnostic) => diagnostic,
      place: (origin) => origin,
    };
  }
}
