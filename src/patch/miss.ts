import { someOf } from '../base/words.ts';
/** What a patch is tested on, from the outside in, as fields of its `match`. */
export const CONDITIONS = [
  'proxy.proxyVersion',
  'proxy.metadata',
  'context',
  'applyTo',
  'listener.name',
  'listener.portNumber',
  'listener.listenerFilter',
  'listener.filterChain',
  'listener.filterChain.name',
  'listener.filterChain.sni',
  'listener.filterChain.transportProtocol',
  'listener.filterChain.applicationProtocols',
  'listener.filterChain.destinationPort',
  'listener.filterChain.filter.name',
  'listener.filterChain.filter.subFilter.name',
  'routeConfiguration.name',
  'routeConfiguration.portName',
  'routeConfiguration.gateway',
  'routeConfiguration.portNumber',
  'routeConfiguration.vhost',
  'routeConfiguration.vhost.name',
  'routeConfiguration.vhost.domainName',
  'routeConfiguration.vhost.route',
  'routeConfiguration.vhost.route.name',
  'routeConfiguration.vhost.route.action',
  'cluster.name',
  'cluster.service',
  'cluster.subset',
  'cluster.portNumber',
] as const;

export type Condition = (typeof CONDITIONS)[number];
export type MatchValue = string | number;

/** The first condition that failed, on the candidates that came closest. */
export interface Miss {
  readonly condition: Condition;
  /** Absent where there was nothing to compare with: the parent matched, and has no such children. */
  readonly wanted?: MatchValue;
  /** The values that those candidates had, in the order met. */
  readonly found: readonly MatchValue[];
}

const SHOWN = 8;

const EMPTY: Partial<Record<Condition, string>> = {
  'listener.filterChain': 'the matched listeners have no filter chains',
  'routeConfiguration.vhost': 'the matched route configurations have no virtual hosts',
  'routeConfiguration.vhost.route': 'the matched virtual hosts have no routes',
};

export function listValues(values: readonly MatchValue[]): string {
  const shown = values.slice(0, SHOWN).map((value) => JSON.stringify(value));
  return someOf(shown, SHOWN, values.length);
}

export function describeMiss({ condition, wanted, found }: Miss): string {
  if (condition === 'applyTo') return `this proxy has no ${wanted} to patch in that context`;
  if (wanted === undefined) return EMPTY[condition] as string;
  const there = found.length ? `found ${listValues(found)}` : 'no candidate has one';
  return `nothing matches ${condition} ${JSON.stringify(wanted)}; ${there}`;
}
