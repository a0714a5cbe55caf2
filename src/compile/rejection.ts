// From Envoy's rejection of a config to the objects that may have caused it.
import { groupBy } from '../base/collections.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import type { Ban, Rejection } from './bans.ts';
import { nameOf, type ResourceType } from './fault.ts';
import { BEGINNING, type Version } from './history.ts';
import type { ProxyConfig } from './proxy-config.ts';
import {
  acceptedVersion,
  type Inquiry,
  inOrderOfBlame,
  isPending,
  otherObjects,
  rankOf,
  selectedFilters,
} from './suspects.ts';
import { isFilter, type Rollback } from './worlds.ts';

/** Trying an object that is no EnvoyFilter generates again. Among more than this many, Envoy finds it sooner. */
const TRIED_SINGLY = 32;

/** Those of `resources` that a config does not have as they are. */
function changedIn(config: ProxyConfig | undefined, type: ResourceType, resources: readonly object[]): object[] {
  const byName = groupBy<object, string>(config?.[type].flat() ?? [], nameOf);
  return resources.filter((resource) => !byName.get(nameOf(resource))?.some((other) => equal(other, resource)));
}

interface Configs {
  readonly sent: ProxyConfig;
  readonly accepted: ProxyConfig | undefined;
  readonly current: ProxyConfig;
}

/**
 * The resources that a rejection is about: those that were new to the proxy, and of these the ones that Envoy names.
 * There are none if all have changed since, for the answer to that change is still to come.
 */
export function rejectedNames({ type, message }: Rejection, { sent, accepted, current }: Configs): Set<string> {
  const fresh = changedIn(accepted, type, sent[type].flat());
  const named = fresh.filter((resource) => message.includes(nameOf(resource)));
  const rejected = named.length ? named : fresh;
  return new Set(changedIn(current, type, rejected).length < rejected.length ? rejected.map(nameOf) : []);
}

/**
 * Bans for the objects that the workload has yet to accept and that have a part in the rejected resources. They are of
 * one kind, the last in the order of blame; if that does not help, Envoy rejects again.
 */
export function bansFor(
  inquiry: Inquiry,
  rollback: Rollback,
  { type, message }: Rejection,
  names: ReadonlySet<string>,
): Ban[] {
  const { history, standing, attempt, oldestAllowed } = inquiry;
  const fallbackOf = (id: ObjectId): Version | undefined => {
    const version = standing ? acceptedVersion(inquiry, id) : history.at(id, oldestAllowed(id));
    return version === history.latest(id) ? undefined : version;
  };
  const rejected = attempt(rollback)
    .config[type].flat()
    .filter((resource) => names.has(nameOf(resource)));
  const matters = (ids: readonly ObjectId[]): boolean => {
    const { config } = attempt(new Map([...rollback, ...ids.map((id) => [id, fallbackOf(id)] as const)]));
    return changedIn(config, type, rejected).length > 0;
  };

  const pending = [...otherObjects(inquiry), ...selectedFilters(inquiry)].filter(
    (id) => isPending(inquiry, id) && !(rollback.has(id) && rollback.get(id) === fallbackOf(id)),
  );
  const ids = [...groupBy(inOrderOfBlame(history, pending), rankOf).values()].findLast(matters) ?? [];
  const singly = ids.length <= TRIED_SINGLY || ids.some(isFilter) ? ids.filter((id) => matters([id])) : [];
  return (singly.length ? singly : ids).map((id) => ({
    id,
    type,
    message,
    revision: (history.latest(id) as Version).revision,
    fallback: fallbackOf(id)?.revision ?? BEGINNING,
  }));
}
