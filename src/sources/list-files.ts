import { readdirSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { compareText } from '../base/collections.ts';
import type { Diagnostic } from '../base/diagnostic.ts';
import { reasonOf } from '../base/system-error.ts';
import { hasKustomizationName } from './kustomization.ts';

export const STANDARD_INPUT = '<stdin>';

export type ListedFile = { readonly name: string } & (
  | { readonly type: 'file'; readonly stats: Stats; readonly incidental: boolean }
  /** Standard input or a pipe, which can be read only once. */
  | { readonly type: 'stream' }
  | { readonly type: 'failure'; readonly failure: Diagnostic; readonly missing: boolean }
);

export const isManifest = (name: string): boolean => /\.(ya?ml|json)$/i.test(name) || hasKustomizationName(name);

/** Hidden names cover editors' lock files and the `..data` folders of a mounted ConfigMap. */
const isSkipped = (name: string): boolean => name.startsWith('.') || name === 'node_modules';

/** Whether an entry of a folder is read. Without `stats`, whether it may be. */
export function isWanted(name: string, stats?: Stats): boolean {
  return !isSkipped(name) && (!stats?.isFile() || isManifest(name));
}

export function cannotRead(name: string, error: unknown): Diagnostic {
  return { code: 'unreadable-file', severity: 'error', message: `cannot read ${name}: ${reasonOf(error)}`, file: name };
}

/** The files that `-f` names, in order, and each once however many links lead to it. */
export function listFiles(paths: readonly string[]): ListedFile[] {
  const files: ListedFile[] = [];
  const seen = new Set<string>();
  const visit = (name: string, incidental: boolean): void => {
    try {
      const stats = statSync(name);
      const wanted = !incidental || stats.isDirectory() || (stats.isFile() && isManifest(name));
      const identity = `${stats.dev} ${stats.ino || name}`;
      if (!wanted || seen.has(identity)) return;
      seen.add(identity);
      if (stats.isFile()) files.push({ type: 'file', name, stats, incidental });
      else if (!stats.isDirectory()) files.push({ type: 'stream', name });
      else
        for (const entry of readdirSync(name).sort(compareText)) if (!isSkipped(entry)) visit(join(name, entry), true);
    } catch (error) {
      const missing = ['ENOENT', 'ELOOP'].includes((error as NodeJS.ErrnoException).code ?? '');
      if (!missing || !incidental || isManifest(name))
        files.push({ type: 'failure', name, failure: cannotRead(name, error), missing });
    }
  };
  for (const path of new Set(paths)) {
    if (path === '-') files.push({ type: 'stream', name: STANDARD_INPUT });
    else visit(path, false);
  }
  return files;
}
