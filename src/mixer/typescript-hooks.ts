// Lets Node 20 import an adapter that is written in TypeScript. It drops the types, and checks none.
import { readFile } from 'node:fs/promises';
import type { LoadHook } from 'node:module';
import { transform } from 'sucrase';

export const load: LoadHook = async (url, context, next) => {
  if (!/^file:.*\.m?ts$/.test(url)) return next(url, context);
  const { code } = transform(await readFile(new URL(url), 'utf8'), {
    transforms: ['typescript'],
    disableESTransforms: true,
  });
  return { format: 'module', source: code, shortCircuit: true };
};
