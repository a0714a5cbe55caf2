import { setTimeout as sleep } from 'node:timers/promises';

/** Resolves once the condition holds or the time is up. The wait keeps no process alive. */
export async function waitUntil(holds: () => boolean, milliseconds: number): Promise<void> {
  const deadline = performance.now() + milliseconds;
  while (!holds() && performance.now() < deadline) await sleep(10, undefined, { ref: false });
}
