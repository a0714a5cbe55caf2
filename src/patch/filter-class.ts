import type { FilterClass } from '../view/patch.ts';

interface Named {
  readonly name?: string;
}

const EXCHANGE = ['istio.metadata_exchange'];
const AUTHENTICATION = [...EXCHANGE, 'envoy.filters.http.jwt_authn'];
const AUTHORIZATION = [
  ...AUTHENTICATION,
  'envoy.filters.http.rbac',
  'envoy.filters.http.ext_authz',
  'envoy.filters.network.rbac',
  'envoy.filters.network.ext_authz',
];
const TERMINAL = [
  'envoy.filters.http.router',
  'envoy.filters.network.http_connection_manager',
  'envoy.filters.network.tcp_proxy',
  'envoy.filters.network.redis_proxy',
];

/**
 * Where a filter of a class goes: after Istio's authentication, after its authorization, or before its stats, and after
 * the filters that were `placed` in that class before.
 */
export function placeOfClass(
  filters: readonly Named[],
  filterClass: FilterClass,
  placed: ReadonlyMap<Named, FilterClass>,
): number {
  const terminal = filters.findIndex(({ name = '' }) => TERMINAL.includes(name));
  const end = terminal < 0 ? Math.max(filters.length - 1, 0) : terminal;
  const before = filters.slice(0, end);
  if (filterClass === 'STATS') {
    const stats = before.findIndex(({ name }) => name === 'istio.stats');
    return stats < 0 ? end : stats;
  }
  const names = filterClass === 'AUTHN' ? AUTHENTICATION : AUTHORIZATION;
  const precedes = (filter: Named): boolean => {
    const own = placed.get(filter);
    return own ? own === 'AUTHN' || own === filterClass : names.includes(filter.name ?? '');
  };
  return before.findLastIndex(precedes) + 1;
}
