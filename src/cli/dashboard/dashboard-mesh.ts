// The mesh that `dashboard` shows when it is not a server's: files, a cluster, or files as if applied to a cluster.
import { unique } from '../../base/collections.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import { TARGETS } from '../../base/target.ts';
import type { AdminSubject } from '../../server/admin.ts';
import { Preview } from '../../server/dashboard/preview.ts';
import { Findings } from '../../server/findings.ts';
import { type Inputs, readAll } from '../../sources/files.ts';
import { connect } from '../../sources/kubernetes/api.ts';
import { ClusterWatch } from '../../sources/kubernetes/cluster-watch.ts';
import { overlay } from '../../sources/kubernetes/overlay.ts';
import { readableKinds } from '../../sources/kubernetes/read-cluster.ts';
import { listFiles } from '../../sources/list-files.ts';
import { changesBetween } from '../../sources/two-versions.ts';
import { watchFiles } from '../../sources/watch.ts';
import { compilerFor, reportInputs, requirePaths } from '../input/load.ts';
import type { InputOptions } from '../options.ts';
import { printDiagnostics } from '../output/diagnostics.ts';

/** Applying files to a cluster takes all of both, so it waits for a busy cluster's changes to gather. */
const OVERLAY_MS = 500;

async function followFiles(options: InputOptions, stopping: AbortSignal): Promise<Preview> {
  const { filename, namespace, target } = options;
  const inputs = await watchFiles({ paths: requirePaths(filename), namespace, target }, (update) => {
    printDiagnostics(update.diagnostics);
    void preview.apply(update.changes, update.edited);
  });
  stopping.addEventListener('abort', () => void inputs.close());
  reportInputs(inputs);
  const preview = new Preview(compilerFor(options), inputs);
  return preview;
}

async function followCluster(options: InputOptions, stopping: AbortSignal): Promise<Preview> {
  const { kubeconfig, context, filename: paths, namespace, target } = options;
  if (paths?.includes('-'))
    throw new GlassmeshError('bad-option', 'beside a cluster, the dashboard reads its files again, so -f cannot be -');
  const api = connect(kubeconfig, context, printDiagnostics);
  const { kinds, gaps } = await readableKinds(api);
  let preview: Preview | undefined;
  const failures = new Findings((failure) => printDiagnostics([failure]));
  const report = ({ note: _note, ...failure }: Diagnostic): void => {
    failures.mention(failure);
    preview?.notice(failure.message);
  };
  const watch = new ClusterWatch(api, report, kinds, TARGETS[target]);
  stopping.addEventListener('abort', () => watch.stop());
  await watch.synced;

  const read = async (): Promise<Inputs> => {
    const files = await readAll(listFiles(paths ?? []));
    watch.objects.take();
    return overlay({ objects: watch.objects, gaps }, files, { namespace: namespace ?? api.namespace, target }).after;
  };
  let inputs = await read();
  reportInputs(inputs);
  preview = new Preview(compilerFor(options), inputs);

  let isDue = false;
  const readAgain = async (): Promise<void> => {
    isDue = false;
    const next = await read();
    const changes = changesBetween(inputs, next);
    inputs = next;
    await preview?.apply(changes, unique(changes.map(({ id }) => id)), next);
  };
  const soon = (): void => {
    if (!isDue) setTimeout(() => readAgain().catch((error) => report(error.diagnostic ?? error)), OVERLAY_MS).unref();
    isDue = true;
  };
  watch.follow(({ changes }) => {
    if (!paths) void preview?.apply(changes, unique(changes.map(({ id }) => id)));
    else if (changes.length) soon();
  });
  if (paths) {
    const files = await watchFiles({ paths, namespace, target }, soon);
    stopping.addEventListener('abort', () => void files.close());
  }
  return preview;
}

/** It is followed until `stopping` aborts. */
export async function followMesh(options: InputOptions, stopping: AbortSignal): Promise<AdminSubject> {
  const isCluster = options.kubeconfig !== undefined;
  const preview = await (isCluster ? followCluster : followFiles)(options, stopping);
  setImmediate(() => void preview.warm(stopping));
  return preview.subject(isCluster ? 'cluster' : 'files');
}
