import type { Compiler } from '../compile/compiler.ts';
import type { Facts } from '../compile/shared-record.ts';
import type { FactStore } from './fact-store.ts';
import { type Report, warnOf } from './retry.ts';
import { throttled } from './throttle.ts';

const INTERVAL_MS = 1000;
const PATIENCE_MS = 5000;

/** Bans name the latest versions, so only a compiler that has its input can take them. */
export function learnBans(compiler: Compiler, facts: Facts): void {
  compiler.learn(
    facts,
    [...facts.keys()].filter((key) => key.startsWith('bans ')),
  );
}

/**
 * Exchanges facts between a loaded compiler and the cluster. A replica writes a fact when its own knowledge changes,
 * never because another's differs, so two that disagree cannot write for ever. Returns the way to finish.
 */
export function shareFacts(
  compiler: Compiler,
  store: Pick<FactStore, 'facts' | 'onChange' | 'write'>,
  report: Report,
): () => Promise<void> {
  learnBans(compiler, store.facts);
  // So the first run also removes the facts about objects that went while nothing ran.
  let before: Facts = new Map(store.facts);
  let latest = before;
  const lost = new Set<string>();

  const writer = throttled(INTERVAL_MS, async () => {
    const now = compiler.facts();
    latest = now;
    const edits = new Map<string, string | undefined>();
    for (const [key, text] of now) {
      if ((text !== before.get(key) || lost.has(key)) && text !== store.facts.get(key)) edits.set(key, text);
    }
    for (const key of before.keys()) if (!now.has(key) && store.facts.has(key)) edits.set(key, undefined);
    try {
      // Whoever reads a fact must already have the versions that it names.
      const versions = new Map([...edits].filter(([key, text]) => text && key.startsWith('version ')));
      for (const part of [versions, new Map([...edits].filter(([key]) => !versions.has(key)))])
        if (part.size) await store.write(part, AbortSignal.timeout(PATIENCE_MS));
      before = now;
      for (const key of lost) if (edits.has(key) || !now.has(key)) lost.delete(key);
    } catch (error) {
      warnOf(error, report);
      writer.request();
    }
  });

  store.onChange = (keys) => {
    // Someone may have deleted the Secret, or a replica a version that this one still needs.
    for (const key of keys) if (!store.facts.has(key)) lost.add(key);
    const news = keys.filter((key) => store.facts.get(key) !== latest.get(key));
    // Most are this replica's own writes.
    if (!news.length) return;
    compiler.learn(store.facts, news);
    writer.request();
  };
  compiler.onRecordChange((isShared) => isShared && writer.request());
  writer.request();
  return () => writer.stop(true);
}
