import { groupBy, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { equal } from '../../base/equal.ts';
import { field, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { hostsOverlap, isWildcard } from '../../mesh/host.ts';
import { selects } from '../../mesh/labels.ts';
import { isTls } from '../../mesh/protocol.ts';
import type { Protocol, Service, ServicePort } from '../../mesh/service.ts';
import { MESH_GATEWAY } from '../../mesh/virtual-services.ts';
import type { Istio } from '../../resources/istio.ts';
import type { Client } from '../client.ts';
import { type Egress, egressVirtualServices } from '../egress.ts';
import { onlyPort } from '../route/cluster-ref.ts';
import { alternativeNames } from '../route/domains.ts';
import { forwardByRule, forwardToCluster, type StreamRoutes, streamRoutesOf, type TcpForward } from './tcp-forward.ts';

export interface StreamChain {
  readonly serverNames?: readonly string[];
  /** Destination addresses or CIDR ranges. */
  readonly ranges?: readonly string[];
  readonly forward: TcpForward;
  readonly madeBy?: Pick<StreamRoutes, 'name' | 'namespace'>;
}

export interface HttpChain {
  readonly routeName: string;
  readonly protocol: Protocol;
  /** It takes only connections that look like plaintext HTTP. */
  readonly detected: boolean;
}

export type OutboundChain = StreamChain | HttpChain;

/** One service's use of one outbound listener. */
export interface Tenant {
  readonly client: Client;
  readonly egress: Egress;
  readonly service: Service;
  readonly port: ServicePort;
  readonly ranges?: readonly string[];
  /** Its address does not tell it from other services, so TLS connections are told apart by name. */
  readonly needsSni: boolean;
}

type StreamMatch = Istio<'istio.networking.v1alpha3.L4MatchAttributes'>;

const streamRoutes = query('egress stream routes', (db, egress: Egress) => {
  const all = streamRoutesOf(egressVirtualServices(db, egress));
  const hosts = all.flatMap((routes, at) => routes.hosts.map((host) => ({ host, at })));
  return { all, byHost: groupBy(hosts, ({ host }) => (isWildcard(host) ? '*' : host)) };
});

function routesFor(db: Database, { egress, service: { host } }: Tenant): StreamRoutes[] {
  const { all, byHost } = streamRoutes(db, egress);
  const candidates = isWildcard(host)
    ? [...byHost.values()].flat()
    : [...(byHost.get(host) ?? []), ...(byHost.get('*') ?? [])];
  const places = new Set(candidates.filter((each) => hostsOverlap(each.host, host)).map(({ at }) => at));
  return [...places].sort((a, b) => a - b).flatMap((at) => all[at] ?? []);
}

function applies(match: StreamMatch, { client, port }: Tenant): boolean {
  const { namespace } = client.scope;
  return (
    (match.gateways?.includes(MESH_GATEWAY) ?? true) &&
    selects(match.sourceLabels, client.labels) &&
    (match.port ?? port.port) === port.port &&
    (match.sourceNamespace ?? namespace) === namespace
  );
}

function ownForward(db: Database, { client, service, port }: Tenant): TcpForward {
  const cluster = from([field(service, 'host'), port], { host: service.host, port: onlyPort(service) ?? port.port });
  return forwardToCluster(db, client, cluster, {
    service,
    protocol: port.protocol,
    statPort: { name: '', port: cluster.port },
  });
}

const ownerOf = (routes: StreamRoutes): StreamChain['madeBy'] =>
  from(field(routes, 'name', 'namespace'), { name: routes.name, namespace: routes.namespace });

function tlsChains(db: Database, tenant: Tenant): StreamChain[] {
  const { client, service, port } = tenant;
  // As in Istio, one match's subnets also hold for the later matches that name none.
  let { ranges } = tenant;
  const routed = routesFor(db, tenant).flatMap((owner) =>
    (owner.tls ?? []).flatMap((rule) =>
      (rule.match ?? [])
        .filter((match) => applies(match, tenant))
        .map((match) => {
          if (port.port) ranges = match.destinationSubnets ?? ranges;
          const forward = forwardByRule(db, client, owner, rule.route, port);
          const chain = { serverNames: match.sniHosts, ranges, forward, madeBy: ownerOf(owner) };
          return {
            key: `${match.sniHosts} ${match.destinationSubnets}`,
            chain: from([match, field(owner, 'hosts')], chain),
          };
        }),
    ),
  );
  if (routed.length) return uniqueBy(routed, ({ key }) => key).map(({ chain }) => chain);
  const aliases = (service.aliases ?? []).flatMap(({ host }) => [
    host,
    ...alternativeNames(host, client.scope.namespace),
  ]);
  return [
    { serverNames: tenant.needsSni ? [service.host, ...aliases] : undefined, ranges, forward: ownForward(db, tenant) },
  ];
}

function tcpChains(db: Database, tenant: Tenant): StreamChain[] {
  const { client, port, ranges } = tenant;
  const chains: StreamChain[] = [];
  for (const owner of routesFor(db, tenant)) {
    for (const rule of owner.tcp ?? []) {
      const matches = rule.match?.filter((match) => applies(match, tenant)) ?? [{}];
      if (!matches.length) continue;
      const forward = forwardByRule(db, client, owner, rule.route, port);
      const sources = [field(rule, 'match'), field(owner, 'hosts')];
      if (!port.port || matches.some((match) => !match.destinationSubnets)) {
        return [...chains, from(sources, { ranges, forward, madeBy: ownerOf(owner) })];
      }
      chains.push(from(sources, { ranges: matches.flatMap((match) => match.destinationSubnets ?? []), forward }));
    }
  }
  const isCovered = chains.some((chain) => equal(chain.ranges?.toSorted(), ranges?.toSorted()));
  return isCovered ? chains : [...chains, { ranges, forward: ownForward(db, tenant) }];
}

export function streamChains(db: Database, tenant: Tenant): StreamChain[] {
  return isTls(tenant.port.protocol) ? tlsChains(db, tenant) : tcpChains(db, tenant);
}
