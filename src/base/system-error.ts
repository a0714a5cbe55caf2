import { getSystemErrorMap } from 'node:util';

/** Why a call to the system failed, in words: "no space left on device". */
export function reasonOf(cause: unknown): string {
  const { errno, message } = cause as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
