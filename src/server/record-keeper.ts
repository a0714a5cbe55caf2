import { setTimeout as sleep } from 'node:timers/promises';
import type { Diagnostic } from '../base/diagnostic.ts';
import { GlassmeshError } from '../base/error.ts';
import type { Compiler } from '../compile/compiler.ts';
import type { StateDir } from './state-dir.ts';

/** A large record is written less often, so that writing it takes little of the time. */
const REST_FACTOR = 10;
const MIN_REST_MS = 20;
const MAX_REST_MS = 1000;
const RETRY_MS = 2000;

/** Writes the compiler's record of accepted versions, now and whenever it changes. Returns the way to finish. */
export function keepRecord(
  compiler: Compiler,
  state: StateDir,
  report: (failure: Diagnostic) => void,
): () => Promise<void> {
  let changed = false;
  let stopping = false;
  let writing: Promise<void> | undefined;
  let rest = MIN_REST_MS;
  let retry: NodeJS.Timeout | undefined;
  let lastFailure: string | undefined;

  async function writeUntilCurrent(): Promise<void> {
    while (changed) {
      if (!stopping) await sleep(rest);
      changed = false;
      const began = performance.now();
      await state.write('accepted', compiler.exportRecord()).then(() => {
        lastFailure = undefined;
      }, onFailure);
      rest = Math.min(Math.max(MIN_REST_MS, (performance.now() - began) * REST_FACTOR), MAX_REST_MS);
    }
    writing = undefined;
  }

  function onFailure(error: unknown): void {
    if (!(error instanceof GlassmeshError)) throw error;
    if (error.message !== lastFailure) report({ ...error.diagnostic, note: 'this is tried again' });
    lastFailure = error.message;
    clearTimeout(retry);
    retry = setTimeout(onChange, RETRY_MS).unref();
  }

  function onChange(): void {
    if (stopping) return;
    changed = true;
    writing ??= writeUntilCurrent();
  }

  compiler.onRecordChange(onChange);
  onChange();
  return async () => {
    stopping = true;
    await writing;
  };
}
