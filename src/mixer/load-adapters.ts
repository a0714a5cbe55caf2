import { existsSync } from 'node:fs';
import { createRequire, register } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { GlassmeshError } from '../base/error.ts';
import { builtInAdapters } from './adapters/built-in.ts';
import type { Adapter } from './api.ts';

function unusable(file: string, why: string, cause?: unknown): GlassmeshError {
  return new GlassmeshError('bad-adapter', `cannot load the adapter ${file}: ${why}`, { cause });
}

/** The built-in adapters, and those of the files that the operator named. No object can name a file. */
export async function loadAdapters(files: readonly string[]): Promise<Adapter[]> {
  const adapters = builtInAdapters();
  if (files.some((file) => /\.m?ts$/.test(file)))
    register(pathToFileURL(createRequire(import.meta.url).resolve('glassmesh/typescript-hooks')));
  for (const file of files) {
    if (!existsSync(file)) throw unusable(file, 'there is no such file');
    const { default: adapter } = await import(pathToFileURL(resolve(file)).href).catch((cause: Error) => {
      throw unusable(file, cause.message, cause);
    });
    if (typeof adapter?.name !== 'string' || typeof adapter.create !== 'function')
      throw unusable(file, 'its default export needs a name and a create function');
    if (adapters.some(({ name }) => name === adapter.name))
      throw unusable(file, `there is already one called ${adapter.name}`);
    adapters.push(adapter);
  }
  return adapters;
}
