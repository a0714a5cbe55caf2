import type { ApplyTo } from '../resources/patch-types.ts';
import type { Context } from '../view/context.ts';
import type { Operation, Patch } from '../view/patch.ts';

const MERGES: readonly Operation[] = ['MERGE', 'MERGE_AND_REPLACE_LIST'];
const INSERTS: readonly Operation[] = ['INSERT_FIRST', 'INSERT_BEFORE', 'INSERT_AFTER'];
const ON_FILTERS: readonly Operation[] = ['ADD', 'REMOVE', 'MERGE', 'REPLACE', ...INSERTS];

/** The operations that do something. Validation accepts the others too. */
export const OPERATIONS: Readonly<Record<ApplyTo, readonly Operation[]>> = {
  LISTENER: ['ADD', 'REMOVE', ...MERGES],
  FILTER_CHAIN: ['ADD', 'REMOVE', ...MERGES],
  LISTENER_FILTER: ON_FILTERS,
  NETWORK_FILTER: ON_FILTERS,
  HTTP_FILTER: ON_FILTERS,
  ROUTE_CONFIGURATION: MERGES,
  VIRTUAL_HOST: ['ADD', 'REMOVE', ...MERGES, 'REPLACE'],
  HTTP_ROUTE: ['ADD', 'REMOVE', ...MERGES, ...INSERTS],
  CLUSTER: ['ADD', 'REMOVE', ...MERGES],
  EXTENSION_CONFIG: ['ADD'],
  BOOTSTRAP: MERGES,
};

export const isRoutePatch = ({ applyTo }: Patch): boolean =>
  applyTo === 'ROUTE_CONFIGURATION' || applyTo === 'VIRTUAL_HOST' || applyTo === 'HTTP_ROUTE';

export const isListenerPatch = ({ applyTo }: Patch): boolean =>
  applyTo === 'LISTENER' || applyTo === 'FILTER_CHAIN' || applyTo.endsWith('_FILTER');

/** The patches that can apply on one side of a proxy, in their order. The list is interned, so it serves as a key. */
export interface PatchList {
  readonly context: Context;
  readonly patches: readonly Patch[];
}
