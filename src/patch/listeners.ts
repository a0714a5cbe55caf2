import { cached } from '../base/cached.ts';
import { present } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { unpack } from '../envoy/any.ts';
import type { FilterChain, Listener } from '../envoy/types.ts';
import type { ApplyTo } from '../resources/patch-types.ts';
import type { Patch } from '../view/patch.ts';
import { MANAGER_TYPE, patchListenerFilters, patchNetworkFilters } from './filters.ts';
import type { PatchList } from './kinds.ts';
import { isMerge, patchesWhere, withList } from './lists.ts';
import { mergeTypedConfig, mergeValue, noteMerge } from './merge-patch.ts';
import { patchRouteConfiguration } from './routes.ts';
import { type Patched, sharedStep, Tracer } from './trace.ts';

/** These two stand for many ports, so below the listener a port is looked for in their chains. */
const isVirtual = ({ name }: Listener): boolean => name === 'virtualInbound' || name === 'virtualOutbound';

const applyingTo = (patches: readonly Patch[], kind: ApplyTo): Patch[] =>
  patches.filter(({ applyTo }) => applyTo === kind);

/** A generated listener after its patches, or nothing if one removed it. */
export const patchListener = cached(
  'patchListener',
  (db, generated: Listener, { patches }: PatchList): Patched<Listener | undefined> => {
    const tracer = new Tracer(db.keepsEffects, generated.name);
    const value = applyToListener(generated, patches, tracer);
    return { value, trace: tracer.finish() };
  },
);

/** A sidecar's inbound routes are inline in its listeners. They are patched before the listener is. */
export const patchInlineRoutes = cached(
  'patchInlineRoutes',
  (db, listener: Listener, routes: PatchList): Patched<Listener> => {
    const tracer = new Tracer(false, listener.name);
    const chains = (listener.filterChains ?? []).map((chain) => withPatchedRoutes(db, chain, routes, tracer));
    return { value: withList(listener, 'filterChains', chains), trace: tracer.finish() };
  },
);

function withPatchedRoutes(db: Database, chain: FilterChain, routes: PatchList, tracer: Tracer): FilterChain {
  const filters = (chain.filters ?? []).map((filter) => {
    const manager = unpack(filter.typedConfig, MANAGER_TYPE);
    if (!manager?.routeConfig) return filter;
    const { value: routeConfig, trace } = patchRouteConfiguration(db, manager.routeConfig, routes, {});
    tracer.include(trace);
    return routeConfig === manager.routeConfig ? filter : { ...filter, typedConfig: { ...manager, routeConfig } };
  });
  return withList(chain, 'filters', filters);
}

function applyToListener(generated: Listener, patches: readonly Patch[], tracer: Tracer): Listener | undefined {
  let listener = generated;
  for (const patch of applyingTo(patches, 'LISTENER')) {
    if (!matchesListener(listener, patch, tracer)) continue;
    if (patch.operation === 'REMOVE') return tracer.applied(patch, listener, undefined);
    listener = mergeValue(listener, patch, tracer);
  }

  const matched = patchesWhere(
    patches,
    (patch) => patch.applyTo !== 'LISTENER' && matchesListener(listener, patch, tracer),
  );
  const listenerFilters = patchListenerFilters(
    listener.listenerFilters ?? [],
    applyingTo(matched, 'LISTENER_FILTER'),
    tracer,
  );
  listener = withList(listener, 'listenerFilters', listenerFilters);

  const adds = applyingTo(matched, 'FILTER_CHAIN').filter(({ operation }) => operation === 'ADD');
  const onChains = patchesWhere(matched, (patch) => patch.applyTo !== 'LISTENER_FILTER' && !adds.includes(patch));
  const { filterChains = [], defaultFilterChain: fallback } = listener;
  if (!filterChains.length && !fallback) tracer.lacks(onChains, 'listener.filterChain');
  const step = isVirtual(listener) ? patchVirtualChain : patchOwnChain;
  const patchChain = (chain: FilterChain): FilterChain | undefined =>
    onChains.length ? step(chain, onChains, tracer) : chain;
  const chains = present(filterChains.map((chain) => (chain.filters ? patchChain(chain) : undefined)));
  const defaultFilterChain = fallback?.filters ? patchChain(fallback) : fallback;
  if (defaultFilterChain !== fallback) listener = { ...listener, defaultFilterChain };
  const added = adds.map((patch) => tracer.applied(patch, undefined, patch.value as FilterChain));
  return withList(listener, 'filterChains', [...chains, ...added]);
}

const patchVirtualChain = sharedStep((chain: FilterChain, ...rest) => applyToChain(chain, true, ...rest));
const patchOwnChain = sharedStep((chain: FilterChain, ...rest) => applyToChain(chain, false, ...rest));

function applyToChain(
  generated: FilterChain,
  virtual: boolean,
  patches: readonly Patch[],
  tracer: Tracer,
): FilterChain | undefined {
  let chain = generated;
  for (const patch of applyingTo(patches, 'FILTER_CHAIN')) {
    if (!matchesChain(chain, virtual, patch, tracer)) continue;
    if (!isMerge(patch)) return tracer.applied(patch, chain, undefined);
    chain = mergeChain(chain, patch, tracer);
  }
  const matched = patchesWhere(
    patches,
    (patch) => patch.applyTo !== 'FILTER_CHAIN' && matchesChain(chain, virtual, patch, tracer),
  );
  return matched.length ? withList(chain, 'filters', patchNetworkFilters(chain.filters ?? [], matched, tracer)) : chain;
}

/** A transport socket of the same name is merged in depth, and the rest of the value is then dropped. */
function mergeChain(chain: FilterChain, patch: Patch, tracer: Tracer): FilterChain {
  const { transportSocket: given } = patch.value as FilterChain;
  if (!given || !chain.transportSocket || given.name !== chain.transportSocket.name)
    return mergeValue(chain, patch, tracer);
  const transportSocket = mergeTypedConfig(chain.transportSocket, given.typedConfig, patch, tracer);
  return transportSocket ? noteMerge(chain, { ...chain, transportSocket }, patch, tracer) : chain;
}

function matchesListener(listener: Listener, patch: Patch, tracer: Tracer): boolean {
  const { name, portNumber } = patch.match.listener ?? {};
  return (
    tracer.holds(patch, 'listener.name', name, [listener.name]) &&
    ((patch.applyTo !== 'LISTENER' && isVirtual(listener)) ||
      tracer.holds(patch, 'listener.portNumber', portNumber, [listener.address?.socketAddress?.portValue]))
  );
}

function matchesChain(chain: FilterChain, virtual: boolean, patch: Patch, tracer: Tracer): boolean {
  const { portNumber, filterChain: wanted = {} } = patch.match.listener ?? {};
  const { destinationPort, serverNames, transportProtocol, applicationProtocols } = chain.filterChainMatch ?? {};
  return (
    (!virtual || tracer.holds(patch, 'listener.portNumber', portNumber, [destinationPort])) &&
    tracer.holds(patch, 'listener.filterChain.name', wanted.name, [chain.name]) &&
    tracer.holds(patch, 'listener.filterChain.sni', wanted.sni, serverNames) &&
    tracer.holds(patch, 'listener.filterChain.transportProtocol', wanted.transportProtocol, [transportProtocol]) &&
    (wanted.applicationProtocols?.split(',') ?? []).every((protocol) =>
      tracer.holds(patch, 'listener.filterChain.applicationProtocols', protocol, applicationProtocols),
    ) &&
    tracer.holds(patch, 'listener.filterChain.destinationPort', wanted.destinationPort, [destinationPort])
  );
}
