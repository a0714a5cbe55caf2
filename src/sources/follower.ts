import type { Diagnostic } from '../base/diagnostic.ts';
import type { FileVersion } from './file-version.ts';
import { readFile } from './files.ts';
import type { Applied, InputSet, Inputs } from './input-set.ts';
import { type ListedFile, listFiles } from './list-files.ts';

export interface Update extends Applied {
  readonly files: readonly string[];
  /** Only those that are new, with locations. */
  readonly diagnostics: readonly Diagnostic[];
  /** `performance.now()` when the first of these files was seen to change. */
  readonly noticedAt: number;
}

/** Some editors move a file away before they write the new one. */
const MISSING_MS = 300;
/** A file that has lost its end may still be being written. */
const SHORTENED_MS = 1000;
/** File times are coarse: a file this young could change again and keep its stamp. */
const YOUNG_MS = 10;

interface Pending {
  readonly stamp: string;
  /** Undefined if the file is gone. */
  readonly version: FileVersion | undefined;
  readonly due: number;
}

const GONE = 'gone';

function stampOf(file: ListedFile): string {
  if (file.type !== 'file') return file.type === 'failure' ? (file.missing ? GONE : file.failure.message) : 'stream';
  const { ino, size, ctimeMs } = file.stats;
  return Math.abs(Date.now() - ctimeMs) < YOUNG_MS ? `young ${performance.now()}` : `${ino} ${size} ${ctimeMs}`;
}

/** A finding that only moved to another line is not new. */
const keyOf = ({ file, object, code, message, excerpt }: Diagnostic): string =>
  [file, object, code, message, excerpt].join('\n');

/** Brings an input set up to date with the disk. It goes by what is there, so a lost or repeated event does no harm. */
export class Follower {
  readonly #paths: readonly string[];
  readonly #set: InputSet;
  readonly #inputs: Inputs;
  readonly #stamps: Map<string, string>;
  readonly #pending = new Map<string, Pending>();
  #reported: ReadonlySet<string> | undefined;

  /** `files` are about to be read into `set`. */
  constructor(paths: readonly string[], files: readonly ListedFile[], set: InputSet) {
    this.#paths = paths;
    this.#set = set;
    this.#inputs = set.view([]);
    this.#stamps = new Map(files.map((file) => [file.name, stampOf(file)]));
  }

  /** When a file that is being held back is next due. */
  get nextDue(): number | undefined {
    return this.#pending.size ? Math.min(...[...this.#pending.values()].map(({ due }) => due)) : undefined;
  }

  catchUp(noticedAt: number): Update | undefined {
    this.#reported ??= new Set(this.#inputs.diagnostics().map(keyOf));
    const listed = new Map(listFiles(this.#paths).map((file) => [file.name, file]));
    for (const name of new Set([...this.#stamps.keys(), ...this.#pending.keys(), ...listed.keys()]))
      this.#look(name, listed.get(name));

    // A file that goes as another comes was renamed, and its objects must not be there twice meanwhile.
    const renaming = [...this.#pending].some(
      ([name, { version }]) => version?.objects.length && !this.#stamps.has(name),
    );
    const versions = new Map<string, FileVersion | undefined>();
    for (const [name, { stamp, version, due }] of this.#pending) {
      if (due > performance.now() && (version || !renaming)) continue;
      this.#pending.delete(name);
      versions.set(name, version);
      if (version) this.#stamps.set(name, stamp);
      else this.#stamps.delete(name);
    }
    if (!versions.size) return undefined;
    const applied = this.#set.apply(versions, [...listed.keys()]);
    const all = this.#inputs.diagnostics();
    const diagnostics = all.filter((diagnostic) => !this.#reported?.has(keyOf(diagnostic)));
    const mended = all.length - diagnostics.length < this.#reported.size;
    this.#reported = new Set(all.map(keyOf));
    return applied.edited.length || diagnostics.length || mended
      ? { ...applied, files: [...versions.keys()], diagnostics, noticedAt }
      : undefined;
  }

  #look(name: string, file: ListedFile | undefined): void {
    if (file?.type === 'stream' || this.#stamps.get(name) === 'stream') return;
    const stamp = file ? stampOf(file) : GONE;
    if (stamp === (this.#stamps.get(name) ?? GONE)) this.#pending.delete(name);
    else if (stamp !== this.#pending.get(name)?.stamp) {
      const version = file && stamp !== GONE ? this.#set.read(readFile(file)) : undefined;
      const wait = version ? (version.doubtful ? SHORTENED_MS : 0) : MISSING_MS;
      this.#pending.set(name, { stamp, version, due: performance.now() + wait });
    }
  }
}
