import { byIdentity, byLastCall, byLongList } from '../base/cached.ts';
import { differingMiddles } from '../base/chunks.ts';

import type { Parts } from '../compile/proxy-config.ts';
import { entryOf, filterList, findResource, type List } from './entry.ts';
import { nameOf, type ResourceType, type XdsResource } from './resource-types.ts';

export interface Difference {
  /** New resources, and those whose content changed. */
  readonly changed: Parts<XdsResource>;
  readonly removed: List;
}

const NOTHING: List = [];
const NO_DIFFERENCE: Difference = { changed: [], removed: NOTHING };

function differs(type: ResourceType, old: XdsResource | undefined, resource: XdsResource): boolean {
  return !old || (old !== resource && entryOf(type, old).version !== entryOf(type, resource).version);
}

function compareLists(type: ResourceType, before: List, after: List): { changed: List; removed: List } {
  const [olds, news] = differingMiddles(before, after);
  const unmatched = new Map(olds.map((resource) => [nameOf(resource), resource]));
  const changed = news.filter((resource) => {
    const old = unmatched.get(nameOf(resource));
    unmatched.delete(nameOf(resource));
    return differs(type, old, resource);
  });
  return { changed: changed.length === after.length ? after : changed, removed: [...unmatched.values()] };
}

const comparisonFor = byIdentity((type: ResourceType) =>
  byLongList((after: List, before: List) => compareLists(type, before, after)),
);

const listsOnlyIn = (parts: Parts<XdsResource>, others: Parts<XdsResource>): Parts<XdsResource> =>
  parts.filter((list) => !others.includes(list));

/** What a proxy that has `before` lacks. Each pair of lists is compared once, however many proxies go through it. */
export const difference = byLastCall(compareParts);

function compareParts(type: ResourceType, before: Parts<XdsResource>, after: Parts<XdsResource>): Difference {
  if (before === after) return NO_DIFFERENCE;
  const [gone, fresh] = [listsOnlyIn(before, after), listsOnlyIn(after, before)];
  const compare = comparisonFor(type);
  const pairs = (gone.length > fresh.length ? gone : fresh).map((_, at) =>
    compare(fresh[at] ?? NOTHING, gone[at] ?? NOTHING),
  );
  let changed = pairs.map((pair) => pair.changed);
  let removed = pairs.flatMap((pair) => pair.removed);
  if (pairs.length > 1 && removed.length) {
    // A resource that left one list may have moved to another.
    const left = [removed];
    changed = changed.map((list) => filterList(list, (one) => differs(type, findResource(left, nameOf(one)), one)));
    removed = removed.filter((resource) => !findResource(fresh, nameOf(resource)));
  }
  return { changed: changed.filter((list) => list.length), removed };
}
