import type { DatabaseMode } from '../../base/database.ts';
import { GlassmeshError } from '../../base/error.ts';
import { Compiler } from '../../compile/compiler.ts';
import type { Inputs } from '../../sources/files.ts';
import type { TwoVersions } from '../../sources/two-versions.ts';
import type { InputOptions } from '../options.ts';
import { printDiagnostics } from '../output/diagnostics.ts';

export function compilerFor({ target, kubeconfig, takeOver = [] }: InputOptions, mode?: DatabaseMode): Compiler {
  return new Compiler({ target, mode, cluster: kubeconfig === undefined ? undefined : { takeOver } });
}

export async function loadCluster(options: InputOptions): Promise<TwoVersions> {
  return (await import('./load-cluster.ts')).loadCluster(options);
}

export function requirePaths(paths: readonly string[] | undefined): readonly string[] {
  if (paths) return paths;
  throw new GlassmeshError('no-input', 'there is no input', {
    help: 'name a file or a folder with -f, or a cluster with --kubeconfig',
  });
}

/** Prints the findings about a first load, and refuses to go on from a file that could not be read at all. */
export function reportInputs(inputs: Inputs): void {
  printDiagnostics(inputs.diagnostics());
  if (inputs.broken()) throw new GlassmeshError('broken-input', 'stopped, because a file above could not be read');
}
