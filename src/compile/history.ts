import type { ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import { SETTINGS_ID } from '../mesh/settings.ts';
import { isEarlyRoutingKind } from '../resources/early/routing.ts';
import { isIstioKind, type Kind, type Resource } from '../resources/kinds.ts';
import { isMixerKind } from '../resources/mixer/kinds.ts';

export interface Version {
  readonly revision: number;
  readonly resource: Resource;
  /** Some proxy has accepted a config that it changed. */
  proven?: boolean;
}

/** The revision at which no object exists. */
export const BEGINNING = 0;

/** Kept even if no workload accepted them, since a proxy may be about to. */
const RECENT_VERSIONS = 4;

/** What people write can be rolled back. What runs, such as Pods and endpoints, cannot, and Secrets are never kept. */
export const hasHistory = (kind: Kind, id: ObjectId): boolean =>
  isIstioKind(kind) ||
  isMixerKind(kind) ||
  isEarlyRoutingKind(kind) ||
  kind === 'Service' ||
  kind === 'Ingress' ||
  id === SETTINGS_ID;

/** The versions of each object that some workload may have to go back to. Deleting an object forgets it. */
export class History {
  /** Counts the batches of changes. */
  revision: number;
  /** Each list is oldest first. */
  readonly objects: Map<ObjectId, Version[]>;

  constructor(revision = BEGINNING, objects: Iterable<readonly [ObjectId, Version[]]> = []) {
    this.revision = revision;
    this.objects = new Map(objects);
  }

  versions(id: ObjectId): readonly Version[] {
    return this.objects.get(id) ?? [];
  }

  latest(id: ObjectId): Version | undefined {
    return this.versions(id).at(-1);
  }

  at(id: ObjectId, revision: number): Version | undefined {
    return this.versions(id).findLast((version) => version.revision <= revision);
  }

  /** Puts an equal value in the place of the latest version's, for the origins that it carries. */
  renew(id: ObjectId, resource: Resource): void {
    const latest = this.latest(id);
    if (latest) this.objects.set(id, this.versions(id).with(-1, { ...latest, resource }));
  }

  /** Adds a version, and drops the old ones that were in force at none of the `needed` revisions. */
  put(id: ObjectId, resource: Resource, needed: () => readonly number[]): void {
    const versions = this.versions(id);
    if (equal(versions.at(-1)?.resource, resource)) return;
    if (!versions.length) return void this.objects.set(id, [{ revision: this.revision, resource }]);
    const old = versions.slice(0, 1 - RECENT_VERSIONS);
    const pinned = new Set(old.length ? needed().map((revision) => this.at(id, revision)) : []);
    pinned.add(versions.findLast(({ proven }) => proven) ?? versions[0]);
    const kept = versions.filter((version) => pinned.has(version) || !old.includes(version));
    this.objects.set(id, [...kept, { revision: this.revision, resource }]);
  }
}
