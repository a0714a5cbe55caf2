// A crash or a full disk leaves a file as it was, or as it should be, and never half of one.
import { randomUUID } from 'node:crypto';
import { realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { GlassmeshError } from '../base/error.ts';
import { reasonOf } from '../base/system-error.ts';

export const cannotWrite = (path: string, cause: unknown, help?: string): GlassmeshError =>
  new GlassmeshError('cannot-write', `cannot write ${path}: ${reasonOf(cause)}`, { help, cause });

async function create(path: string, text: string, mode?: number): Promise<void> {
  await writeFile(path, text, { mode, flag: 'wx', flush: true }).catch(async (cause: NodeJS.ErrnoException) => {
    if (cause.code !== 'EEXIST') await rm(path, { force: true }).catch(() => {});
    throw cause;
  });
}

/** Fails if the file exists. */
export async function createFile(path: string, text: string, help?: string): Promise<void> {
  await create(path, text).catch((cause) => Promise.reject(cannotWrite(path, cause, help)));
}

/** A link stays a link, and a device or a pipe, such as `/dev/stdout`, is written to. */
export async function replaceFile(path: string, text: string, mode?: number): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  try {
    if (existing && !existing.isFile()) return await writeFile(path, text);
    const target = existing ? await realpath(path) : path;
    const draft = `${target}.${randomUUID()}.tmp`;
    await create(draft, text, mode);
    await rename(draft, target).finally(() => rm(draft, { force: true }));
  } catch (cause) {
    throw cannotWrite(path, cause);
  }
}

/** Only its owner can read it. */
export const writePrivately = (path: string, text: string): Promise<void> => replaceFile(path, text, 0o600);
