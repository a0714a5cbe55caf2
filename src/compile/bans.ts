// What Envoy rejects although verify/ passed it. Only Envoy can tell which suspect is at fault, so all are rolled back
// at once, and then let in again by halves, one half for each config that it accepts.
import { groupBy } from '../base/collections.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import { nameOf, type ResourceType } from './fault.ts';
import type { History } from './history.ts';
import type { ProxyConfig } from './proxy-config.ts';
import { type Inquiry, inOrderOfBlame, isPending, otherObjects, rankOf, selectedFilters } from './suspects.ts';
import { isFilter, type Rollback } from './worlds.ts';

export interface Rejection {
  readonly type: ResourceType;
  /** Envoy's own words. */
  readonly message: string;
}

export interface Ban extends Rejection {
  readonly id: ObjectId;
  /** The version that is banned. The ban ends when the object changes. */
  readonly revision: number;
  /** The revision to use instead. */
  readonly fallback: number;
}

/** Trying an object that is no EnvoyFilter takes a database of its own. More than this many are left to Envoy. */
const TRIED_SINGLY = 8;

/** The bans of one set of peers. */
export class Bans {
  /** Each was the only suspect of a rejection. */
  certain: readonly Ban[];
  #doubted: (readonly Ban[])[] = [];
  #sinceAccepted: readonly Ban[] = [];

  constructor(certain: readonly Ban[] = []) {
    this.certain = certain;
  }

  inForce(history: History): Ban[] {
    const stands = ({ id, revision }: Ban): boolean => history.latest(id)?.revision === revision;
    this.certain = this.certain.filter(stands);
    return [...this.certain, ...this.#doubted.flat().filter(stands)];
  }

  rejected(suspects: readonly Ban[]): void {
    // The last ban did not help, so it proves nothing.
    const unhelpful = this.certain.filter((ban) => this.#sinceAccepted.includes(ban));
    this.certain = this.certain.filter((ban) => !unhelpful.includes(ban));
    if (unhelpful.length) this.#doubted.push(unhelpful);
    if (suspects.length === 1) this.certain = [...this.certain, ...suspects];
    else if (suspects.length) this.#doubted.push(suspects);
    this.#sinceAccepted = suspects;
  }

  /** Returns whether that lifted any ban. */
  accepted(): boolean {
    this.#sinceAccepted = [];
    const group = this.#doubted.pop();
    if (group && group.length > 1) this.#doubted.push(group.slice(Math.ceil(group.length / 2)));
    return group !== undefined;
  }
}

/** The resources that a rejection is about: those that are new to the proxy, and of these, the ones that Envoy names. */
export function rejectedResources(
  { type, message }: Rejection,
  sent: ProxyConfig,
  accepted: ProxyConfig | undefined,
): object[] {
  const fresh = changedIn(accepted, type, sent[type].flat());
  const named = fresh.filter((resource) => message.includes(nameOf(resource)));
  return named.length ? named : fresh;
}

/** Those of `resources` that a config does not have as they are. */
export function changedIn(config: ProxyConfig | undefined, type: ResourceType, resources: readonly object[]): object[] {
  const byName = groupBy<object, string>(config?.[type].flat() ?? [], nameOf);
  return resources.filter((resource) => !byName.get(nameOf(resource))?.some((other) => equal(other, resource)));
}

/**
 * The pending objects that have a part in the rejected resources, of one kind: the last in the order of blame.
 * `rollBack` adds objects to the rollback with which the config was made.
 */
export function suspectsOf(
  inquiry: Inquiry,
  type: ResourceType,
  rejected: readonly object[],
  rollBack: (ids: readonly ObjectId[]) => Rollback,
): ObjectId[] {
  const matters = (ids: readonly ObjectId[]): boolean =>
    changedIn(inquiry.attempt(rollBack(ids)).config, type, rejected).length > 0;
  const pending = [...otherObjects(inquiry), ...selectedFilters(inquiry)].filter((id) => isPending(inquiry, id));
  const kinds = [...groupBy(inOrderOfBlame(inquiry.history, pending), rankOf).values()];
  const ids = kinds.findLast(matters) ?? [];
  if (ids.length > TRIED_SINGLY && !ids.some(isFilter)) return ids;
  const singly = ids.filter((id) => matters([id]));
  return singly.length ? singly : ids;
}
