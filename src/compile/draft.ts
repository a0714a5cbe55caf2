import { needsStandIns } from '../adapt/stand-ins.ts';
import type { Database } from '../base/database.ts';
import type { Diagnostic, ObjectId } from '../base/diagnostic.ts';
import { intern, query } from '../base/query.ts';
import { ingressProblems } from '../lower/ingress/problems.ts';
import { targetOf } from '../mesh/objects.ts';
import { type Plan, planFor } from '../patch/plan.ts';
import { findingOf, joinTraces, NO_TRACE, type Trace } from '../patch/trace.ts';
import type { Refusal } from '../resources/kinds.ts';
import { endpointViewOf } from '../view/endpoints.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { type EnvoyFilter, type Patch, patchesOf } from '../view/patch.ts';
import { filtersFor, type Substitute } from '../view/patch-selection.ts';
import { type ResolvedProxy, resolveProxy } from '../view/proxy.ts';
import { type View, viewOf } from '../view/view.ts';
import { bootstrapStage } from './bootstrap-stage.ts';
import { crashOf, type Fault } from './fault.ts';
import { type Build, faultsIn } from './finish.ts';
import { mixerNotices } from './mixer-notices.ts';
import { NO_CONFIG, type ProxyConfig } from './proxy-config.ts';
import { refusalsFor } from './refusals.ts';
import { clusterStage, endpointStage, extensionStage, listenerStage, routeStage } from './stages.ts';

/** How one proxy's patches differ from what the database holds. */
export interface Amendments {
  readonly substitutes?: readonly Substitute[];
  /** Patches that refuse traffic in place of withheld objects. They come last. */
  readonly guards?: readonly Patch[];
}

/** What applies to a proxy, before anything is generated. */
export interface Selection {
  readonly proxy: ResolvedProxy;
  readonly build: Build;
  /** In the order in which they apply. */
  readonly filters: readonly EnvoyFilter[];
  readonly patches: readonly Patch[];
  readonly plan: Plan;
  readonly refusals: readonly Refusal[];
  /** What is wrong between Mixer's objects and, for a gateway, with the Ingresses. */
  readonly notices: readonly Diagnostic[];
}

/** A proxy's config for one choice of inputs, whether Envoy would take it or not. */
export interface Draft {
  readonly selection: Selection;
  readonly config: ProxyConfig;
  readonly trace: Trace;
  readonly faults: readonly Fault[];
}

export const AS_STORED: Amendments = {};

const selectionOf = query(
  'selection',
  (db, identity: ProxyIdentity, { substitutes, guards = [] }: Amendments): Selection => {
    const proxy = resolveProxy(db, identity);
    const { standIns, withholdInvalid } = targetOf(db);
    const extensions = standIns ? identity.extensions : undefined;
    const filters = filtersFor(db, proxy, substitutes);
    const patches = filters.flatMap((filter) => patchesOf(db, filter));
    return {
      proxy,
      build: intern(db, { standIns: needsStandIns(extensions), extensions }),
      filters,
      patches,
      plan: planFor(db, [...patches, ...guards], proxy),
      refusals: withholdInvalid ? refusalsFor(db, proxy) : [],
      notices: [
        ...(proxy.role === 'gateway' ? ingressProblems(db).filter(({ severity }) => severity !== 'info') : []),
        ...mixerNotices(db, proxy),
      ],
    };
  },
);

/** The stages that are mostly one workload's own, and what they ask of the two that many share. */
interface Frame {
  readonly own: Pick<ProxyConfig, 'listeners' | 'clusters' | 'extensionConfigs'>;
  readonly trace: Trace;
  readonly faults: readonly Fault[];
  readonly routes: Asked<typeof routeStage>;
  readonly endpoints: Asked<typeof endpointStage>;
}

type Asked<Stage> = Stage extends (db: Database, ...args: infer Args) => unknown ? Args : never;

/** Generate, patch, adapt and verify. Envoy's own order: routes follow from listeners, and endpoints from clusters. */
const runStages = query('stages', (db, view: View, plan: Plan, build: Build): Frame => {
  const listeners = listenerStage(db, view.listeners, plan, build);
  const clusters = clusterStage(db, view.clusters, plan.clusters, build);
  const extensions = extensionStage(db, plan.extensionConfigs, listeners.asks.extensionConfigs, build);
  const stages = [listeners, clusters, extensions, bootstrapStage(db, plan.bootstrap, build)];
  const outward = plan.sides[view.routes.role === 'gateway' ? 'GATEWAY' : 'SIDECAR_OUTBOUND'];
  return {
    own: { listeners: listeners.parts, clusters: clusters.parts, extensionConfigs: extensions.parts },
    trace: joinTraces([plan.trace, ...stages.map(({ trace }) => trace)]),
    faults: faultsIn(stages),
    routes: [view.routes, listeners.asks.routes, outward.routes, build],
    endpoints: [endpointViewOf(db, view.clusters.client, view.place), clusters.asks],
  };
});

const frameOf = query('frame', (db, identity: ProxyIdentity, amendments: Amendments) => {
  const selection = selectionOf(db, identity, amendments);
  try {
    return { selection, frame: runStages(db, viewOf(db, selection.proxy), selection.plan, selection.build) };
  } catch (error) {
    return { selection, crash: crashOf(error) };
  }
});

/** A bug that one object sets off is a fault like any other, so that the object is found and the rest goes on. */
const crashed = (selection: Selection, crash: Fault): Draft => ({
  selection,
  config: NO_CONFIG,
  trace: NO_TRACE,
  faults: [crash],
});

/** Not a query: most changes are to routes or endpoints, and then run no query for each proxy. */
export function draftOf(db: Database, identity: ProxyIdentity, amendments: Amendments): Draft {
  const { selection, frame, crash } = frameOf(db, identity, amendments);
  if (!frame) return crashed(selection, crash);
  try {
    const routes = routeStage(db, ...frame.routes);
    const endpoints = endpointStage(db, ...frame.endpoints);
    const { listeners, clusters, extensionConfigs } = frame.own;
    return {
      selection,
      config: { listeners, routes: routes.parts, clusters, endpoints: endpoints.parts, extensionConfigs },
      trace: routes.trace === NO_TRACE ? frame.trace : joinTraces([frame.trace, routes.trace]),
      faults: faultsIn([frame, routes, endpoints]),
    };
  } catch (error) {
    return crashed(selection, crashOf(error));
  }
}

export function hasApplied({ selection, trace }: Draft, filter: ObjectId): boolean {
  return selection.patches.some((patch) => patch.object === filter && findingOf(trace, patch)?.outcome === 'applied');
}
