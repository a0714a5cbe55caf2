import { byIdentity } from '../base/cached.ts';
import { keepList, nonEmpty } from '../base/collections.ts';
import { equal } from '../base/equal.ts';
import type { Patch } from '../view/patch.ts';
import type { Tracer } from './trace.ts';

/** Finds the element that a patch names. `undefined` stands for a patch that names none. */
export type Anchor<Item> = ((item: Item) => boolean) | undefined;

/** ADD, INSERT_*, REPLACE or REMOVE on an ordered list. Any other operation leaves it as it is. */
export function editList<Item>(
  items: readonly Item[],
  patch: Patch,
  anchor: Anchor<Item>,
  tracer: Tracer,
): readonly Item[] {
  const value = patch.value as Item;
  const insertAt = (at: number): readonly Item[] => tracer.applied(patch, items, items.toSpliced(at, 0, value));
  const { operation } = patch;
  if (operation === 'ADD' || (operation === 'INSERT_AFTER' && !anchor)) return insertAt(items.length);
  if (operation === 'INSERT_FIRST' || (operation === 'INSERT_BEFORE' && !anchor)) return insertAt(0);
  if (!anchor || isMerge(patch)) return items;

  const at = items.findIndex(anchor);
  if (at < 0) return items;
  if (operation === 'INSERT_BEFORE') return insertAt(at);
  if (operation === 'INSERT_AFTER') return insertAt(at + 1);
  if (operation === 'REPLACE') return items.with(at, replace(items[at] as Item, patch, tracer));
  return tracer.applied(
    patch,
    items,
    items.filter((item) => !anchor(item)),
  );
}

export function replace<Item>(item: Item, patch: Patch, tracer: Tracer): Item {
  if (!equal(item, patch.value)) return tracer.applied(patch, item, patch.value as Item);
  tracer.noEffect(patch, 'the value equals what it replaces');
  return item;
}

export const isMerge = ({ operation }: Patch): boolean =>
  operation === 'MERGE' || operation === 'MERGE_AND_REPLACE_LIST';

const sublistsOf = byIdentity((_: readonly Patch[]) => new Map<string, readonly Patch[]>());

/** The patches that pass a test. The same choice from a list is always the same object, as `sharedStep` needs it. */
export function patchesWhere(patches: readonly Patch[], test: (patch: Patch) => boolean): readonly Patch[] {
  const chosen = patches.map(test);
  if (!chosen.includes(false)) return patches;
  const [known, key] = [sublistsOf(patches), chosen.map(Number).join('')];
  const sublist = known.get(key) ?? patches.filter((_, at) => chosen[at]);
  known.set(key, sublist);
  return sublist;
}

/** A message with one of its lists set. It is the same object if that changes nothing. */
export function withList<Message extends { readonly [field in Name]?: readonly unknown[] }, Name extends keyof Message>(
  message: Message,
  name: Name,
  items: NonNullable<Message[Name]>,
): Message {
  const before = message[name] ?? [];
  return keepList(before, items) === before ? message : { ...message, [name]: nonEmpty(items) };
}
