import { implementationOf } from '../../adapt/stand-ins.ts';
import { formatHostPort } from '../../base/address.ts';
import { field } from '../../base/origin.ts';
import type { Envoy, FilterChain, Listener } from '../../envoy/types.ts';
import { canonicalHost } from '../../mesh/ip.ts';
import { chainName } from '../diff/item-names.ts';
import { chooseChain, type Inspected } from './chain-match.ts';
import { close, type Hop, step } from './hop.ts';
import { runNetworkFilters } from './network-filters.ts';
import { acceptTls } from './tls.ts';
import { after, cite, namedIn, type Step, type Way } from './way.ts';

const LISTENER_FILTER = /^envoy\.(?:extensions\.)?filters\.listener\.(\w+)/;

function hostsOn({ address, additionalAddresses = [], statPrefix = '' }: Listener, port: number): string[] {
  // In the dump of a proxy that `up` runs, a listener is on a Unix socket, and its statistics are named by its address.
  if (address?.pipe) return statPrefix.endsWith(`_${port}`) ? [statPrefix.slice(0, statPrefix.lastIndexOf('_'))] : [];
  return [address, ...additionalAddresses.map((each) => each.address)].flatMap((each) => {
    const { address: host = '', portValue, protocol } = each?.socketAddress ?? {};
    return portValue === port && protocol !== 'UDP' ? [canonicalHost(host)] : [];
  });
}

/** The listener for exactly this address, or else the one for its port on every address. */
export function listenerFor(listeners: readonly Listener[], { host, port }: Hop['destination']): Listener | undefined {
  const on = (wanted: string): Listener | undefined => listeners.find((each) => hostsOn(each, port).includes(wanted));
  return on(host) ?? on(host.includes(':') ? '::' : '0.0.0.0') ?? on('::');
}

export function holds(
  predicate: Envoy<'envoy.config.listener.v3.ListenerFilterChainMatchPredicate'>,
  port: number,
): boolean {
  const { orMatch, andMatch, notMatch, destinationPortRange: range } = predicate;
  if (orMatch) return !!orMatch.rules?.some((rule) => holds(rule, port));
  if (andMatch) return !!andMatch.rules?.every((rule) => holds(rule, port));
  if (notMatch) return !holds(notMatch, port);
  return range ? port >= (range.start ?? 0) && port < (range.end ?? 0) : !!predicate.anyMatch;
}

function inspect(hop: Hop, listener: Listener): { readonly connection: Inspected; readonly steps: Step[] } {
  let connection: Inspected = { ...hop, transport: 'raw_buffer', alpn: [] };
  const steps: Step[] = [];
  const [outer] = hop.tls;
  for (const filter of listener.listenerFilters ?? []) {
    if (filter.filterDisabled && holds(filter.filterDisabled, hop.destination.port)) continue;
    const kind = LISTENER_FILTER.exec(implementationOf(filter))?.[1];
    if (kind === 'tls_inspector') {
      if (outer) connection = { ...connection, transport: 'tls', sni: outer.sni?.toLowerCase(), alpn: outer.alpn };
    } else if (kind === 'http_inspector') {
      if (!outer && hop.request) connection = { ...connection, alpn: ['http/1.1'] };
    } else if (!kind?.startsWith('original_') && !listener.address?.pipe) {
      const effect =
        kind === 'proxy_protocol'
          ? 'expects a PROXY header, which the sender is taken to send'
          : 'may close the connection';
      steps.push(step(hop, 'filter', `${filter.name} ${effect}`, cite(filter), 'uncertain'));
    }
  }
  return { connection, steps };
}

function enterChain(hop: Hop, listener: Listener, chain: FilterChain, why: string): Way {
  const cited = cite(field(chain, 'filterChainMatch'), chain);
  const entered = step(hop, 'chain', why, cited.length ? cited : namedIn(chain.metadata));
  return after(
    [entered],
    acceptTls(hop, chain, (inside) => runNetworkFilters(inside, chain, listener)),
  );
}

/** A connection's way through one listener. */
export function enterListener(hop: Hop, listener: Listener): Way {
  const { connection, steps } = inspect(hop, listener);
  const origins = cite(field(listener, 'name', 'address'));
  steps.unshift(
    step(hop, 'listener', `${listener.name} takes the connection to ${formatHostPort(hop.destination)}`, origins),
  );
  if (listener.filterChainMatcher) {
    const message =
      'a filter_chain_matcher picks the chain, and is not evaluated: the chains are tried by their own matches';
    steps.push(step(hop, 'chain', message, cite(field(listener, 'filterChainMatcher')), 'uncertain'));
  }
  const choice = chooseChain(listener.filterChains ?? [], connection);
  const inside = { ...hop, sni: connection.sni };
  if ('chain' in choice) return after(steps, enterChain(inside, listener, choice.chain, chainName(choice.chain)));
  const { defaultFilterChain: fallback } = listener;
  if (fallback) return after(steps, enterChain(inside, listener, fallback, `the default chain, since ${choice.miss}`));

  const wantsTls = !hop.tls.length && choice.candidates.every(({ transportSocket }) => transportSocket);
  const reason = `no filter chain matches: ${choice.miss}${wantsTls ? '; the port takes only TLS, and this is plain text' : ''}`;
  const causes = choice.candidates.map((chain) => field(chain, 'filterChainMatch'));
  // The chains of a port are as they are because of its mutual TLS mode, more than because of the Service that has it.
  const isPolicy = ({ object }: { object: string }): number => Number(object.startsWith('PeerAuthentication/'));
  return after(
    steps,
    close(
      hop,
      'chain',
      reason,
      cite(...causes).toSorted((a, b) => isPolicy(b) - isPolicy(a)),
    ),
  );
}
