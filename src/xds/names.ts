import { byPair } from '../base/cached.ts';

/** Resource names. Never changed in place, so that equal proxies share one set and the work that is done on it. */
export type Names = ReadonlySet<string>;

export const NO_NAMES: Names = new Set();

const unionOf = byPair((a: Names, b: Names): Names => {
  const all = new Set([...a, ...b]);
  return all.size === a.size ? a : all;
});

function keep(names: Names, wanted: (name: string) => boolean): Names {
  const kept = [...names].filter(wanted);
  return kept.length === names.size ? names : kept.length ? new Set(kept) : NO_NAMES;
}

const differenceOf = byPair((a: Names, b: Names) => keep(a, (name) => !b.has(name)));
const intersectionOf = byPair((a: Names, b: Names) => keep(a, (name) => b.has(name)));

export function union(a: Names, b: Names): Names {
  return a === b || !b.size ? a : a.size ? unionOf(a, b) : b;
}

export function without(a: Names, b: Names): Names {
  return a === b ? NO_NAMES : a.size && b.size ? differenceOf(a, b) : a;
}

export function intersection(a: Names, b: Names): Names {
  return a === b ? a : a.size && b.size ? intersectionOf(a, b) : NO_NAMES;
}
