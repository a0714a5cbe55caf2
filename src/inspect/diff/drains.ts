import { groupBy } from '../../base/collections.ts';
import { equal } from '../../base/equal.ts';
import type { FilterChain, Listener } from '../../envoy/types.ts';
import type { FieldChange } from './compare.ts';
import { chainName } from './item-names.ts';

/** The connections that a listener's update closes: all, or those of these filter chains. */
export type Drain = 'all' | readonly string[];

/** Envoy updates a listener in place if nothing but these differs. */
const CHAIN_FIELDS: ReadonlySet<unknown> = new Set(['filterChains', 'defaultFilterChain', 'filterChainMatcher']);

const usesProxyProtocol = ({ filterChains }: Listener): boolean => !!filterChains?.[0]?.useProxyProto;

/** In place, a chain keeps its connections only if the new listener has an equal one. */
export function drainOf(before: Listener, after: Listener, changes: readonly FieldChange[]): Drain | undefined {
  const { filterChains: chains = [] } = after;
  const inPlace =
    chains.length > 0 &&
    usesProxyProtocol(before) === usesProxyProtocol(after) &&
    changes.every(({ path }) => CHAIN_FIELDS.has(path[0]));
  if (!inPlace) return 'all';
  const same = new Set(chains);
  const fresh = groupBy(chains, chainName);
  const goes = (chain: FilterChain): boolean =>
    !same.has(chain) && !fresh.get(chainName(chain))?.some((other) => equal(chain, other));
  const names = (before.filterChains ?? []).filter(goes).map(chainName);
  if (before.defaultFilterChain && !equal(before.defaultFilterChain, after.defaultFilterChain)) names.push('default');
  return names.length ? names : undefined;
}
