import { field, from } from '../base/origin.ts';
import { unpack } from '../envoy/any.ts';
import type { Any, Filter, HttpFilter, ListenerFilter } from '../envoy/types.ts';
import type { FilterClass, Patch } from '../view/patch.ts';
import { placeOfClass } from './filter-class.ts';
import { warnOfLeak } from './hazards.ts';
import { editList, patchesWhere, withList } from './lists.ts';
import { mergeTypedConfig, noteMerge } from './merge-patch.ts';
import type { Condition } from './miss.ts';
import { sharedStep, type Tracer } from './trace.ts';

export const MANAGER_NAME = 'envoy.filters.network.http_connection_manager';
export const MANAGER_TYPE = 'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager';

const SHARED_NETWORK_FILTERS = ['istio.metadata_exchange', 'istio.stats'];

interface AnyFilter {
  readonly name?: string;
  readonly typedConfig?: Any;
}

/** One of the three lists of filters, and the field of a match that names an element of it. */
interface Level {
  readonly condition: Condition;
  readonly anchorOf: (patch: Patch) => string | undefined;
}

const LISTENER: Level = {
  condition: 'listener.listenerFilter',
  anchorOf: ({ match }) => match.listener?.listenerFilter,
};
const NETWORK: Level = {
  condition: 'listener.filterChain.filter.name',
  anchorOf: ({ match }) => match.listener?.filterChain?.filter?.name,
};
const HTTP: Level = {
  condition: 'listener.filterChain.filter.subFilter.name',
  anchorOf: ({ match }) => match.listener?.filterChain?.filter?.subFilter?.name,
};

export function patchListenerFilters(
  generated: readonly ListenerFilter[],
  patches: readonly Patch[],
  tracer: Tracer,
): readonly ListenerFilter[] {
  let filters = generated;
  for (const patch of patches) {
    if (patch.operation !== 'MERGE') {
      filters = edit(filters, patch, LISTENER, tracer);
      continue;
    }
    if (!filters.length) tracer.holds(patch, LISTENER.condition, LISTENER.anchorOf(patch));
    // istiod wants a name here, but never compares it: only the type of the value chooses a filter. Nor does it rename.
    filters = filters.map((filter) => {
      const merged = mergeFilter(filter, patch, { typedConfig: (patch.value as AnyFilter).typedConfig }, tracer);
      if (merged !== filter && generated.includes(filter)) {
        warnOfLeak(tracer, patch, `the listener filter ${filter.name}`, 'it can reach other listeners and proxies');
      }
      return merged;
    });
  }
  return filters;
}

/** The NETWORK_FILTER and HTTP_FILTER patches that matched a chain, on its filters. */
export const patchNetworkFilters = sharedStep((generated: readonly Filter[], patches, tracer): readonly Filter[] => {
  const own = patches.filter(({ applyTo }) => applyTo === 'NETWORK_FILTER');
  const filters = patchFilters(generated, own, NETWORK, tracer);
  const names = filters.map(({ name }) => name);
  const matched = patchesWhere(patches, (patch) => {
    if (patch.applyTo !== 'HTTP_FILTER') return false;
    const name = NETWORK.anchorOf(patch) ?? MANAGER_NAME;
    if (!tracer.holds(patch, NETWORK.condition, name, names)) return false;
    if (name !== MANAGER_NAME) tracer.noEffect(patch, `HTTP_FILTER patches only ${MANAGER_NAME}, not ${name}`);
    return name === MANAGER_NAME;
  });
  if (!matched.length) return filters;
  return filters.map((filter) => (filter.name === MANAGER_NAME ? patchManager(filter, matched, tracer) : filter));
});

const patchHttpFilters = sharedStep((filters: readonly HttpFilter[], patches, tracer) =>
  patchFilters(filters, patches, HTTP, tracer),
);

function patchManager(filter: Filter, patches: readonly Patch[], tracer: Tracer): Filter {
  const manager = unpack(filter.typedConfig, MANAGER_TYPE);
  if (!manager) {
    for (const patch of patches) tracer.noEffect(patch, `${MANAGER_NAME} has no typed_config of its own type here`);
    return filter;
  }
  const typedConfig = withList(manager, 'httpFilters', patchHttpFilters(manager.httpFilters ?? [], patches, tracer));
  return typedConfig === manager ? filter : { ...filter, typedConfig };
}

/** Every change to the list comes first, and then the merges, which therefore see the filters of later patches too. */
function patchFilters<Item extends AnyFilter>(
  generated: readonly Item[],
  patches: readonly Patch[],
  level: Level,
  tracer: Tracer,
): readonly Item[] {
  let filters = generated;
  const placed = new Map<AnyFilter, FilterClass>();
  for (const patch of patches) {
    if (patch.operation === 'ADD' && patch.filterClass) {
      const at = placeOfClass(filters, patch.filterClass, placed);
      placed.set(patch.value, patch.filterClass);
      filters = tracer.applied(patch, filters, filters.toSpliced(at, 0, patch.value as AnyFilter as Item));
    } else filters = edit(filters, patch, level, tracer);
  }
  for (const patch of patches.filter(({ operation }) => operation === 'MERGE')) {
    filters = filters.map((filter) => {
      if (!tracer.holds(patch, level.condition, level.anchorOf(patch), [filter.name])) return filter;
      const merged = mergeFilter(filter, patch, patch.value, tracer);
      if (
        merged !== filter &&
        level === NETWORK &&
        SHARED_NETWORK_FILTERS.includes(filter.name ?? '') &&
        generated.includes(filter)
      ) {
        warnOfLeak(
          tracer,
          patch,
          `the network filter ${filter.name}`,
          'it reaches other chains, and its lists keep growing',
        );
      }
      return merged;
    });
  }
  return filters;
}

function edit<Item extends AnyFilter>(
  filters: readonly Item[],
  patch: Patch,
  level: Level,
  tracer: Tracer,
): readonly Item[] {
  const name = level.anchorOf(patch);
  if (name === undefined) return editList(filters, patch, undefined, tracer);
  const names = filters.map((filter) => filter.name);
  if (!names.includes(name)) tracer.missed(patch, level.condition, name, patch.operation === 'MERGE' ? [] : names);
  return editList(filters, patch, (filter) => filter.name === name, tracer);
}

/** Of a filter's value, a merge uses only `typed_config`, and `name`, which renames the target. */
function mergeFilter<Item extends AnyFilter>(filter: Item, patch: Patch, value: AnyFilter, tracer: Tracer): Item {
  const { name, typedConfig } = value;
  if (!filter.typedConfig) {
    tracer.noEffect(patch, `"${filter.name}" has no typed_config, so MERGE skips it`);
    return filter;
  }
  if (!typedConfig && (name ?? filter.name) === filter.name) {
    tracer.noEffect(patch, 'a MERGE into a filter uses only typed_config and a new name, and the value has neither');
    return filter;
  }
  const merged = mergeTypedConfig(filter, typedConfig, patch, tracer);
  if (!merged) return filter;
  return noteMerge(filter, name ? { ...merged, ...from(field(value, 'name'), { name }) } : merged, patch, tracer);
}
