import { hash } from 'node:crypto';
import { byIdentity } from '../base/cached.ts';

/** Remembers a result for as long as both arguments live. */
export function byPair<A extends object, B extends object, Result>(
  compute: (a: A, b: B) => Result,
): (a: A, b: B) => Result {
  const resultsFor = byIdentity((a: A) => byIdentity((b: B) => compute(a, b)));
  return (a, b) => resultsFor(a)(b);
}

/** Work on a shorter list costs less than remembering it, and such a list is mostly one proxy's own. */
const LONG_LIST = 8;

/** `byPair`, for work that is in proportion to a list. */
export function byLongList<List extends readonly unknown[], Other extends object, Result>(
  compute: (list: List, other: Other) => Result,
): (list: List, other: Other) => Result {
  const remembered = byPair(compute);
  return (list, other) => (list.length < LONG_LIST ? compute : remembered)(list, other);
}

/** Parses equal bytes once, for as long as anything holds the result. */
export function byContent<Result extends object>(parse: (bytes: Buffer) => Result): (bytes: Buffer) => Result {
  const results = new Map<string, WeakRef<Result>>();
  const registry = new FinalizationRegistry((key: string) => {
    if (!results.get(key)?.deref()) results.delete(key);
  });
  return (bytes) => {
    const key = hash('sha256', bytes, 'base64');
    let result = results.get(key)?.deref();
    if (!result) {
      result = parse(bytes);
      results.set(key, new WeakRef(result));
      registry.register(result, key);
    }
    return result;
  };
}
