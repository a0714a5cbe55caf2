import { cached } from '../base/cached.ts';
import { keepList, present } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { merge } from '../envoy/merge.ts';
import type { Bootstrap, Cluster, Listener, TypedExtensionConfig } from '../envoy/types.ts';
import type { Batch } from '../generate/batch.ts';
import type { ClusterBatch } from '../generate/clusters.ts';
import type { Context } from '../view/context.ts';
import type { Patch } from '../view/patch.ts';
import { patchCluster, patchInboundCluster } from './clusters.ts';
import type { PatchList } from './kinds.ts';
import { patchInlineRoutes, patchListener } from './listeners.ts';
import { noteMerge } from './merge-patch.ts';
import { listValues } from './miss.ts';
import type { ClusterPlan, Plan } from './plan.ts';
import { joinTraces, NO_TRACE, type Patched, Tracer } from './trace.ts';

type Lists<Resource> = readonly (readonly Resource[])[];

function patchEach<Resource>(
  resources: readonly Resource[],
  patch: (resource: Resource) => Patched<Resource | undefined>,
): Patched<readonly Resource[]> {
  const results = resources.map(patch);
  return {
    value: keepList(resources, present(results.map(({ value }) => value))),
    trace: joinTraces(results.map(({ trace }) => trace)),
  };
}

const withInlineRoutes = cached('patchInlineRouteList', (db, listeners: readonly Listener[], list: PatchList) =>
  patchEach(listeners, (listener) => patchInlineRoutes(db, listener, list)),
);

const patchListenerList = cached('patchListenerList', (db, listeners: readonly Listener[], list: PatchList) =>
  patchEach(listeners, (listener) => patchListener(db, listener, list)),
);

const patchClusterList = cached('patchClusterList', (db, { resources, hosts }: ClusterBatch, list: PatchList) =>
  patchEach(resources, (cluster) =>
    hosts ? patchInboundCluster(db, cluster, list, hosts[cluster.name ?? '']) : patchCluster(db, cluster, list),
  ),
);

const addedValues = cached('addedValues', (_db, { patches }: PatchList) => patches.map(({ value }) => value));

/** A proxy's listeners, batch by batch, and then those that patches add. */
export function patchListeners(
  db: Database,
  batches: readonly Batch<Listener>[],
  { sides }: Plan,
): Patched<Lists<Listener>> {
  const tracer = new Tracer(db.keepsEffects, '');
  const step = (
    listeners: readonly Listener[],
    list: PatchList,
    patch: typeof patchListenerList,
  ): readonly Listener[] => {
    if (!list.patches.length) return listeners;
    const { value, trace } = patch(db, listeners, list);
    tracer.include(trace);
    return value;
  };
  const lists = batches.map(({ context, resources }) => {
    const routed = context === 'SIDECAR_INBOUND' ? step(resources, sides[context].routes, withInlineRoutes) : resources;
    return step(routed, sides[context].listeners, patchListenerList);
  });
  for (const { addedListeners } of Object.values(sides)) {
    for (const patch of addedListeners.patches) tracer.applied(patch, undefined, patch.value);
    if (addedListeners.patches.length) lists.push(addedValues(db, addedListeners));
  }
  return { value: lists, trace: tracer.finish() };
}

/** A proxy's clusters. Outside the outbound service clusters, the first cluster of a name wins. */
export function patchClusters(
  db: Database,
  batches: readonly ClusterBatch[],
  sides: ClusterPlan,
): Patched<Lists<Cluster>> {
  const tracer = new Tracer(db.keepsEffects, '');
  const taken = new Set<string | undefined>();
  const isFirst = ({ name }: Cluster): boolean => taken.size < taken.add(name).size;
  const lastOf = (context: Context): ClusterBatch | undefined =>
    batches.findLast((batch) => batch.context === context && batch.kind === 'other');

  const lists = batches.flatMap((batch) => {
    const { clusters: list, addedClusters } = sides[batch.context];
    const { value, trace } =
      list.patches.length && batch.kind !== 'fixed'
        ? patchClusterList(db, batch, list)
        : { value: batch.resources, trace: NO_TRACE };
    tracer.include(trace);
    if (batch.kind === 'services') return [value];
    const own = keepList(value, value.filter(isFirst));
    if (!addedClusters.patches.length || batch !== lastOf(batch.context)) return [own];
    const added = addedClusters.patches.flatMap((patch) => {
      if (isFirst(patch.value)) return [tracer.applied(patch, undefined, patch.value)];
      tracer.noEffect(patch, `a cluster named "${patch.value.name}" comes earlier, and the first of a name wins`);
      return [];
    });
    return [own, keepList(addedValues(db, addedClusters), added)];
  });
  return { value: lists, trace: tracer.finish() };
}

/** The extension configs that the proxy's filters ask for. */
export function extensionConfigs(
  db: Database,
  patches: readonly Patch[],
  asked: readonly string[],
): Patched<readonly TypedExtensionConfig[]> {
  const tracer = new Tracer(db.keepsEffects, '');
  const value = patches.flatMap((patch) => {
    const config = patch.value as TypedExtensionConfig;
    if (asked.includes(config.name ?? '')) return [tracer.applied(patch, undefined, config)];
    const others = asked.length ? `; its filters ask for ${listValues(asked)}` : '';
    tracer.noEffect(patch, `no filter of this proxy asks for "${config.name ?? ''}" through config_discovery${others}`);
    return [];
  });
  return { value, trace: tracer.finish() };
}

export function patchBootstrap(db: Database, base: Bootstrap, patches: readonly Patch[]): Patched<Bootstrap> {
  const tracer = new Tracer(db.keepsEffects, 'bootstrap');
  const value = patches.reduce((before, patch) => {
    const replaceLists = patch.operation === 'MERGE_AND_REPLACE_LIST';
    return noteMerge(
      before,
      merge('envoy.config.bootstrap.v3.Bootstrap', before, patch.value, { replaceLists }),
      patch,
      tracer,
    );
  }, base);
  return { value, trace: tracer.finish() };
}
