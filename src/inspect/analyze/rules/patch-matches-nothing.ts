import { describeMiss } from '../../../patch/miss.ts';
import { nearest } from '../../../resources/nearest.ts';
import { atMiss, type TotalMiss, totalMisses } from '../misses.ts';
import type { Rule } from '../rule.ts';
import { proxiesOf, titleOf } from '../words.ts';

const HINTS: Partial<Record<TotalMiss['condition'], string>> = {
  applyTo: 'a gateway has listeners and routes only for the servers of the Gateways that select it',
  'listener.name': "a listener is named ADDRESS_PORT, and a sidecar's inbound ports are all chains of virtualInbound",
  'listener.portNumber':
    'a port gets a listener or an inbound chain only if a Service, a Sidecar or a Gateway server declares it',
  'listener.filterChain.name': 'gateway chains and most outbound chains have no name, so match by port or sni',
  'listener.filterChain.sni':
    "sni must be literally one of a TLS server's hosts, wildcard included, and plain HTTP chains have none",
  'listener.filterChain.destinationPort':
    "only a sidecar's inbound chains have a destination port; elsewhere use listener.portNumber",
  'listener.filterChain.applicationProtocols': 'every item must be there, and spaces after commas are not trimmed',
  'routeConfiguration.portName': 'only HTTPS servers can be matched by port name; otherwise use portNumber',
  'routeConfiguration.gateway':
    'it is NAMESPACE/NAME, and only HTTPS servers can be matched by it; otherwise use portNumber',

  'routeConfiguration.vhost.route.name':
    'a route has the name of its rule in the VirtualService, with .MATCH_NAME if the match has one, so give the rule that name',
  'cluster.service': 'it is the full host, such as NAME.NAMESPACE.svc.cluster.local, of a service that the proxy sees',
  'cluster.subset': 'a subset has a cluster only if a DestinationRule defines it',
  'cluster.name': 'an outbound cluster is named outbound|PORT|SUBSET|HOST, and bootstrap clusters cannot be patched',
};

function suggestion({ wanted, found }: TotalMiss): string | number | undefined {
  const texts = found.map(String);
  const text = String(wanted);
  const longer = texts.find(
    (each) => each.startsWith(`${text}.`) || each.endsWith(`/${text}`) || each.endsWith(`|${text}`),
  );
  return typeof wanted === 'number' ? (found.length === 1 ? found[0] : undefined) : (longer ?? nearest(text, texts));
}

function advise(miss: TotalMiss): string {
  const { patch, condition } = miss;
  if (
    patch.applyTo === 'LISTENER' &&
    patch.match.context === 'SIDECAR_INBOUND' &&
    condition === 'listener.portNumber'
  ) {
    return "a sidecar's inbound ports are filter chains of one listener: use applyTo FILTER_CHAIN for one port, or portNumber 15006 for the whole listener";
  }
  const meant = suggestion(miss);
  const edit =
    meant === undefined ? `change or remove match.${condition}` : `set match.${condition} to ${JSON.stringify(meant)}`;
  return [
    condition === 'applyTo' ? 'add what it is to patch, or change applyTo' : edit,
    ...(HINTS[condition] ? [HINTS[condition]] : []),
  ].join(': ');
}

export const patchMatchesNothing: Rule = {
  code: 'patch-matches-nothing',
  severity: 'warning',
  explanation: `A patch matches nothing on any proxy that its object selects, for a cause that has no rule of its own. The
    finding gives the first condition that failed and the values that were there. Every comparison is exact.`,
  *check(survey) {
    for (const miss of totalMisses(survey)) {
      // Reading has said that there are no waypoints.
      if (miss.patch.match.waypoint) continue;
      yield {
        ...atMiss(miss.patch, miss.condition),
        message: `${titleOf(miss.patch)} matches nothing on ${proxiesOf(miss.views)}: ${describeMiss(miss)}`,
        help: advise(miss),
      };
    }
  },
};
