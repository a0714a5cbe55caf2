import { randomUUID } from 'node:crypto';
import type { TargetName } from '../../base/target.ts';
import { targetOf } from '../../mesh/objects.ts';
import type { SyncState } from '../../xds/status.ts';
import type { AdminSubject } from '../admin.ts';

/** What the page asks every second. */
export interface Pulse {
  /** It is another whenever any answer may be. */
  readonly revision: string;
  readonly mode: AdminSubject['mode'];
  readonly target: TargetName;
  readonly connected: Readonly<Record<SyncState, number>>;
  readonly trouble?: string;
}

export function pulseOf({ compiler, mode, history, statuses, edition, trouble }: AdminSubject): () => Pulse {
  const run = randomUUID();
  let changes = 0;
  compiler.onRecordChange(() => changes++);
  return () => {
    const connected = { synced: 0, stale: 0, rejected: 0 };
    for (const { state } of statuses()) connected[state]++;
    return {
      revision: [run, changes, history.recorded, edition?.(), ...Object.values(connected)].join(' '),
      mode,
      target: targetOf(compiler.db).name,
      connected,
      trouble: trouble?.(),
    };
  };
}
