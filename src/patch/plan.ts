import { RE2JS } from 're2js';
import { byText } from '../base/cached.ts';
import type { Database } from '../base/database.ts';
import { intern, query } from '../base/query.ts';
import { pickLabels } from '../mesh/labels.ts';
import { targetOf } from '../mesh/objects.ts';
import type { Context } from '../view/context.ts';
import type { ProxyIdentity, ProxyRole } from '../view/identity.ts';
import type { Patch } from '../view/patch.ts';
import { warnOfSharedCache } from './hazards.ts';
import { isListenerPatch, isRoutePatch, OPERATIONS, type PatchList } from './kinds.ts';
import { type Trace, Tracer } from './trace.ts';

/** One side's patches, by what they patch. An edit to one list leaves the others, and all that they patched, alone. */
export interface SidePlan {
  readonly listeners: PatchList;
  readonly addedListeners: PatchList;
  readonly routes: PatchList;
  readonly clusters: PatchList;
  readonly addedClusters: PatchList;
}

export type ClusterPlan = Readonly<Record<Context, Pick<SidePlan, 'clusters' | 'addedClusters'>>>;

/** The patches that can have an effect on a proxy. Proxies with the same patches share one plan. */
export interface Plan {
  readonly sides: Readonly<Record<Context, SidePlan>>;
  /** The part of `sides` that clusters depend on, interned. */
  readonly clusters: ClusterPlan;
  readonly extensionConfigs: readonly Patch[];
  readonly bootstrap: readonly Patch[];
  /** Why the others cannot. */
  readonly trace: Trace;
}

const CONTEXTS: Readonly<Record<ProxyRole, readonly Context[]>> = {
  gateway: ['GATEWAY'],
  sidecar: ['SIDECAR_INBOUND', 'SIDECAR_OUTBOUND'],
};

const VERSION = 'ISTIO_VERSION';

const bySide = <Value>(make: (context: Context) => Value): Record<Context, Value> => ({
  GATEWAY: make('GATEWAY'),
  SIDECAR_INBOUND: make('SIDECAR_INBOUND'),
  SIDECAR_OUTBOUND: make('SIDECAR_OUTBOUND'),
});

export function planFor(db: Database, patches: readonly Patch[], { role, metadata }: ProxyIdentity): Plan {
  const keys = patches.flatMap(({ match: { proxy } }) =>
    proxy ? [VERSION, ...Object.keys(proxy.metadata ?? {})] : [],
  );
  return plan(db, patches, role, pickLabels(metadata, keys));
}

const plan = query(
  'plan',
  (db, patches: readonly Patch[], role: ProxyRole, metadata: ProxyIdentity['metadata']): Plan => {
    const tracer = new Tracer(false, '');
    warnOfSharedCache(tracer, patches);
    const live = patches.filter((patch) => {
      const { context } = patch.match;
      if (!matchesProxy(patch, metadata, tracer)) return false;
      if (patch.applyTo !== 'EXTENSION_CONFIG' && !tracer.holds(patch, 'context', context, CONTEXTS[role]))
        return false;
      const reason = whyInert(db, patch);
      if (reason) tracer.noEffect(patch, reason);
      return !reason;
    });
    const sides = bySide((context) => sidePlan(db, context, CONTEXTS[role].includes(context) ? live : []));
    return {
      sides,
      clusters: intern(
        db,
        bySide((context) => ({ clusters: sides[context].clusters, addedClusters: sides[context].addedClusters })),
      ),
      extensionConfigs: live.filter(({ applyTo }) => applyTo === 'EXTENSION_CONFIG'),
      bootstrap: live.filter(({ applyTo }) => applyTo === 'BOOTSTRAP'),
      trace: tracer.finish(),
    };
  },
);

function sidePlan(db: Database, context: Context, patches: readonly Patch[]): SidePlan {
  const list = (belongs: (patch: Patch) => boolean): PatchList =>
    intern(db, {
      context,
      patches: patches.filter((patch) => (patch.match.context ?? context) === context && belongs(patch)),
    });
  const adds = ({ applyTo, operation }: Patch, kind: string): boolean => applyTo === kind && operation === 'ADD';
  // Without a context, a listener or cluster is added once: on a sidecar, to the outbound side.
  const addsHere = (patch: Patch, kind: string): boolean =>
    adds(patch, kind) && (context !== 'SIDECAR_INBOUND' || patch.match.context !== undefined);
  return {
    listeners: list((patch) => isListenerPatch(patch) && !adds(patch, 'LISTENER')),
    addedListeners: list((patch) => addsHere(patch, 'LISTENER')),
    routes: list(isRoutePatch),
    clusters: list((patch) => patch.applyTo === 'CLUSTER' && patch.operation !== 'ADD'),
    addedClusters: list((patch) => addsHere(patch, 'CLUSTER')),
  };
}

const compiled = byText((pattern) => RE2JS.compile(pattern));

function matchesProxy(patch: Patch, metadata: ProxyIdentity['metadata'], tracer: Tracer): boolean {
  const { proxyVersion, metadata: wanted = {} } = patch.match.proxy ?? {};
  const version = metadata[VERSION];
  if (proxyVersion && !(version && compiled(proxyVersion).matcher(version).find())) {
    tracer.missed(patch, 'proxy.proxyVersion', proxyVersion, [version]);
    return false;
  }
  return Object.entries(wanted).every(([key, value]) =>
    tracer.holds(
      patch,
      'proxy.metadata',
      `${key}=${value}`,
      Object.hasOwn(metadata, key) ? [`${key}=${metadata[key]}`] : [],
    ),
  );
}

/** Why a patch does nothing, whatever it matches. */
function whyInert(db: Database, { applyTo, operation, match: { listener }, value, error }: Patch): string | undefined {
  if (error) return `the patch is dropped: ${error}`;
  if (applyTo === 'BOOTSTRAP' && !targetOf(db).bootstrapPatches) return 'istiod ignores BOOTSTRAP patches';
  if (!OPERATIONS[applyTo].includes(operation)) {
    return `${applyTo} ignores ${operation}; it takes ${OPERATIONS[applyTo].join(', ')}`;
  }
  if (operation === 'ADD' && applyTo === 'LISTENER' && !value.name)
    return 'an added listener without a name is discarded';
  if (operation === 'ADD' && applyTo === 'FILTER_CHAIN' && !value.filters) {
    return 'an added filter chain without filters is discarded';
  }
  const needs = (anchor: unknown, field: string): string | undefined =>
    anchor ? undefined : `${operation} does nothing without match.listener.${field}`;
  if (applyTo === 'LISTENER_FILTER' && ['REMOVE', 'REPLACE', 'MERGE'].includes(operation)) {
    return needs(listener?.listenerFilter, 'listenerFilter');
  }
  if (operation !== 'REMOVE' && operation !== 'REPLACE') return undefined;
  if (applyTo === 'NETWORK_FILTER') return needs(listener?.filterChain?.filter, 'filterChain.filter');
  if (applyTo === 'HTTP_FILTER') return needs(listener?.filterChain?.filter?.subFilter, 'filterChain.filter.subFilter');
  return undefined;
}
