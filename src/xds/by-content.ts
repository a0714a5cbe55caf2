import { hash } from 'node:crypto';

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
