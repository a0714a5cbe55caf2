import { unique } from '../../../base/collections.ts';
import type { VirtualHost } from '../../../envoy/types.ts';
import { hostWithin } from '../../../mesh/host.ts';
import { listValues } from '../../../patch/miss.ts';
import { nearest } from '../../../resources/nearest.ts';
import { managersOf } from '../managers.ts';
import { atMiss, type TotalMiss, totalMisses } from '../misses.ts';
import type { Rule } from '../rule.ts';
import { listOf, proxiesOf, titleOf } from '../words.ts';

function hostsOf({ views, found, condition }: TotalMiss): VirtualHost[] {
  const values = new Set(found);
  const routes = unique(views.flatMap((view) => managersOf(view).map((manager) => manager.routes)));
  return routes
    .flatMap((each) => each?.virtualHosts ?? [])
    .filter(({ name = '', domains = [] }) =>
      condition.endsWith('.name') ? values.has(name) : domains.some((domain) => values.has(domain)),
    );
}

function advise(miss: TotalMiss): [string, string] {
  const wanted = String(miss.wanted);
  const byName = miss.condition.endsWith('.name');
  const domain = wanted.replace(/:(\d+|\*)$/, '').toLowerCase();
  const hosts = hostsOf(miss);
  const valuesOf = (some: readonly VirtualHost[]): string =>
    listOf(some.map(({ name, domains }) => `"${byName ? name : domains?.[0]}"`));
  const serving = hosts.filter(({ domains }) => domains?.includes(domain));
  if (serving.length && !byName)
    return ['domains here have no port and are in lower case', `set domainName to "${domain}"`];
  const own = serving.filter(({ name }) => name?.startsWith(`${domain}:`));
  if (own.length)
    return [
      "a virtual host's name is HOST:PORT, with the Service's or the Gateway server's port",
      `set vhost.name to ${valuesOf(own)}, or use domainName: "${domain}"`,
    ];
  if (serving.length && domain !== '*') {
    const why =
      miss.views[0]?.proxy.role === 'gateway'
        ? `hosts with the same routes are folded into one virtual host, and ${domain} is folded into ${valuesOf(serving)}`
        : `${domain} is only one of the domains of ${valuesOf(serving)}`;
    return [
      why,
      `replace vhost.name by domainName: "${domain}", which patches all domains of that virtual host (${listOf(serving.flatMap(({ domains = [] }) => domains))})`,
    ];
  }
  if (wanted.includes('*')) {
    const [start = '', end = ''] = [domain.split('*')[0], domain.split('*').at(-1)];
    const covered = hosts.filter(({ domains }) =>
      domains?.some((each) => each.startsWith(start) && each.endsWith(end)),
    );
    return [
      'it is compared exactly, and * is no wildcard or glob here',
      `leave it out to match every virtual host, or write one patch for each of ${valuesOf(covered.length ? covered : hosts)}`,
    ];
  }
  const meant = nearest(wanted, miss.found.map(String));
  const wider = hosts.filter(({ domains }) => domains?.some((each) => hostWithin(domain, each)));
  if (wider.length && !meant)
    return [
      `that host is served by the wildcard virtual host ${listOf(wider.map(({ name }) => `"${name}"`))}`,
      `match ${valuesOf(wider)}, which has other hosts too, or give ${domain} a VirtualService of its own`,
    ];
  return [
    'it is compared exactly',
    meant ? `did you mean "${meant}"?` : 'name one of those, or add the VirtualService or Service for that host',
  ];
}

export const wrongVirtualHost: Rule = {
  code: 'wrong-virtual-host',
  severity: 'warning',
  explanation: `A patch names a virtual host that does not exist. Its name is HOST:PORT and is compared exactly, so a glob
    matches nothing. On a gateway, hosts with the same routes are folded into one virtual host under the name of one of
    them. Prefer vhost.domainName, which finds a host wherever it is.`,
  *check(survey) {
    for (const miss of totalMisses(survey)) {
      const { patch, condition, wanted, found, views } = miss;
      if (!/vhost\.(name|domainName)$/.test(condition)) continue;
      const [why, help] = advise(miss);
      yield {
        ...atMiss(patch, condition),
        message: `${titleOf(patch)} matches nothing on ${proxiesOf(views)}: no virtual host has the ${condition.split('.').at(-1)} "${wanted}", as ${why}; found ${listValues(found)}`,
        help,
      };
    }
  },
};
