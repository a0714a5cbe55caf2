// Finds the objects that make a proxy's config invalid, by compiling it without them.
import type { ObjectId } from '../base/diagnostic.ts';
import { type Fault, faultsBeyond } from './fault.ts';
import type { Version } from './history.ts';
import {
  acceptedVersion,
  holdersOf,
  type Inquiry,
  inOrderOfBlame,
  isPending,
  otherObjects,
  selectedFilters,
} from './suspects.ts';
import { isFilter, type Rollback } from './worlds.ts';

export interface Culprit {
  readonly id: ObjectId;
  /** The version that is at fault. */
  readonly latest: Version;
  readonly fallback: Version | undefined;
  /** What the latest version brings. */
  readonly faults: readonly Fault[];
}

export interface Search extends Inquiry {
  /** What stays rolled back in any case. */
  readonly banned: Rollback;
  /** Objects that were at fault for other proxies. Trying them first saves a search for each. */
  readonly known: readonly ObjectId[];
}

/** After this many failed trials of objects other than EnvoyFilters, a group that fails is withheld whole. */
const MOST_FAILURES = 256;

const without = (rollback: Rollback, ids: readonly ObjectId[]): Rollback => {
  const rest = new Map(rollback);
  for (const id of ids) rest.delete(id);
  return rest;
};

/** Ever wider sets of suspects, each rolled back: what changed before what was accepted, and the cheap before the dear. */
function* baselines(search: Search, faults: readonly Fault[]): Generator<Rollback> {
  const { standing, known } = search;
  const filters = selectedFilters(search);
  const pending = (ids: readonly ObjectId[]): ObjectId[] => ids.filter((id) => isPending(search, id));
  const back = (ids: readonly ObjectId[]): Rollback =>
    new Map(
      [...pending(filters), ...ids].map((id) => [id, isPending(search, id) ? acceptedVersion(search, id) : undefined]),
    );
  const out = (ids: readonly ObjectId[]): Rollback => new Map(ids.map((id) => [id, undefined]));
  yield back([]);
  if (known.length) yield back(known);
  yield back(holdersOf(search, faults));
  if (standing) {
    yield back(pending(otherObjects(search)));
    yield out(filters);
  }
  // Without its Services a proxy has next to no config, so they would seem to be at fault for anything.
  yield out([...otherObjects(search).filter((id) => !id.startsWith('Service/')), ...filters]);
}

/** The first baseline without faults, or else the one with the fewest. */
function bestBaseline(search: Search, faults: readonly Fault[]): { rollback: Rollback; faults: readonly Fault[] } {
  let best = { rollback: search.banned, faults };
  for (const suspects of baselines(search, faults)) {
    const rollback = new Map([...suspects, ...search.banned]);
    const left = search.attempt(rollback).faults;
    if (left.length < best.faults.length) best = { rollback, faults: left };
    if (!left.length) break;
  }
  return best;
}

/** Starts from a baseline that works, and lets in as much as keeps it working, by halves. */
export function findCulprits(search: Search, faults: readonly Fault[]): Culprit[] {
  const { history, banned } = search;
  const baseline = bestBaseline(search, faults);
  let { rollback } = baseline;
  const faultsWith = (trial: Rollback): readonly Fault[] => faultsBeyond(search.attempt(trial).faults, baseline.faults);

  const brought = new Map<ObjectId, readonly Fault[]>();
  let failures = 0;
  const isSpent = (ids: readonly ObjectId[]): boolean => failures > MOST_FAILURES && !ids.some(isFilter);

  function admit(ids: readonly ObjectId[]): readonly ObjectId[] {
    const trial = without(rollback, ids);
    const found = ids.length ? faultsWith(trial) : [];
    if (!found.length) {
      rollback = trial;
      return [];
    }
    if (!ids.some(isFilter)) failures++;
    if (ids.length === 1 || isSpent(ids)) {
      for (const id of ids) brought.set(id, found);
      return ids;
    }
    // Filters go apart from the rest, so that trying them needs no database of its own.
    const firstFilter = ids.findIndex(isFilter);
    const half = firstFilter > 0 ? firstFilter : ids.length >> 1;
    return [...admit(ids.slice(0, half)), ...admit(ids.slice(half))];
  }

  // Objects may be valid only together. So what was left out is tried again, apart from those that add a fault of
  // their own to the rest, until that admits no more.
  let left = admit(inOrderOfBlame(history, without(rollback, [...banned.keys()]).keys()));
  for (let before = Number.POSITIVE_INFINITY; left.length < before && failures <= MOST_FAILURES; ) {
    const all = left;
    const together = faultsWith(without(rollback, all));
    const addsFault = (id: ObjectId): boolean => {
      const rest = faultsWith(
        without(
          rollback,
          all.filter((other) => other !== id),
        ),
      );
      return rest.length < together.length && !faultsBeyond(rest, together).length;
    };
    const guilty = all.length > 2 && all.every(isFilter) ? all.filter(addsFault) : [];
    admit(all.filter((id) => !guilty.includes(id)));
    before = all.length;
    left = admit(all.filter((id) => rollback.has(id)));
  }

  return left.map((id) => {
    const versions = history.versions(id);
    const oldest = isFilter(id) ? search.oldestAllowed(id) : 0;
    const earlier = versions.slice(0, -1).filter(({ revision }) => revision >= oldest);
    const works = (version: Version): boolean => !faultsWith(new Map(rollback).set(id, version)).length;
    const fallback = isSpent([id]) ? rollback.get(id) : earlier.findLast(works);
    if (fallback !== rollback.get(id)) rollback = new Map(rollback).set(id, fallback);
    return { id, latest: versions.at(-1) as Version, fallback, faults: brought.get(id) ?? [] };
  });
}
