import { chunkFilter } from '../../base/chunks.ts';
import { compareText, unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { field, from, type Source } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import type { GatewayServer } from '../../mesh/gateways.ts';
import { hostWithin, isWildcard } from '../../mesh/host.ts';
import type { Service } from '../../mesh/service.ts';
import { isVisibleTo, servicesWithHost } from '../../mesh/services.ts';
import { virtualService, virtualServicesFor } from '../../mesh/virtual-services.ts';
import type { Client } from '../client.ts';
import { serviceInScope } from '../scope.ts';
import { type Claim, claimsOf } from './claims.ts';
import { hostPort } from './domains.ts';
import { type Entrance, type HttpRules, resolveHttpRules } from './http-rules.ts';

/** One VirtualService's part in a virtual host. */
export interface RouteSource {
  readonly id: ObjectId;
  readonly entrance: Entrance;
}

export interface GatewayHost {
  readonly name: string;
  readonly domains: readonly string[];
  readonly sources: readonly RouteSource[];
  readonly redirectsToTls: boolean;
}

interface Draft {
  readonly name: string;
  readonly domains: string[];
  readonly sources: RouteSource[];
  readonly causes: Source[];
  redirectsToTls: boolean;
}

/** Gives the names that both a server and a VirtualService's hosts cover: of each overlapping pair, the narrower. */
export function hostMatcher({ spec }: GatewayServer): (hosts: readonly string[], namespace: string) => string[] {
  const entries = (spec.hosts ?? []).map((entry) => {
    const slash = entry.indexOf('/');
    return { owner: slash < 0 ? undefined : entry.slice(0, slash), host: entry.slice(slash + 1) };
  });
  const wildcards = entries.filter(({ host }) => isWildcard(host));
  const listed = new Set(spec.hosts);
  return (hosts, namespace) => {
    const common = hosts.flatMap((host) => {
      if (listed.has(host) || listed.has(`${namespace}/${host}`)) {
        if (!isWildcard(host)) return [host];
      }
      return (isWildcard(host) ? entries : wildcards)
        .filter(({ owner = namespace }) => owner === namespace)
        .flatMap((entry) => (hostWithin(entry.host, host) ? [entry.host] : hostWithin(host, entry.host) ? [host] : []));
    });
    return unique(common);
  };
}

const withRoutes = chunkFilter(({ routes }: Claim) => routes);

const claimsAt = query('claims at a gateway', (db, client: Client, gateway: string, port: number) =>
  withRoutes(claimsOf(db, virtualServicesFor(db, gateway, client.scope.namespace), client, { gateway, port })),
);

function draftHosts(db: Database, client: Client, servers: readonly GatewayServer[]): Map<string, Draft> {
  const drafts = new Map<string, Draft>();
  // A VirtualService's routes are built for the first server of each Gateway that takes it, and reused for the others.
  const sources = new Map<string, RouteSource>();
  for (const server of servers) {
    const { gateway, spec } = server;
    const port = spec.port?.number ?? 0;
    const cause = [field(spec, 'hosts', 'port', 'tls'), field(server, 'routeName')];
    const entrance = from(cause, { gateway, port, tls: spec.tls && true });
    const draftFor = (written: string): Draft => {
      const host = written.toLowerCase();
      const draft = drafts.get(host) ?? {
        name: hostPort(host, port),
        domains: [host],
        sources: [],
        causes: [],
        redirectsToTls: false,
      };
      drafts.set(host, draft);
      draft.redirectsToTls ||= spec.tls?.httpsRedirect === true;
      draft.causes.push(cause);
      return draft;
    };
    const commonHosts = hostMatcher(server);
    for (const claim of claimsAt(db, client, gateway, port)) {
      for (const host of commonHosts(claim.hosts, claim.namespace)) {
        const source = sources.get(`${gateway} ${claim.id}`) ?? { id: claim.id, entrance };
        sources.set(`${gateway} ${claim.id}`, source);
        const draft = draftFor(host);
        draft.sources.push(source);
        draft.causes.push(claim);
      }
    }
    if (spec.tls?.httpsRedirect) spec.hosts?.forEach(draftFor);
  }
  return drafts;
}

const bySpecificity = (a: string, b: string): number =>
  Number(isWildcard(a)) - Number(isWildcard(b)) || b.length - a.length || compareText(a, b);

/** Hosts with the same routes are folded into one virtual host, which the most specific of them names. */
export const gatewayHosts = query(
  'gateway hosts',
  (db, client: Client, servers: readonly GatewayServer[]): readonly GatewayHost[] => {
    const lastWithRoutes = new Map<string, Draft>();
    const kept: Draft[] = [];
    for (const [host, draft] of [...draftHosts(db, client, servers)].sort(([a], [b]) => bySpecificity(a, b))) {
      const routes = draft.sources.map(({ id, entrance }) => `${entrance.gateway} ${id}`).join();
      const twin = lastWithRoutes.get(routes);
      if (twin?.redirectsToTls === draft.redirectsToTls) {
        twin.domains.push(host);
        twin.causes.push(draft.causes);
      } else {
        lastWithRoutes.set(routes, draft);
        kept.push(draft);
      }
    }
    return kept.sort((a, b) => compareText(a.name, b.name)).map(({ causes, ...host }) => from(causes, host));
  },
);

export function gatewayRules(db: Database, client: Client, { id, entrance }: RouteSource): HttpRules | undefined {
  const found = virtualService(db, id);
  const findService = (host: string): Service | undefined =>
    servicesWithHost(db, host).find(
      (service) => service.namespace === found?.namespace && isVisibleTo(db, service, client.scope.namespace),
    ) ?? serviceInScope(db, client.scope, host);
  return found && resolveHttpRules(db, found, client, entrance, findService);
}
