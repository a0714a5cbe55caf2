import { lstatSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { GlassmeshError } from '../base/error.ts';
import type { MeshState } from './mesh-state.ts';

/** A file that exists only while the mesh that it describes runs, and is never seen half-written. */
export class StateFile {
  readonly #path: string;
  readonly #draft: string;
  #written: string | undefined;

  /** Fails now if it could not be written later. What an earlier run left goes, since its reader would dial dead ports. */
  constructor(path: string) {
    this.#path = path;
    this.#draft = `${path}.${process.pid}.tmp`;
    this.#attempt(() => {
      if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false) throw new Error('it is not a plain file');
      writeFileSync(this.#draft, '');
      this.remove();
    });
  }

  write(state: MeshState): void {
    const text = `${JSON.stringify(state, null, 2)}\n`;
    if (text === this.#written) return;
    this.#attempt(() => {
      writeFileSync(this.#draft, text);
      renameSync(this.#draft, this.#path);
    });
    this.#written = text;
  }

  remove(): void {
    for (const path of [this.#draft, this.#path]) rmSync(path, { force: true });
  }

  #attempt(step: () => void): void {
    try {
      step();
    } catch (cause) {
      const reason = (cause as Error).message.replace(/^[A-Z]+: ([^,]*),.*/, '$1');
      throw new GlassmeshError('state-file', `cannot write the state file ${this.#path}: ${reason}`, { cause });
    }
  }
}
