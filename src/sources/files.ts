import { createReadStream, readFileSync } from 'node:fs';
import { GlassmeshError } from '../base/error.ts';
import { LIMITS } from '../resources/limits.ts';
import { isConfigDump } from './config-dump.ts';
import type { FileContent } from './file-version.ts';
import { type InputOptions, InputSet, type Inputs } from './input-set.ts';
import { cannotRead, type ListedFile, listFiles, STANDARD_INPUT } from './list-files.ts';
import { runningTotal, tooLarge } from './size-limits.ts';
import { decodeText } from './text-file.ts';
import { load } from './texts.ts';

export type { Inputs };

export interface FileOptions extends InputOptions {
  /** Files, folders, and `-` for standard input. */
  readonly paths: readonly string[];
}

/** One that only happens to be in a folder is passed over. */
export function refuseDump(contents: readonly FileContent[]): readonly FileContent[] {
  const dump = contents.find((content) => isConfigDump(content) && !('incidental' in content && content.incidental));
  if (dump) {
    throw new GlassmeshError('bad-dump', `${dump.name} is a config dump, and this command needs manifests`, {
      help: 'proxy-config, trace, diff and explain take a dump',
    });
  }
  return contents;
}

/** `atHand` is applied after the files. */
export async function readFiles(options: FileOptions, atHand: readonly FileContent[] = []): Promise<Inputs> {
  const contents = [...(await readAll(listFiles(options.paths))), ...atHand];
  refuseDump(contents);
  return load(
    new InputSet(options),
    contents.filter((content) => !isConfigDump(content)),
  );
}

/** Throws for the first file that cannot be read. */
export async function readAll(files: readonly ListedFile[]): Promise<FileContent[]> {
  const contents: FileContent[] = [];
  const checkTotal = runningTotal();
  for (const file of files) {
    const content = file.type === 'stream' ? await readStream(file.name) : readFile(file);
    const failure = 'failure' in content ? content.failure : checkTotal(content.name, content.text);
    if (failure) throw new GlassmeshError(failure.code, failure.message, { help: failure.help });
    contents.push(content);
  }
  return contents;
}

export function readFile(file: Exclude<ListedFile, { type: 'stream' }>): FileContent {
  const { name } = file;
  if (file.type === 'failure') return file;
  if (file.stats.size > LIMITS.fileBytes) return { name, failure: tooLarge(name) };
  try {
    return { name, text: decodeText(readFileSync(name)), incidental: file.incidental };
  } catch (error) {
    return { name, failure: cannotRead(name, error) };
  }
}

async function readStream(name: string): Promise<FileContent> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of name === STANDARD_INPUT ? process.stdin : createReadStream(name)) {
      size += chunk.length;
      if (size > LIMITS.fileBytes) return { name, failure: tooLarge(name) };
      chunks.push(chunk);
    }
  } catch (error) {
    return { name, failure: cannotRead(name, error) };
  }
  return { name, text: decodeText(Buffer.concat(chunks)) };
}
