import { GlassmeshError } from '../../base/error.ts';
import { TARGETS } from '../../base/target.ts';
import { separateDumps } from '../../sources/config-dump.ts';
import { readAll } from '../../sources/files.ts';
import { connect } from '../../sources/kubernetes/api.ts';
import { readClusterObject } from '../../sources/kubernetes/cluster-objects.ts';
import { overlay } from '../../sources/kubernetes/overlay.ts';
import { readCluster } from '../../sources/kubernetes/read-cluster.ts';
import { listFiles } from '../../sources/list-files.ts';
import type { TwoVersions } from '../../sources/two-versions.ts';
import type { InputOptions } from '../options.ts';
import { printDiagnostics } from '../output/diagnostics.ts';

/** The cluster of `--kubeconfig` as it is, and as it would be with the files of `-f` applied. */
export async function loadCluster(options: InputOptions): Promise<TwoVersions> {
  const { kubeconfig, context, filename = [], namespace, target } = options;
  const api = connect(kubeconfig, context, printDiagnostics);
  const { dumps, manifests } = separateDumps(await readAll(listFiles(filename)));
  if (dumps.length) throw new GlassmeshError('bad-option', 'a config dump cannot be applied to a cluster');
  const cluster = await readCluster(api, (kind, stored) => readClusterObject(kind, stored, TARGETS[target]));
  return overlay(cluster, manifests, { namespace: namespace ?? api.namespace, target });
}
