import type { ProfileProgress } from '../../local/profile/result.ts';
import { printable } from './printable.ts';

const WIDTH = 20;

/** A bar on a terminal, and elsewhere a line for each stage and each quarter. */
export function progressLine(): { show(progress: ProfileProgress): void; clear(): void } {
  const { stderr } = process;
  const clear = (): void => void (stderr.isTTY && stderr.write('\r\x1b[K'));
  let stage = '';
  return {
    clear,
    show({ message, done }) {
      const line = `${`${Math.round(done * 100)}%`.padStart(4)} ${printable(message)}`;
      const before = stage;
      stage = `${message} ${Math.floor(done * 4)}`;
      clear();
      if (stderr.isTTY)
        stderr.write(`${'█'.repeat(done * WIDTH).padEnd(WIDTH, '░')} ${line}`.slice(0, (stderr.columns || 80) - 1));
      else if (stage !== before) stderr.write(`${line}\n`);
    },
  };
}
