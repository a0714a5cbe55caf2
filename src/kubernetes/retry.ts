import { setTimeout as sleep } from 'node:timers/promises';
import type { Diagnostic } from '../base/diagnostic.ts';
import { ApiError } from '../sources/kubernetes/api.ts';

export type Report = (failure: Diagnostic) => void;

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

/** A call that failed will be made again, so it is a warning. Any other error is passed on. */
export function warnOf(error: unknown, report: Report): void {
  if (!(error instanceof ApiError)) throw error;
  report({ ...error.diagnostic, severity: 'warning', note: 'this is tried again' });
}

/** Tries until the API server does what is asked. Never settles if it is stopped first. */
export async function persist<Value>(attempt: () => Promise<Value>, report: Report, stop: AbortSignal): Promise<Value> {
  for (let delay = FIRST_RETRY_MS; !stop.aborted; delay = Math.min(delay * 2, LAST_RETRY_MS)) {
    try {
      return await attempt();
    } catch (error) {
      if (!stop.aborted && !(error instanceof ApiError)) throw error;
      if (!stop.aborted) warnOf(error, report);
      await rest(delay, stop);
    }
  }
  return new Promise(() => {});
}

/** Ends early, and without an error, when it is stopped. */
export function rest(milliseconds: number, stop: AbortSignal): Promise<void> {
  return sleep(milliseconds, undefined, { signal: stop }).catch(() => {});
}
