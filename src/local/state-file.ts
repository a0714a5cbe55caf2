import { lstatSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { GlassmeshError } from '../base/error.ts';
import { reasonOf } from '../base/system-error.ts';
import type { MeshState } from './mesh-state.ts';

const PATIENCE_MS = 5000;

/** Whether the file describes a mesh that answers. */
async function isInUse(path: string): Promise<boolean> {
  try {
    if (!lstatSync(path).isFile()) return false;
    const { server }: MeshState = JSON.parse(readFileSync(path, 'utf8'));
    if (!/^http:\/\/127\.0\.0\.1:\d+$/.test(server)) return false;
    const options = { redirect: 'error', signal: AbortSignal.timeout(PATIENCE_MS) } as const;
    return Array.isArray(await (await fetch(`${server}/api/v1/proxies`, options)).json());
  } catch {
    return false;
  }
}

/** A file that exists only while the mesh that it describes runs, and is never seen half-written. */
export class StateFile {
  readonly #path: string;
  readonly #draft: string;
  #written: string | undefined;

  static async claim(path: string): Promise<StateFile> {
    if (!(await isInUse(path))) return new StateFile(path);
    throw new GlassmeshError('state-file', `another \`up\` is running with the state file ${path}`, {
      help: 'stop that one, or name another file',
    });
  }

  /** Fails now if it could not be written later. What an earlier run left goes, since its reader would dial dead ports. */
  private constructor(path: string) {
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
      throw new GlassmeshError('state-file', `cannot write the state file ${this.#path}: ${reasonOf(cause)}`, {
        cause,
      });
    }
  }
}
