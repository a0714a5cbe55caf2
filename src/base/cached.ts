import { sameItems } from './collections.ts';
import { type Database, slot } from './database.ts';

/**
 * Memoises a function that reads nothing from the database, by the identity of its arguments. It is for the
 * resources that a query has already made shared: it hashes nothing, tracks nothing, and forgets a result with them.
 */
export function cached<Subject extends object, Rest extends [settings?: object], Result extends object>(
  name: string,
  compute: (db: Database, subject: Subject, ...rest: Rest) => Result,
): (db: Database, subject: Subject, ...rest: Rest) => Result {
  const tables = slot(() => new WeakMap<object, WeakMap<Subject, Result>>());
  return (db, subject, ...rest) => {
    if (db.mode === 'unshared') return compute(db, subject, ...rest);
    const settings = rest[0] ?? db;
    const table = db.stateOf(tables);
    let results = table.get(settings);
    if (!results) {
      results = new WeakMap();
      table.set(settings, results);
    }
    let result = results.get(subject);
    if (result === undefined) {
      db.runs.set(name, (db.runs.get(name) ?? 0) + 1);
      result = compute(db, subject, ...rest);
      results.set(subject, result);
    }
    return result;
  };
}

/** Remembers a result for as long as its argument lives. */
export function byIdentity<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => {
    let result = results.get(key);
    if (result === undefined) {
      result = compute(key);
      results.set(key, result);
    }
    return result;
  };
}

/** Remembers a result for as long as the first two arguments live. Any others must follow from those. */
export function byPair<A extends object, B extends object, Rest extends unknown[], Result>(
  compute: (a: A, b: B, ...rest: Rest) => Result,
): (a: A, b: B, ...rest: Rest) => Result {
  const resultsFor = byIdentity((_: A) => new WeakMap<B, Result>());
  return (a, b, ...rest) => {
    const results = resultsFor(a);
    if (!results.has(b)) results.set(b, compute(a, b, ...rest));
    return results.get(b) as Result;
  };
}

/** Work on a shorter list costs less than remembering it, and such a list is mostly one proxy's own. */
export const isLong = (list: readonly unknown[]): boolean => list.length >= 8;

/** `byPair`, for work that is in proportion to a list. */
export function byLongList<List extends readonly unknown[], Other extends object, Result>(
  compute: (list: List, other: Other) => Result,
): (list: List, other: Other) => Result {
  const remembered = byPair(compute);
  return (list, other) => (isLong(list) ? remembered : compute)(list, other);
}

/** Remembers the latest result, for calls that come in bursts with identical arguments. */
export function byLastCall<Args extends readonly unknown[], Result>(
  compute: (...args: Args) => Result,
): (...args: Args) => Result {
  let last: { readonly args: Args; readonly result: Result } | undefined;
  return (...args) => {
    if (!last || !sameItems(last.args, args)) last = { args, result: compute(...args) };
    return last.result;
  };
}

/** Puts work off until it is first needed. */
export function once<Result extends object>(compute: () => Result): () => Result {
  let result: Result | undefined;
  return () => (result ??= compute());
}

const REMEMBERED_TEXTS = 4096;

/** Remembers results for recent texts, such as scripts and type names, which turn up again in objects that are new. */
export function byText<Result extends object | string>(compute: (text: string) => Result): (text: string) => Result {
  const results = new Map<string, Result>();
  return (text) => {
    let result = results.get(text);
    if (result === undefined) {
      if (results.size >= REMEMBERED_TEXTS) results.clear();
      result = compute(text);
      results.set(text, result);
    }
    return result;
  };
}
