/** Callers share one reading while it is being taken, and for a time after that. */
export function sharedFor<Value>(milliseconds: number, read: () => Promise<Value>): () => Promise<Value> {
  let latest: Promise<Value> | undefined;
  const forget = (): void => {
    latest = undefined;
  };
  return () => {
    latest ??= read().finally(() => setTimeout(forget, milliseconds).unref());
    return latest;
  };
}
