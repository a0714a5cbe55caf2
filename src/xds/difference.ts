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
  const unmatched = new Map<string, XdsResource>();
  for (const resource of olds) unmatched.set(nameOf(resource), resource);
  const changed: XdsResource[] = [];
  for (const resource of news) {
    const name = nameOf(resource);
    if (differs(type, unmatched.get(name), resource)) changed.push(resource);
    unmatched.delete(name);
  }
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
  const pairs = Math.max(gone.length, fresh.length);
  let changed: List[] = [];
  let removed = NOTHING;
  for (let at = 0; at < pairs; at++) {
    const pair = compare(fresh[at] ?? NOTHING, gone[at] ?? NOTHING);
    changed.push(pair.changed);
    if (pair.removed.length) removed = removed.concat(pair.removed);
  }
  if (pairs > 1 && removed.length) {
    // A resource that left one list may have moved to another.
    const left = [removed];
    changed = changed.map((list) => filterList(list, (one) => differs(type, findResource(left, nameOf(one)), one)));
    removed = removed.filter((resource) => !findResource(fresh, nameOf(resource)));
  }
  return { changed: changed.filter((list) => list.length), removed };
}
