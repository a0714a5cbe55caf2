import type { Database } from '../base/database.ts';
import type { Diagnostic } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import { GlassmeshError } from '../base/error.ts';
import { Tracked } from '../base/reactions.ts';
import type { CaRecord, CaRoll } from '../identity/ca-roll.ts';
import { throttled } from '../kubernetes/throttle.ts';
import type { StateDir } from './state-dir.ts';

export interface CaStore {
  /** Whichever replica wrote it. */
  readonly kept: Readonly<Tracked<CaRecord | undefined>>;
  write(record: CaRecord): Promise<void>;
}

const RETRY_MS = 2000;

export async function caStoreIn(state: StateDir): Promise<CaStore> {
  const kept = new Tracked(await state.read('roll'));
  return {
    kept,
    async write(record) {
      await state.write('roll', record);
      kept.value = record;
    },
  };
}

/** Stores each step of a roll, and follows those that other replicas store. Returns the way to finish. */
export function keepCa(
  db: Database,
  roll: CaRoll,
  store: CaStore,
  report: (failure: Diagnostic) => void,
): () => Promise<void> {
  let lastFailure: string | undefined;
  const writer = throttled(0, async () => {
    try {
      if (!equal(roll.record, store.kept.peek())) await store.write(roll.record);
      lastFailure = undefined;
    } catch (error) {
      if (!(error instanceof GlassmeshError)) throw error;
      if (error.message !== lastFailure) report({ ...error.diagnostic, note: 'this is tried again' });
      lastFailure = error.message;
      setTimeout(writer.request, RETRY_MS).unref();
    }
  });
  const stops = [
    db.watch(() => roll.record, writer.request),
    db.watch(
      () => store.kept.value,
      (kept) => kept && roll.catchUp(kept),
    ),
  ];
  return () => {
    for (const stop of stops) stop();
    return writer.stop(true);
  };
}
