import type { Database } from './database.ts';

/**
 * Memoises a function that reads nothing from the database, by the identity of its two arguments. It is for the
 * resources that a query has already made shared: it hashes nothing, tracks nothing, and forgets a result with them.
 */
export function cached<Subject extends object, Settings extends object, Result>(
  name: string,
  compute: (db: Database, subject: Subject, settings: Settings) => Result,
): (db: Database, subject: Subject, settings: Settings) => Result {
  const newTable = (): WeakMap<Settings, WeakMap<Subject, Result>> => new WeakMap();
  return (db, subject, settings) => {
    if (db.mode === 'unshared') return compute(db, subject, settings);
    const table = db.stateOf(compute, newTable);
    let results = table.get(settings);
    if (!results) {
      results = new WeakMap();
      table.set(settings, results);
    }
    let result = results.get(subject);
    if (result === undefined) {
      db.runs.set(name, (db.runs.get(name) ?? 0) + 1);
      result = compute(db, subject, settings);
      results.set(subject, result);
    }
    return result;
  };
}
