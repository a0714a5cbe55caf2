import { findEnvoy } from '../../agent/find-envoy.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { findingKey } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import { Model } from '../../local/sandbox/model.ts';
import { type Inputs, readFiles } from '../../sources/files.ts';
import { readAtRef } from '../../sources/git-ref.ts';
import { InputSet } from '../../sources/input-set.ts';
import { load } from '../../sources/texts.ts';
import { reportInputs } from '../input/load.ts';
import { printDiagnostics } from '../output/diagnostics.ts';
import type { ProveOptions } from './prove-options.ts';

export function pathsOf({ filename }: ProveOptions): readonly string[] {
  if (filename) return filename;
  throw new GlassmeshError('no-input', 'there is no input', { help: 'name a file or a folder with -f' });
}

/** Prints what is wrong with the files. */
export async function loadVersions(options: ProveOptions): Promise<{ model: Model; base?: Inputs }> {
  const { namespace, base: basePaths, baseRef } = options;
  const paths = pathsOf(options);
  const settings = { namespace, target: 'glassmesh' } as const;
  const inputs = await readFiles({ ...settings, paths });
  reportInputs(inputs);
  const base =
    baseRef === undefined
      ? basePaths && (await readFiles({ ...settings, paths: basePaths }))
      : load(new InputSet(settings), readAtRef(baseRef, paths));
  if (base?.broken()) reportInputs(base);
  return { model: new Model(inputs, namespace), base };
}

export function envoyFor({ envoy }: ProveOptions): Promise<string> {
  if (process.platform !== 'win32') return findEnvoy({ envoy, log: (line) => process.stderr.write(`${line}\n`) });
  throw new GlassmeshError('unsupported-platform', 'running Envoy needs Linux or macOS', { help: 'run this in WSL' });
}

/** Prints each finding once, however many meshes make it. Commands are left unrun by design here, so that is no finding. */
export function diagnosticPrinter(before?: () => void): (diagnostic: Diagnostic) => void {
  const seen = new Set<unknown>();
  return (diagnostic) => {
    if (diagnostic.code === 'command-not-allowed' || seen.has(findingKey(diagnostic))) return;
    seen.add(findingKey(diagnostic));
    before?.();
    printDiagnostics([diagnostic]);
  };
}
