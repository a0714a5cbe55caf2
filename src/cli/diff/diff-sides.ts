// Loads the two sides of a diff, whatever each is, and compares them.

import type { Diagnostic } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import { Compiler } from '../../compile/compiler.ts';
import { redact, redactKeys } from '../../envoy/redact.ts';
import { type AccessChange, accessChanges, type Identities, identitiesIn } from '../../inspect/diff/access.ts';
import { compileAcross, type Side } from '../../inspect/diff/across-change.ts';
import type { Comparable } from '../../inspect/diff/config-changes.ts';
import { type Configs, type Group, groupChanges } from '../../inspect/diff/groups.ts';
import { unpackConfigs } from '../../inspect/diff/packed-configs.ts';
import { snapshotOf } from '../../inspect/diff/snapshot.ts';
import { lendKeys } from '../../inspect/fetched-keys.ts';
import { findProxy } from '../../inspect/find-proxy.ts';
import { idOf } from '../../resources/kinds.ts';
import type { RunningMesh } from '../../server/running-mesh.ts';
import { separateDumps } from '../../sources/config-dump.ts';
import type { Inputs } from '../../sources/files.ts';
import { commitOf, readAtRef } from '../../sources/git-ref.ts';
import { loadTwo, type ObjectChange, switcher, type TwoVersions } from '../../sources/two-versions.ts';
import { compilerFor, loadCluster, reportInputs, requirePaths } from '../input/load.ts';
import { type Loaded, loadContents, readPaths } from '../input/load-source.ts';
import { fetchJson } from '../input/remote.ts';
import type { InputOptions } from '../options.ts';
import { printDiagnostics } from '../output/diagnostics.ts';

export interface DiffOptions extends InputOptions {
  readonly base?: string[];
  readonly baseRef?: string;
  readonly output: 'text' | 'json' | 'markdown';
}

export interface Difference {
  readonly groups: readonly Group[];
  readonly access: readonly AccessChange[];
  /** How many proxies were compared. */
  readonly total: number;
  /** Known only between two sets of files. */
  readonly objects?: readonly ObjectChange[];
  /** What `--base-ref` meant. The ref itself may have moved on by the time that someone rolls back. */
  readonly baseCommit?: string;
  /** What `analyze` finds after the change and not before. Looked for only for Markdown, and not in dumps. */
  readonly findings?: readonly Diagnostic[];
}

function compared(
  before: Configs,
  after: Configs,
  identities?: readonly [Identities, Identities],
): Pick<Difference, 'groups' | 'access' | 'total'> {
  return {
    groups: groupChanges(before, after),
    access: accessChanges(before, after, identities),
    total: new Set([...before.keys(), ...after.keys()]).size,
  };
}

const analysis = async (): Promise<{
  findIn(compiler: Compiler, inputs: Inputs): Diagnostic[];
  beyond(after: Diagnostic[], before: Diagnostic[]): Diagnostic[];
}> => {
  const [{ analyze }, { baselineOf, newFindings }] = await Promise.all([
    import('../../inspect/analyze/analyze.ts'),
    import('../../inspect/analyze/baseline.ts'),
  ]);
  return {
    findIn: (compiler, inputs) => analyze(compiler, compiler.proxies(), inputs),
    beyond: (after, before) => newFindings(after, baselineOf(before)),
  };
};

/** One compiler goes from one side to the other, so what the change leaves alone is compiled once and stays identical. */
async function between(versions: TwoVersions, options: DiffOptions): Promise<Difference> {
  const { before, after, objects } = versions;
  reportInputs(before.broken() ? before : after);
  const analyzer = options.output === 'markdown' ? await analysis() : undefined;
  const compiler = compilerFor(options);
  const goTo = switcher(compiler, versions);
  const findOn = (side: Side): Diagnostic[] => {
    goTo(side);
    return analyzer?.findIn(compiler, versions[side]) ?? [];
  };
  const identitiesOn = (side: Side): Identities => {
    goTo(side);
    return identitiesIn(compiler);
  };
  let difference: Difference | undefined;
  compiler.db.update(() => {
    const configs = compileAcross(compiler, goTo);
    printDiagnostics(configs.diagnostics.map((each) => after.locate(each)));
    const found = analyzer && findOn('after');
    const findings = found?.length ? analyzer?.beyond(found, findOn('before')) : found;
    difference = {
      ...compared(configs.before, configs.after, [identitiesOn('before'), identitiesOn('after')]),
      objects,
      findings,
    };
  });
  return difference as Difference;
}

const mapConfigs = (configs: Configs, change: (config: Comparable) => Comparable): Configs =>
  new Map([...configs].map(([id, config]) => [id, change(config)]));

async function againstServer(
  server: string,
  { source, inputs, dumps }: Loaded,
  options: DiffOptions,
): Promise<Difference> {
  const running = await fetchJson<RunningMesh>(server, 'configs');
  const before = unpackConfigs(running);
  if (!(source instanceof Compiler)) {
    const pairs = dumps.map(({ identity }): [string, Comparable | undefined] => [identity.id, before.get(identity.id)]);
    const known = new Map(pairs.flatMap(([id, config]) => (config ? [[id, redact(asInDump(config))]] : [])));
    return compared(known, mapConfigs(dumpConfigs({ source, inputs, dumps }, false), redact));
  }
  lendKeys(running.issuers, source);
  if (running.mixers)
    source.apply([{ type: 'put', id: idOf(running.mixers), kind: 'ConfigMap', resource: running.mixers }]);
  const own = source.proxies();
  const ids = new Set(own.map(({ id }) => id));
  const { configs, diagnostics } = snapshotOf(source, [...own, ...running.guests.filter(({ id }) => !ids.has(id))]);
  printDiagnostics(diagnostics.map((each) => inputs.locate(each)));
  const analyzer = options.output === 'markdown' ? await analysis() : undefined;
  const findings = analyzer?.beyond(analyzer.findIn(source, inputs), await fetchJson(server, 'analyze'));
  return { ...compared(before, mapConfigs(configs, redact), [identitiesIn(source), identitiesIn(source)]), findings };
}

/** Envoy hides keys in a dump, and writes endpoints in a form of its own. */
const asInDump = ({ bootstrap: _bootstrap, ...config }: Comparable): Comparable =>
  redactKeys({ ...config, endpoints: [] });

/** `whole`: with the bootstrap's resources, which only another dump has too. */
function dumpConfigs({ source, inputs, dumps }: Loaded, whole: boolean): Configs {
  return new Map(
    dumps.map(({ identity, fixed }) => {
      const { config, diagnostics } = source.compile(identity);
      printDiagnostics(diagnostics.map((each) => inputs.locate(each)));
      const listeners = config.listeners.filter((list) => !fixed.listeners.includes(list));
      const clusters = config.clusters.filter((list) => !fixed.clusters.includes(list));
      return [identity.id, whole ? config : asInDump({ ...config, listeners, clusters })];
    }),
  );
}

/** For each dump, the config that files give its pod, or else its workload. */
function counterparts({ source }: Loaded, { dumps }: Loaded): Configs {
  const proxies = source.proxies();
  return new Map(
    dumps.map(({ identity: { id, namespace, name, metadata } }) => {
      const proxy =
        proxies.find((each) => each.id === id) ??
        findProxy(proxies, `deploy/${metadata.WORKLOAD_NAME ?? name}`, namespace);
      return [id, asInDump(source.compile(proxy).config)];
    }),
  );
}

function withDumps(base: Loaded, head: Loaded): Difference {
  if (!base.dumps.length) return compared(counterparts(base, head), dumpConfigs(head, false));
  if (!head.dumps.length) return compared(dumpConfigs(base, false), counterparts(head, base));
  const haveEndpoints = [...base.dumps, ...head.dumps].every(({ served }) => served.endpoints.length);
  const [before, after] = [base, head].map((side) =>
    mapConfigs(dumpConfigs(side, true), (config) => (haveEndpoints ? config : { ...config, endpoints: [] })),
  ) as [Configs, Configs];
  // One dump on each side is compared with the other even if the pods differ, as after an upgrade.
  const [[only], [id]] = [before.values(), after.keys()];
  return compared(only && id && before.size === 1 && after.size === 1 ? new Map([[id, only]]) : before, after);
}

export async function loadDifference(options: DiffOptions): Promise<Difference> {
  const { filename = [], base, baseRef, server } = options;
  if (options.kubeconfig !== undefined)
    return between(await loadCluster({ ...options, filename: [...requirePaths(options.filename)] }), options);
  if (!base && baseRef === undefined && !server) {
    throw new GlassmeshError('no-base', 'there is nothing to compare with', {
      help: 'add --base PATH, --base-ref GIT_REF, --server URL or --kubeconfig FILE',
    });
  }
  if (base?.includes('-') && filename.includes('-'))
    throw new GlassmeshError('bad-option', 'only one side can be standard input');
  const head = separateDumps(await readPaths(options.filename));
  if (server) return againstServer(server, loadContents(head, options), options);
  const old = separateDumps(baseRef === undefined ? await readPaths(base) : readAtRef(baseRef, filename));
  const baseCommit = baseRef === undefined ? undefined : commitOf(baseRef, filename[0] ?? '.');
  if (old.dumps.length || head.dumps.length) return withDumps(loadContents(old, options), loadContents(head, options));
  return { ...(await between(loadTwo(old.manifests, head.manifests, options), options)), baseCommit };
}
