import { groupBy, present } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { field, from } from '../../base/origin.ts';
import { firewall, intern, query } from '../../base/query.ts';
import { hostsOverlap, isWildcard, mostSpecific } from '../../mesh/host.ts';
import { isHttp } from '../../mesh/protocol.ts';
import type { Service, ServicePort } from '../../mesh/service.ts';
import { servicesWithHost } from '../../mesh/services.ts';
import { MESH_GATEWAY, virtualService } from '../../mesh/virtual-services.ts';
import { addressesOf, type Client, ruleFor } from '../client.ts';
import { type Egress, egressServices, egressVirtualServices, withPorts } from '../egress.ts';
import { type Claim, claimsOf } from './claims.ts';
import type { ClusterRef } from './cluster-ref.ts';
import { asDomain, type Domain, domainsOf, hostPort } from './domains.ts';
import { type ConsistentHash, requestHashOf } from './hashing.ts';
import { type HttpRules, resolveHttpRules } from './http-rules.ts';

/** One outbound HTTP port of a client. Port 0 is an HTTP proxy or a Unix socket, which serves all ports. */
export interface OutboundPort {
  readonly client: Client;
  readonly egress: Egress;
  readonly port: number;
}

export interface SidecarHost {
  readonly name: string;
  readonly domains: readonly Domain[];
  /** The VirtualService that routes it, or else the service's own cluster. */
  readonly routes: ObjectId | { readonly cluster: ClusterRef; readonly hash?: ConsistentHash };
}

/** A name on a port, before its domains are known. A VirtualService may list a host that no service has. */
interface Site {
  readonly host: string;
  readonly port: number;
  readonly service?: Service;
  readonly claim?: Claim;
}

const httpPorts = (service: Service): ServicePort[] =>
  service.ports.filter(({ protocol }) => isHttp(protocol) || protocol === 'AUTO');

// Split by port once, so that a thousand ports do not each scan a thousand services.
const servicesByPort = query('egress services by port', (db, egress: Egress) => {
  const pairs = egressServices(db, egress).flatMap((service) => service.ports.map(({ port }) => ({ port, service })));
  return groupBy(pairs, ({ port }) => port);
});

const servicesOn = query('services on a port', (db, egress: Egress, port: number): ReadonlyMap<string, Service> => {
  if (port === 0) return new Map(egressServices(db, egress).map((service) => [service.host, service]));
  const services = (servicesByPort(db, egress).get(port) ?? []).flatMap(
    ({ service }) => withPorts(service, [port]) ?? [],
  );
  return new Map(
    services.map((service) => {
      const host = service.host.toLowerCase();
      return [host, host === service.host ? service : { ...service, host }];
    }),
  );
});

const claimsOn = firewall('claims on a port', (db, { client, egress, port }: OutboundPort) =>
  claimsOf(db, egressVirtualServices(db, egress), client, { gateway: MESH_GATEWAY, port }),
);

function claimedSites(claims: readonly Claim[], services: ReadonlyMap<string, Service>, port: number): Site[] {
  const firstClaims = new Map(
    claims.toReversed().flatMap((claim) => claim.hosts.map((host) => [host, claim] as const)),
  );
  return claims
    .filter(({ routes }) => routes)
    .flatMap((claim) => {
      const hosts = claim.hosts.map((host) => host.toLowerCase());
      const unknown: string[] = [];
      const owned: Service[] = [];
      for (const host of [...hosts.filter((each) => !isWildcard(each)), ...hosts.filter(isWildcard)]) {
        const exact = services.get(host);
        const covered = isWildcard(host) ? [...services.values()].filter((each) => hostsOverlap(each.host, host)) : [];
        if (!exact && !covered.length) unknown.push(host);
        else if (exact && !isWildcard(host)) owned.push(exact);
        else
          owned.push(...covered.filter((each) => mostSpecific(each.host, (name) => firstClaims.get(name)) === claim));
      }
      const known = owned.flatMap((service) => httpPorts(service).map((each) => ({ port: each.port, service })));
      // Hosts that no service has are served beside the claim's other hosts, or else on port 80 only.
      const ports = known.length ? new Set(known.map((each) => each.port)) : port === 80 ? [80] : [];
      return [
        ...[...ports].flatMap((each) => unknown.map((host) => ({ host, port: each, claim }))),
        ...known.map((each) => ({ ...each, host: each.service.host, claim })),
      ];
    });
}

function sitesOn(db: Database, outbound: OutboundPort): Site[] {
  const services = servicesOn(db, outbound.egress, outbound.port);
  const claimed = claimedSites(claimsOn(db, outbound), services, outbound.port);
  const taken = new Set(claimed.map(({ service }) => service));
  const unclaimed = [...services.values()]
    .filter((service) => !taken.has(service) && service.resolution !== 'alias')
    .flatMap((service) => httpPorts(service).map(({ port }) => ({ host: service.host, port, service })));
  // Where one listener serves all ports, a bare name means port 80, so that port chooses its domains first.
  if (!outbound.port) claimed.sort((a, b) => Number(b.port === 80) - Number(a.port === 80));
  return [...claimed, ...unclaimed];
}

/** What a client's names for a service depend on. */
interface Reach extends Pick<Client, 'family' | 'capturesDns'> {
  readonly isOnAllPorts: boolean;
}

// A query, so that a host stays the same object while others come and go, and clients of all scopes share it.
const hostWithAllDomains = query(
  'sidecar host',
  (
    db,
    reach: Reach,
    host: string,
    port: number,
    service: Service | undefined,
    claim: ObjectId | undefined,
    hash: ConsistentHash | undefined,
  ): SidecarHost => ({
    name: hostPort(host, port),
    domains: service
      ? domainsOf(service, addressesOf(db, reach, service), reach.isOnAllPorts ? port : undefined)
      : [{ text: asDomain(host) }],
    routes: claim ?? { cluster: { host, port }, hash },
  }),
);

/** Each domain belongs to the first virtual host that asks for it. */
export const sidecarHosts = query('sidecar hosts', (db, outbound: OutboundPort): readonly SidecarHost[] => {
  const { client } = outbound;
  const reach = intern(db, { family: client.family, capturesDns: client.capturesDns, isOnAllPorts: !outbound.port });
  const sites = sitesOn(db, outbound).map((site) => {
    const { host, port, service, claim } = site;
    const hash = claim ? undefined : requestHashOf(ruleFor(db, client, host), port);
    return { site, wanted: hostWithAllDomains(db, reach, host, port, service, claim?.id, hash) };
  });
  const realNames = new Set<string>();
  for (const { site, wanted } of sites) if (site.service) realNames.add(site.host).add(wanted.name);
  const names = new Set<string>();
  const taken = new Set<string>();
  const hosts = sites.map(({ site: { port, service, claim }, wanted }) => {
    if (names.has(wanted.name)) return undefined;
    names.add(wanted.name);
    const domains = wanted.domains.filter(({ text, guessed, within }) => {
      const everywhere = text.toLowerCase();
      const key = within ? `${within}/${everywhere}` : everywhere;
      if (taken.has(everywhere) || (within && taken.has(key)) || (guessed && realNames.has(text))) return false;
      taken.add(key);
      return outbound.port !== 0 || port === 80 || text.includes(':');
    });
    if (domains.every(({ within }) => within)) return undefined;
    const sources = [
      claim,
      field(service, 'host', 'ports', 'addresses', 'aliases', 'resolution', 'exportTo'),
      outbound.egress,
    ];
    return from(sources, domains.length === wanted.domains.length ? wanted : { ...wanted, domains });
  });
  return present(hosts);
});

export function sidecarRules(
  db: Database,
  { client, egress, port }: OutboundPort,
  id: ObjectId,
): HttpRules | undefined {
  const found = virtualService(db, id);
  // On a given port, a service changes the cluster only if it is an alias. Asking first spares reading the whole list.
  const findService = (host: string): Service | undefined =>
    port === 0 || servicesWithHost(db, host).some(({ externalName }) => externalName)
      ? servicesOn(db, egress, port).get(host)
      : undefined;
  return found && resolveHttpRules(db, found, client, { gateway: MESH_GATEWAY, port }, findService);
}
