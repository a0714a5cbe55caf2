import type { FilterChain, HttpConnectionManager, Listener } from '../envoy/types.ts';
import { checkIp } from './address.ts';
import { checkChainMatches } from './chain-matches.ts';
import { checkHttpFilterOrder, checkNetworkFilterOrder } from './filter-order.ts';
import { all, each, NONE, type Problems, problem, quoted, repeats, under } from './problem.ts';

export function checkListener(listener: Listener): Problems {
  const { address, filterChains = [] } = listener;
  const socket = address?.socketAddress;
  const needsChain =
    socket?.protocol !== 'UDP' && filterChains.length === 0 && !listener.defaultFilterChain && !listener.fcdsConfig;
  return all(
    address || listener.internalListener ? NONE : problem('bad-address', 'a listener needs an address', 'address'),
    socket?.resolverName ? NONE : under(checkIp(socket?.address), 'address', 'socketAddress', 'address'),
    needsChain ? problem('no-filter-chain', 'a listener needs at least one filter chain', 'filterChains') : NONE,
    under(
      listener.filterChainMatcher ? checkChainNames(filterChains) : checkChainMatches(filterChains),
      'filterChains',
    ),
  );
}

/** A matcher picks chains by name. */
function checkChainNames(chains: readonly FilterChain[]): Problems {
  const names = new Set<string>();
  return each(chains, ({ name }) => {
    if (!name) return problem('field-rule', 'with a filter_chain_matcher, every filter chain needs a name', 'name');
    return repeats(names, name)
      ? problem('duplicate-name', `two filter chains are named ${quoted(name)}`, 'name')
      : NONE;
  });
}

export const checkFilterChain = ({ filters }: FilterChain): Problems =>
  under(checkNetworkFilterOrder(filters), 'filters');

export function checkConnectionManager(manager: HttpConnectionManager): Problems {
  return all(
    under(checkHttpFilterOrder(manager.httpFilters), 'httpFilters'),
    under(checkUpgradeTypes(manager.upgradeConfigs), 'upgradeConfigs'),
    under(
      each(manager.upgradeConfigs, ({ filters }) => under(checkHttpFilterOrder(filters), 'filters')),
      'upgradeConfigs',
    ),
  );
}

export function checkUpgradeTypes(upgrades: readonly { readonly upgradeType?: string }[] | undefined): Problems {
  if (!upgrades || upgrades.length < 2) return NONE;
  const types = new Set<string>();
  return each(upgrades, ({ upgradeType = '' }) =>
    repeats(types, upgradeType.toLowerCase())
      ? problem('duplicate-upgrade', `the upgrade type ${quoted(upgradeType)} is configured twice`, 'upgradeType')
      : NONE,
  );
}
