import { perChunk } from '../base/chunks.ts';
import type { FieldPath } from '../base/diagnostic.ts';
import { CHUNK_LENGTH } from '../base/hash.ts';

/** A reason for which Envoy would reject a resource. */
export interface Problem {
  /** Stable and kebab-case. */
  readonly code: string;
  /** Stands alone. */
  readonly message: string;
  /** Within the resource, in canonical JSON. */
  readonly path: FieldPath;
}

export type Problems = readonly Problem[];

/** Nearly all config is valid, and checking it allocates nothing. */
export const NONE: Problems = Object.freeze([]);

export const problem = (code: string, message: string, ...path: FieldPath): Problems => [{ code, message, path }];

/** The problems of a part, as problems of the value that holds it at `steps`. */
export function under(problems: Problems, ...steps: FieldPath): Problems {
  return problems.length === 0 ? NONE : problems.map((found) => ({ ...found, path: [...steps, ...found.path] }));
}

export function both(first: Problems, second: Problems): Problems {
  return second.length === 0 ? first : first.length === 0 ? second : [...first, ...second];
}

export const all = (...lists: Problems[]): Problems => lists.reduce(both, NONE);

/** Past this many, a list's further problems are not looked for. */
const ENOUGH = 100;

/** The problems of a list's items, each under its index. */
export function each<Item>(items: readonly Item[] | undefined, check: (item: Item, at: number) => Problems): Problems {
  let found = NONE;
  for (let at = 0; items && at < items.length && found.length < ENOUGH; at++) {
    const problems = check(items[at] as Item, at);
    if (problems.length > 0) found = both(found, under(problems, at));
  }
  return found;
}

/** `each`, for a list that may be long and of which little changes at a time. */
export function eachByChunk<Item>(check: (item: Item) => Problems): (items: readonly Item[]) => Problems {
  const checkAll = (items: readonly Item[]): Problems => each(items, (item) => check(item));
  const areSound = perChunk((chunk: readonly Item[]) => !checkAll(chunk).length);
  return (items) => (items.length <= CHUNK_LENGTH || areSound(items).includes(false) ? checkAll(items) : NONE);
}

/** Whether the key was seen before. */
export const repeats = <Key>(seen: Set<Key>, key: Key): boolean => seen.size === seen.add(key).size;

/** A user's text, cut to a length that a message can carry. */
export const quoted = (text: string): string => JSON.stringify(text.length > 120 ? `${text.slice(0, 120)}…` : text);

/** `envoy.config.route.v3.RouteAction.HashPolicy` as `RouteAction.HashPolicy`. */
export const shortName = (typeName: string): string => typeName.replace(/^([a-z][a-z0-9_]*\.)+/, '');
