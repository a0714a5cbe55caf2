import { compareText } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { InputTable, type Lookup } from '../base/input.ts';
import type { Kind, Resource, ResourceOf } from './kinds.ts';

/** Sorts after every timestamp: an object without one is newer than any that has one. */
const NEWEST = '~';
/** For an object that must lose wherever age decides. */
export const AFTER_ALL = '~~';

export function creationTime({ metadata }: Resource): string {
  return metadata.creationTimestamp ?? NEWEST;
}

/** Istio settles most conflicts for the oldest object, then by name and namespace. */
export function byAge(a: Resource, b: Resource): number {
  return (
    compareText(creationTime(a), creationTime(b)) ||
    compareText(a.metadata.name, b.metadata.name) ||
    compareText(a.metadata.namespace ?? '', b.metadata.namespace ?? '')
  );
}

/** The objects of one kind that are in force. Every list is in the order of `byAge`. */
export class ObjectTable<Value extends Resource> extends InputTable<Value> {
  readonly inNamespace: Lookup<Value> = this.index(({ metadata }) => [metadata.namespace ?? '']);
  readonly #kind: Kind;

  constructor(kind: Kind) {
    super(byAge);
    this.#kind = kind;
  }

  named(db: Database, namespace: string | undefined, name: string): Value | undefined {
    return this.get(db, namespace ? `${this.#kind}/${namespace}/${name}` : `${this.#kind}/${name}`);
  }
}

const tables = new Map<Kind, unknown>();

export function objects<K extends Kind>(kind: K): ObjectTable<ResourceOf<K>> {
  if (!tables.has(kind)) tables.set(kind, new ObjectTable(kind));
  return tables.get(kind) as ObjectTable<ResourceOf<K>>;
}
