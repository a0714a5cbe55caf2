import { formatHostPort } from '../../base/address.ts';
import { present } from '../../base/collections.ts';
import { type Fields, isObject } from '../../envoy/json.ts';
import { redactText } from '../../envoy/redact.ts';
import type { Envoy, FilterChain, Route } from '../../envoy/types.ts';

/** The lists whose order means nothing to Envoy. */
export const UNORDERED: ReadonlySet<string> = new Set([
  'virtualHosts',
  'domains',
  'filterChains',
  'serverNames',
  'prefixRanges',
  'endpoints',
  'lbEndpoints',
]);

const rangeText = ({ addressPrefix, prefixLen = 0 }: Envoy<'envoy.config.core.v3.CidrRange'>): string =>
  `${addressPrefix}/${prefixLen}`;

/** Istio gives several chains one name, and many none, so a chain is also known by what it matches. */
export function chainName({ name, filterChainMatch: match = {} }: FilterChain): string {
  const { destinationPort: port, prefixRanges = [], serverNames = [], applicationProtocols = [] } = match;
  const words = present([
    name,
    port !== undefined && !name?.endsWith(`_${port}`) && `port ${port}`,
    ...prefixRanges.map(rangeText),
    ...serverNames,
    match.transportProtocol,
    applicationProtocols[0],
  ]);
  return words.join(' ') || 'any';
}

/** A route's path condition, and the names in its other conditions. */
export function matchSummary({ match = {} }: Route): string {
  const { prefix, path, pathSeparatedPrefix, safeRegex, headers = [], queryParameters = [] } = match;
  const pattern = prefix === undefined ? (path ?? pathSeparatedPrefix ?? safeRegex?.regex) : `${prefix}*`;
  const conditions = [...headers.map(({ name }) => name), ...queryParameters.map(({ name }) => `?${name}`)];
  return present([pattern, ...conditions]).join(' ') || 'any';
}

export function addressText(address: Envoy<'envoy.config.core.v3.Address'> | undefined): string | undefined {
  const { address: host, portValue } = address?.socketAddress ?? {};
  if (!host) return address?.pipe?.path ?? address?.envoyInternalAddress?.serverListenerName;
  return formatHostPort({ host, port: portValue ?? 0 });
}

function localityName({ locality = {}, priority }: Envoy<'envoy.config.endpoint.v3.LocalityLbEndpoints'>): string {
  const place = present([locality.region, locality.zone, locality.subZone]).join('/') || 'no locality';
  return priority ? `${place} priority ${priority}` : place;
}

function ownName(list: string, item: Fields): unknown {
  if (list === 'filterChains') return chainName(item);
  if (list === 'routes' && item.match) return item.name ?? matchSummary(item);
  if (list === 'endpoints' && (item.lbEndpoints || item.locality)) return localityName(item);
  if (list === 'lbEndpoints') return addressText((item.endpoint as Fields | undefined)?.address as never);
  return item.name ?? (isObject(item.header) ? item.header.key : undefined);
}

/** What an item of the list `list` is known by, if by anything but its whole value. */
export function itemName(list: string, item: unknown): string | undefined {
  const name = isObject(item) ? ownName(list, item) : undefined;
  return typeof name === 'string' ? redactText(name) : undefined;
}

/** What stays of a chain or an unnamed route when its match is edited, and with that its name. */
export function kinOf(list: string, item: unknown): string | undefined {
  if (!isObject(item)) return undefined;
  const { name, filters, transportSocket } = item as FilterChain;
  if (list === 'filterChains') return JSON.stringify([name, filters?.at(-1)?.name, !transportSocket]);
  return list === 'routes' && !name ? JSON.stringify([item.route, item.redirect, item.directResponse]) : undefined;
}
