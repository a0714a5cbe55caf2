/** After this long without a run, a request is taken to come alone. */
const LULL_MS = 20;

/**
 * Returns the way to ask for a run of `work`. A request that comes alone is met as soon as its caller has returned.
 * In a burst, one run meets all the requests of a turn of the event loop.
 */
export function soon(work: () => void): () => void {
  let isDue = false;
  let endedAt = -Infinity;
  const run = (): void => {
    isDue = false;
    work();
    endedAt = performance.now();
  };
  return () => {
    if (isDue) return;
    isDue = true;
    if (performance.now() - endedAt > LULL_MS) process.nextTick(run);
    else setImmediate(run);
  };
}
