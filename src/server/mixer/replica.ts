import type { Diagnostic } from '../../base/diagnostic.ts';
import { MIXER_LIMITS } from '../../mixer/limits.ts';
import { loadAdapters } from '../../mixer/load-adapters.ts';
import { Mixer } from '../../mixer/mixer.ts';
import type { Dial } from '../dial.ts';
import { download, withDeadline } from '../download.ts';

const DOWNLOAD_MS = 4000;

/** A clock that is set back or forth must not move a window. */
const now = (): number => performance.timeOrigin + performance.now();

export async function createReplica(
  files: readonly string[],
  dial: Dial,
  report: (diagnostic: Diagnostic) => void,
): Promise<Mixer> {
  return new Mixer({
    adapters: await loadAdapters(files),
    now,
    report,
    connect: dial,
    download: (url) =>
      withDeadline(DOWNLOAD_MS, (signal) => download(new URL(url), dial, signal, MIXER_LIMITS.listBytes)),
  });
}
