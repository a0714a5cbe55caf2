import { hasAddress } from '../../adapt/capture.ts';
import { isLoopback } from '../../base/address.ts';
import { present, unique } from '../../base/collections.ts';
import type { Envoy, FilterChain } from '../../envoy/types.ts';
import { isIp } from '../../mesh/ip.ts';
import { listValues } from '../../patch/miss.ts';
import type { Flow } from './hop.ts';

type Match = Envoy<'envoy.config.listener.v3.FilterChainMatch'>;
type Range = Envoy<'envoy.config.core.v3.CidrRange'>;

/** What the listener's filters have found out about a connection. */
export interface Inspected extends Flow {
  readonly transport: 'tls' | 'raw_buffer';
  readonly sni?: string;
  readonly alpn: readonly string[];
}

/** One level of Envoy's search. */
interface Criterion {
  readonly name: string;
  readonly found: string | undefined;
  wanted(match: Match): readonly string[];
  /** How closely one wanted value fits: above 0, or 0 if it does not. */
  closeness(value: string): number;
}

const exactly = (name: string, found: string | undefined, wanted: Criterion['wanted']): Criterion => ({
  name,
  found,
  wanted,
  closeness: (value) => Number(value === found),
});

function within(
  name: string,
  ip: string | undefined,
  ranges: (match: Match) => readonly Range[] | undefined,
): Criterion {
  return {
    name,
    found: ip,
    wanted: (match) => (ranges(match) ?? []).map(({ addressPrefix, prefixLen = 0 }) => `${addressPrefix}/${prefixLen}`),
    closeness: (range) =>
      (ip && isIp(ip) ? hasAddress([range], ip) : range === '0.0.0.0/0') ? 1 + Number(range.split('/')[1]) : 0,
  };
}

function criteria({ destination, source, transport, sni, alpn }: Inspected): Criterion[] {
  const isLocal = source !== undefined && (source === destination.host || isLoopback(source));
  const fitsName = (name: string): boolean =>
    name.startsWith('*.') ? !!sni?.slice(1).endsWith(name.slice(1)) : name === sni;
  return [
    exactly('port', `${destination.port}`, ({ destinationPort }) => (destinationPort ? [`${destinationPort}`] : [])),
    within('address', destination.host, (match) => match.prefixRanges),
    {
      name: 'SNI',
      found: sni,
      wanted: ({ serverNames = [] }) => serverNames.map((name) => name.toLowerCase()),
      closeness: (name) => (fitsName(name) ? name.length + Number(name === sni) : 0),
    },
    exactly('transport', transport, (match) => present([match.transportProtocol])),
    {
      name: 'application protocol',
      found: alpn.join(', ') || undefined,
      wanted: ({ applicationProtocols = [] }) => applicationProtocols,
      closeness: (protocol) => (alpn.includes(protocol) ? alpn.length - alpn.indexOf(protocol) : 0),
    },
    within('direct source', source, (match) => match.directSourcePrefixRanges),
    exactly('source type', isLocal ? 'SAME_IP_OR_LOOPBACK' : 'EXTERNAL', (match) => present([match.sourceType])),
    within('source', source, (match) => match.sourcePrefixRanges),
    exactly('source port', undefined, ({ sourcePorts = [] }) => sourcePorts.map(String)),
  ];
}

export type ChainChoice =
  { readonly chain: FilterChain } | { readonly miss: string; readonly candidates: readonly FilterChain[] };

/** At each level only the chains that fit most closely go on, and Envoy never turns back to the others. */
export function chooseChain(chains: readonly FilterChain[], connection: Inspected): ChainChoice {
  let candidates = chains;
  for (const { name, found, wanted, closeness } of criteria(connection)) {
    const demands = candidates.map(({ filterChainMatch = {} }) => wanted(filterChainMatch));
    const scores = demands.map((values) =>
      values.reduce((best, value) => Math.max(best, closeness(value) || -1), values.length ? -1 : 0),
    );
    const best = scores.reduce((most, score) => Math.max(most, score), -1);
    if (best < 0) {
      const miss = `the ${name} is ${found ?? 'absent'}, and the chains that are left want ${listValues(unique(demands.flat()))}`;
      return { miss: chains.length ? miss : 'there is none', candidates };
    }
    candidates = candidates.filter((_, at) => scores[at] === best);
  }
  return { chain: candidates[0] as FilterChain };
}
