import type { DatabaseMode } from '../../base/database.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { type ConfigDump, type ConfigSource, dumpSource } from '../../inspect/dump.ts';
import { isEarlyRoutingKind } from '../../resources/early/routing.ts';
import { isIstioKind } from '../../resources/kinds.ts';
import { separateDumps } from '../../sources/config-dump.ts';
import type { FileContent } from '../../sources/file-version.ts';
import { type Inputs, readAll } from '../../sources/files.ts';
import { InputSet } from '../../sources/input-set.ts';
import { listFiles } from '../../sources/list-files.ts';
import { load } from '../../sources/texts.ts';
import type { InputOptions } from '../options.ts';
import { printDiagnostics } from '../output/diagnostics.ts';
import { tuneForOneRun } from '../tune-runtime.ts';
import { compilerFor, loadCluster, reportInputs, requirePaths } from './load.ts';

export interface Loaded {
  readonly source: ConfigSource;
  readonly inputs: Inputs;
  /** If there are any, they are the only proxies. */
  readonly dumps: readonly ConfigDump[];
}

interface LoadOptions {
  readonly mode?: DatabaseMode;
  readonly implyProxies?: boolean;
}

function besideDump(inputs: Inputs): Diagnostic[] {
  return inputs.changes.flatMap(({ kind, id }) => {
    if (kind === 'EnvoyFilter' || !(isIstioKind(kind) || isEarlyRoutingKind(kind) || kind === 'Service')) return [];
    const message = `${id} has no effect here: only EnvoyFilters can be tried against a config dump`;
    return inputs.locate({ code: 'beside-dump', severity: 'warning', message, object: id });
  });
}

/** Takes manifests, config dumps, or dumps with EnvoyFilters to try on them, and prints what is wrong with them. */
export function loadContents(
  { dumps, manifests }: ReturnType<typeof separateDumps>,
  options: InputOptions,
  { mode, implyProxies }: LoadOptions = {},
): Loaded {
  const { namespace, target } = options;
  const inputs = load(new InputSet({ namespace, target, implyProxies }), manifests);
  if (manifests.length || !dumps.length) reportInputs(inputs);
  const compiler = compilerFor(options, mode);
  compiler.apply(inputs.changes);
  if (!dumps.length) return { source: compiler, inputs, dumps };
  printDiagnostics([...dumps.flatMap(({ diagnostics }) => diagnostics), ...besideDump(inputs)]);
  return { source: dumpSource(compiler.db, dumps), inputs, dumps };
}

export function readPaths(paths: readonly string[] | undefined): Promise<FileContent[]> {
  return readAll(listFiles(requirePaths(paths)));
}

/** The mesh of `-f` or `--kubeconfig`. What is wrong with it is printed. */
export async function loadSource(options: InputOptions, settings?: LoadOptions): Promise<Loaded> {
  tuneForOneRun();
  if (options.kubeconfig === undefined)
    return loadContents(separateDumps(await readPaths(options.filename)), options, settings);
  const { after: inputs } = await loadCluster(options);
  reportInputs(inputs);
  const source = compilerFor(options, settings?.mode);
  source.apply(inputs.changes);
  return { source, inputs, dumps: [] };
}
