import { cached } from '../base/cached.ts';
import type { Database } from '../base/database.ts';
import { field, from } from '../base/origin.ts';
import type { Cluster } from '../envoy/types.ts';
import { parseClusterName } from '../generate/cluster-name.ts';
import type { Patch } from '../view/patch.ts';
import type { PatchList } from './kinds.ts';
import { isMerge } from './lists.ts';
import { mergeTypedConfig, mergeValue, noteMerge } from './merge-patch.ts';
import { type Patched, Tracer } from './trace.ts';

/** A generated cluster after its patches, or nothing if one removed it. */
export const patchCluster = cached('patchCluster', (db, cluster: Cluster, list: PatchList) =>
  patchInboundCluster(db, cluster, list),
);

/** An inbound cluster's name has no host, so `match.cluster.service` is tested on the `hosts` behind it. */
export function patchInboundCluster(
  db: Database,
  generated: Cluster,
  { patches }: PatchList,
  hosts?: readonly string[],
): Patched<Cluster | undefined> {
  const tracer = new Tracer(db.keepsEffects, generated.name);
  let cluster: Cluster | undefined = generated;
  for (const patch of patches) {
    if (!cluster || !matchesCluster(cluster, hosts, patch, tracer)) continue;
    cluster = isMerge(patch) ? mergeCluster(cluster, patch, tracer) : tracer.applied(patch, cluster, undefined);
  }
  return { value: cluster, trace: tracer.finish() };
}

function matchesCluster(
  { name = '' }: Cluster,
  hosts: readonly string[] | undefined,
  patch: Patch,
  tracer: Tracer,
): boolean {
  const wanted = patch.match.cluster;
  if (!wanted) return true;
  if (wanted.name) return tracer.holds(patch, 'cluster.name', wanted.name, [name]);
  const { host, subset, port } = parseClusterName(name) ?? {};
  return (
    tracer.holds(patch, 'cluster.service', wanted.service, hosts?.length ? hosts : [host]) &&
    tracer.holds(patch, 'cluster.subset', wanted.subset, [subset]) &&
    tracer.holds(patch, 'cluster.portNumber', wanted.portNumber, [port])
  );
}

/** Of a value that has a transport socket, only that socket is used. */
function mergeCluster(cluster: Cluster, patch: Patch, tracer: Tracer): Cluster {
  const value = patch.value as Cluster;
  const { transportSocket: given } = value;
  if (!given) return mergeValue(cluster, patch, tracer);
  const { transportSocket: own, transportSocketMatches: matches } = cluster;
  if (!matches) {
    if (!own || own.name !== given.name) {
      return noteMerge(
        cluster,
        { ...cluster, ...from(field(value, 'transportSocket'), { transportSocket: given }) },
        patch,
        tracer,
      );
    }
    const transportSocket = mergeTypedConfig(own, given.typedConfig, patch, tracer);
    return transportSocket ? noteMerge(cluster, { ...cluster, transportSocket }, patch, tracer) : cluster;
  }

  const at = matches.findIndex(({ transportSocket }) => transportSocket && transportSocket.name === given.name);
  const match = matches[at];
  if (!match?.transportSocket) {
    tracer.noEffect(
      patch,
      `the cluster chooses its transport socket per endpoint, and has none named "${given.name}" to merge into`,
    );
    return cluster;
  }
  const transportSocket = mergeTypedConfig(match.transportSocket, given.typedConfig, patch, tracer);
  if (!transportSocket) return cluster;
  return noteMerge(
    cluster,
    { ...cluster, transportSocketMatches: matches.with(at, { ...match, transportSocket }) },
    patch,
    tracer,
  );
}
