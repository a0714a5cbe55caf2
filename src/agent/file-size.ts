import { statSync } from 'node:fs';

/** 0 for a log that has not been started. */
export const sizeOf = (file = ''): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
