// Each type of resource, from its generator to its verdict. Each is keyed by what equal proxies share.

import { chunksOf, groupwise, joined } from '../base/chunks.ts';
import { flattened } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { intern, query } from '../base/query.ts';
import type {
  Cluster,
  ClusterLoadAssignment,
  Listener,
  RouteConfiguration,
  TypedExtensionConfig,
} from '../envoy/types.ts';
import { generateClusters } from '../generate/clusters.ts';
import { generateEndpoints, requestsFor, viewFor } from '../generate/endpoints.ts';
import { generateListeners } from '../generate/listeners.ts';
import { generateRoute } from '../generate/routes.ts';
import { extensionConfigs, patchClusters, patchListeners } from '../patch/batches.ts';
import type { PatchList } from '../patch/kinds.ts';
import type { ClusterPlan, Plan } from '../patch/plan.ts';
import { patchRouteConfiguration } from '../patch/routes.ts';
import { joinTraces, NO_TRACE, type Patched, type Trace } from '../patch/trace.ts';
import { verifyEndpoints, verifyListenerSet, verifyNames, verifyRouteConfiguration } from '../verify/verify.ts';
import type { ClusterView } from '../view/clusters.ts';
import type { EndpointView } from '../view/endpoints.ts';
import type { ListenerView } from '../view/listeners.ts';
import type { Patch } from '../view/patch.ts';
import type { RouteView } from '../view/routes.ts';
import { type Fault, faultsOf } from './fault.ts';
import {
  type Build,
  type Finished,
  faultsIn,
  finishClusters,
  finishExtensionConfigs,
  finishListeners,
  gather,
} from './finish.ts';
import type { Parts } from './proxy-config.ts';
import { endpointNames, extensionNames, routeNames } from './requests.ts';

export interface Stage<Resource> {
  readonly parts: Parts<Resource>;
  readonly trace: Trace;
  readonly faults: readonly Fault[];
}

interface Requests {
  readonly routes: readonly string[];
  readonly extensionConfigs: readonly string[];
}

function stageOf<Resource>(
  lists: readonly Finished<readonly Resource[]>[],
  trace: Trace,
  ofSet: (parts: Parts<Resource>) => readonly Fault[],
): Stage<Resource> {
  const { value: parts, faults } = gather(lists);
  return { parts, trace, faults: faultsIn([{ faults }, { faults: ofSet(parts) }]) };
}

// Memoised apart from the stages, so that editing a patch generates nothing.
const generatedListeners = query('generated listeners', generateListeners);
const generatedClusters = query('generated clusters', generateClusters);

export const listenerStage = query(
  'listener stage',
  (db, view: ListenerView, plan: Plan, build: Build): Stage<Listener> & { readonly asks: Requests } => {
    const { value, trace } = patchListeners(db, generatedListeners(db, view), plan);
    const lists = value.map((listeners) => finishListeners(db, listeners, build));
    const stage = stageOf(lists, trace, (parts) =>
      verifyListenerSet(parts).map((each) => ({ ...each, type: 'listeners' })),
    );
    return {
      ...stage,
      asks: { routes: routeNames(db, stage.parts), extensionConfigs: extensionNames(db, stage.parts, plan) },
    };
  },
);

export const clusterStage = query(
  'cluster stage',
  (db, view: ClusterView, plan: ClusterPlan, build: Build): Stage<Cluster> & { readonly asks: Parts<string> } => {
    const { value, trace } = patchClusters(db, generatedClusters(db, view), plan);
    const lists = value.map((clusters) => finishClusters(db, clusters, build));
    const stage = stageOf(lists, trace, (parts) =>
      verifyNames('cluster', parts).map((each) => ({ ...each, type: 'clusters' })),
    );
    return { ...stage, asks: intern(db, endpointNames(db, stage.parts, trace !== NO_TRACE)) };
  },
);

export const extensionStage = query(
  'extension stage',
  (db, patches: readonly Patch[], names: readonly string[], build: Build): Stage<TypedExtensionConfig> => {
    const { value, trace } = extensionConfigs(db, patches, names);
    return stageOf([finishExtensionConfigs(db, value, build)], trace, (parts) =>
      verifyNames('extension config', parts).map((each) => ({ ...each, type: 'extensionConfigs' })),
    );
  },
);

const finishedRoute = query(
  'finished route',
  (
    db,
    view: RouteView,
    name: string,
    list: PatchList,
    build: Build,
    siblings: ReadonlySet<string> | undefined,
  ): Patched<RouteConfiguration> & Finished<RouteConfiguration> => {
    const { context, route, serverPorts } = generateRoute(db, view, name);
    const { value, trace } = context
      ? patchRouteConfiguration(db, route, list, { serverPorts, siblings })
      : { value: route, trace: NO_TRACE };
    return { value, trace, faults: faultsOf('routes', value, verifyRouteConfiguration(value, build.extensions)) };
  },
);

export const routeStage = query(
  'route stage',
  (db, view: RouteView, names: readonly string[], list: PatchList, build: Build): Stage<RouteConfiguration> => {
    const detectsProtocols = list.context === 'SIDECAR_OUTBOUND' && names.some((name) => name.includes(':'));
    const siblings = list.patches.length && detectsProtocols ? intern(db, new Set(names)) : undefined;
    const results = names.map((name) => finishedRoute(db, view, name, list, build, siblings));
    return {
      parts: [results.map(({ value }) => value)],
      trace: joinTraces(results.map(({ trace }) => trace)),
      faults: faultsIn(results),
    };
  },
);

type Assignments = Finished<readonly ClusterLoadAssignment[]>;

const endpointGroups = groupwise('endpoint group', requestsFor, (db, requests): Assignments => {
  const value = generateEndpoints(db, requests);
  const flawed = value.filter((each) => verifyEndpoints(each).length);
  return { value, faults: flawed.flatMap((each) => faultsOf('endpoints', each, verifyEndpoints(each))) };
});

const endpointChunk = query('endpoint chunk', (db, view: EndpointView, names: readonly string[]): Assignments => {
  const { value, faults } = gather(endpointGroups(db, view, names));
  return { value: flattened(value), faults };
});

// A new service changes the view, and only one chunk's part of it.
const endpointChunks = groupwise(
  'endpoint chunks in a view',
  (_db, _view: EndpointView, names: readonly string[]) => chunksOf(names),
  (db, chunks, view) => gather(chunks.map((chunk) => endpointChunk(db, viewFor(db, view, chunk), chunk))),
);

const endpointList = query('endpoint list', (db, view: EndpointView, names: readonly string[]): Assignments => {
  const { value, faults } = gather(endpointChunks(db, view, names));
  return { value: joined(flattened(value)), faults };
});

export const endpointStage = query(
  'endpoint stage',
  (db: Database, view: EndpointView, names: Parts<string>): Omit<Stage<ClusterLoadAssignment>, 'trace'> => {
    const { value: parts, faults } = gather(names.map((part) => endpointList(db, view, part)));
    return { parts, faults };
  },
);
