import { readFileSync } from 'node:fs';
import { GlassmeshError } from '../base/error.ts';
import { reasonOf } from '../base/system-error.ts';

const decoder = new TextDecoder();

/** UTF-8, without a byte-order mark. */
export const decodeText = (bytes: Uint8Array): string => decoder.decode(bytes);

/** A file that an option or another file names. If it cannot be read, the error has this `code`. */
export function readTextFile(file: string, code: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (cause) {
    throw new GlassmeshError(code, `cannot read ${file}: ${reasonOf(cause)}`, { cause });
  }
}
