import { chunksOf, chunkwise, joined } from '../../base/chunks.ts';
import { compareText, keepList, nonEmpty, present } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { field, from } from '../../base/origin.ts';
import { intern, query } from '../../base/query.ts';
import type { Route, VirtualHost } from '../../envoy/types.ts';
import type { UnknownTraffic } from '../../view/outbound-policy.ts';
import { hostPort } from '../../view/route/domains.ts';
import type { HttpRules } from '../../view/route/http-rules.ts';
import { type OutboundPort, type SidecarHost, sidecarHosts, sidecarRules } from '../../view/route/sidecar-hosts.ts';
import type { RouteDefaults } from '../../view/routes.ts';
import { PASSTHROUGH_CLUSTER } from '../cluster-name.ts';
import { clusterName, hashPolicy, timeouts } from './forward.ts';
import { httpRoutes } from './http-routes.ts';
import { ANY_PATH } from './match.ts';
import { retryPolicy } from './retries.ts';

export const attemptCounting = (defaults: RouteDefaults): VirtualHost =>
  from(field(defaults, 'countsAttempts'), { includeRequestAttemptCount: defaults.countsAttempts || undefined });

function defaultRoute({ cluster, hash }: Exclude<SidecarHost['routes'], ObjectId>, { retries }: RouteDefaults): Route {
  return {
    name: 'default',
    match: ANY_PATH,
    route: {
      cluster: clusterName(cluster),
      ...timeouts(),
      ...from(retries, { retryPolicy: retryPolicy(retries, false) }),
      hashPolicy: nonEmpty(present([hashPolicy(hash)])),
    },
    decorator: { operation: `${hostPort(cluster.host, cluster.port)}/*` },
  };
}

// Most clients resolve a VirtualService's rules alike.
const sharedRoutes = query('http routes', (_db, rules: HttpRules, defaults: RouteDefaults) =>
  httpRoutes(rules, defaults),
);

const routesOf = query('sidecar routes', (db, outbound: OutboundPort, id: ObjectId, defaults: RouteDefaults) => {
  const rules = sidecarRules(db, outbound, id);
  return rules && sharedRoutes(db, rules, defaults);
});

const domainsWithin = ({ domains }: SidecarHost, namespace: string | undefined): string[] =>
  domains.filter(({ within }) => !within || within === namespace).map(({ text }) => text);

// Nothing of the client is in the key, so clients in other namespaces share a service's virtual host.
const virtualHost = query(
  'sidecar virtual host',
  (_db, host: SidecarHost, routes: readonly Route[] | undefined, defaults: RouteDefaults): VirtualHost =>
    from(host, {
      name: host.name,
      domains: domainsWithin(host, undefined),
      routes: typeof host.routes === 'string' ? routes : [defaultRoute(host.routes, defaults)],
      ...attemptCounting(defaults),
    }),
);

function virtualHostOn(db: Database, outbound: OutboundPort, host: SidecarHost, defaults: RouteDefaults): VirtualHost {
  const routes = typeof host.routes === 'string' ? routesOf(db, outbound, host.routes, defaults) : undefined;
  return virtualHost(db, host, routes, defaults);
}

// Interned, so that each namespace finds by identity that most chunks are as they were.
const sortedHosts = query('sorted sidecar hosts', (db, outbound: OutboundPort) => {
  const sorted = sidecarHosts(db, outbound).toSorted((a, b) => compareText(a.name, b.name));
  return joined(chunksOf(sorted).map((chunk) => intern(db, chunk)));
});

const commonVirtualHosts = query(
  'common virtual hosts',
  (db, hosts: readonly SidecarHost[], outbound: OutboundPort, defaults: RouteDefaults) =>
    hosts.map((host) => virtualHostOn(db, outbound, host, defaults)),
);

const withShortNames = query(
  'virtual host with short names',
  (_db, common: VirtualHost, host: SidecarHost, namespace: string): VirtualHost => ({
    ...common,
    domains: domainsWithin(host, namespace),
  }),
);

const virtualHostsIn = chunkwise(
  'sidecar virtual hosts',
  (db, hosts: readonly SidecarHost[], outbound: OutboundPort, namespace: string, defaults: RouteDefaults) => {
    const common = commonVirtualHosts(db, hosts, outbound, defaults);
    const own = hosts.map((host, at) => {
      const shared = common[at] as VirtualHost;
      return host.domains.some(({ within }) => within === namespace)
        ? withShortNames(db, shared, host, namespace)
        : shared;
    });
    return keepList(common, own);
  },
);

export function portVirtualHosts(
  db: Database,
  outbound: OutboundPort,
  namespace: string,
  defaults: RouteDefaults,
): readonly VirtualHost[] {
  return virtualHostsIn(db, sortedHosts(db, outbound), outbound, namespace, defaults);
}

const hostsByDomain = query(
  'sidecar hosts by domain',
  (db, outbound: OutboundPort): ReadonlyMap<string, SidecarHost> =>
    new Map(
      sidecarHosts(db, outbound).flatMap((host) =>
        domainsWithin(host, undefined).map((domain) => [domain, host] as const),
      ),
    ),
);

/** On a service's own address, every request is for that service, whatever its Host header says. */
export function addressVirtualHosts(
  db: Database,
  outbound: OutboundPort,
  name: string,
  defaults: RouteDefaults,
): VirtualHost[] {
  const byDomain = hostsByDomain(db, outbound);
  const host = byDomain.get(name) ?? byDomain.get(name.slice(0, name.lastIndexOf(':')));
  return host ? [virtualHostOn(db, outbound, { ...host, domains: [{ text: '*' }] }, defaults)] : [];
}

export function catchAllVirtualHost(unknown: UnknownTraffic, defaults: RouteDefaults): VirtualHost {
  const { to } = unknown;
  const name = to === 'nowhere' ? 'block_all' : 'allow_any';
  const action: Route =
    to === 'nowhere'
      ? { directResponse: { status: 502 } }
      : {
          route: {
            cluster: to === 'anywhere' ? PASSTHROUGH_CLUSTER : clusterName(to),
            ...timeouts(),
            ...from(field(defaults, 'appendsForwardedHost'), {
              appendXForwardedHost: defaults.appendsForwardedHost || undefined,
            }),
          },
        };
  return from(unknown, {
    name,
    domains: ['*'],
    routes: [{ name, match: ANY_PATH, ...action }],
    ...attemptCounting(defaults),
  });
}
