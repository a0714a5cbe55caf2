import { groupBy, unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { type GatewayLayout, type GatewayServer, NameClaims, passesTlsThrough } from '../../mesh/gateways.ts';
import { hostWithin } from '../../mesh/host.ts';
import { isHttp } from '../../mesh/protocol.ts';
import type { Protocol, ServicePort } from '../../mesh/service.ts';
import { virtualServicesFor } from '../../mesh/virtual-services.ts';
import type { Istio } from '../../resources/istio.ts';
import { type Client, ruleFor } from '../client.ts';
import { hostMatcher } from '../route/gateway-hosts.ts';
import { scopeServices } from '../scope.ts';
import { mayOpenSocket, type PortLimits } from './port-limits.ts';
import { forwardByRule, forwardToCluster, type StreamRoutes, streamRoutesOf, type TcpForward } from './tcp-forward.ts';

export type GatewayChain = {
  readonly serverNames?: readonly string[];
  /** The TLS that ends here. */
  readonly tls?: Istio<'istio.networking.v1alpha3.ServerTLSSettings'>;
} & (
  | { readonly routeName: string; readonly protocol: Protocol; readonly statPrefix?: string }
  | { readonly forward: TcpForward }
);

export interface GatewayListener {
  readonly address: string;
  readonly port: number;
  readonly chains: readonly GatewayChain[];
}

const streamRoutesAt = query('gateway stream routes', (db, gateway: string, namespace: string) =>
  streamRoutesOf(virtualServicesFor(db, gateway, namespace)),
);

function routesOfServer(db: Database, client: Client, server: GatewayServer): StreamRoutes[] {
  const commonHosts = hostMatcher(server);
  return streamRoutesAt(db, server.gateway, client.scope.namespace).filter(
    ({ hosts, namespace }) => commonHosts(hosts, namespace).length > 0,
  );
}

const portOf = ({ spec, protocol }: GatewayServer): ServicePort => ({
  name: spec.port?.name ?? '',
  port: spec.port?.number ?? 0,
  protocol,
});

/** At a gateway, a TCP or TLS match is read only for its port and gateways. */
function applies(
  match: { readonly port?: number; readonly gateways?: readonly string[] },
  server: GatewayServer,
): boolean {
  return (!match.port || match.port === server.spec.port?.number) && (match.gateways?.includes(server.gateway) ?? true);
}

const serverNamesOf = ({ spec }: GatewayServer): string[] =>
  unique((spec.hosts ?? []).map((host) => host.replace(/^.*\//, '')));

function termination(server: GatewayServer): Pick<GatewayChain, 'serverNames' | 'tls'> | undefined {
  const { spec } = server;
  return (
    spec.tls && {
      ...from(field(spec, 'hosts'), { serverNames: serverNamesOf(server) }),
      ...from(field(spec, 'tls'), { tls: spec.tls }),
    }
  );
}

function tcpChains(db: Database, client: Client, server: GatewayServer): GatewayChain[] {
  for (const owner of routesOfServer(db, client, server)) {
    const rule = owner.tcp?.find(({ match }) => match?.some((each) => applies(each, server)) ?? true);
    if (!rule) continue;
    const forward = forwardByRule(db, client, owner, rule.route, portOf(server));
    return [from([field(rule, 'match'), field(owner, 'hosts')], { ...termination(server), forward })];
  }
  return [];
}

function passthroughChains(db: Database, client: Client, server: GatewayServer, names: NameClaims): GatewayChain[] {
  return routesOfServer(db, client, server).flatMap((owner) =>
    (owner.tls ?? []).flatMap(({ match = [], route }) =>
      match
        .filter((each) => applies(each, server) && names.claim(server, each.sniHosts ?? []))
        .map((each) =>
          from([each, field(owner, 'hosts')], {
            serverNames: each.sniHosts,
            forward: forwardByRule(db, client, owner, route, portOf(server)),
          }),
        ),
    ),
  );
}

/** A chain for each cluster of each mesh service that the server covers, chosen by the SNI that sidecars send. */
function autoPassthroughChains(db: Database, client: Client, server: GatewayServer): GatewayChain[] {
  const patterns = serverNamesOf(server);
  const covered = scopeServices(db, client.scope).filter(
    ({ meshExternal, host }) => !meshExternal && patterns.some((pattern) => hostWithin(host, pattern)),
  );
  return covered.flatMap((service) => {
    const subsets = [undefined, ...(ruleFor(db, client, service.host)?.subsets ?? [])];
    const ports = service.ports.filter(({ protocol }) => protocol !== 'UDP');
    return ports.flatMap((port) =>
      subsets.map((subset) => {
        const sources = [field(service, 'host'), port, field(subset, 'name')];
        const cluster = from(sources, { host: service.host, port: port.port, subset: subset?.name });
        const forward = forwardToCluster(db, client, cluster, { service, protocol: port.protocol, statPort: port });
        return from(sources, { forward: { ...forward, to: { ...forward.to, bySni: true }, tunnel: undefined } });
      }),
    );
  });
}

function chainsOf(db: Database, client: Client, server: GatewayServer, names: NameClaims): GatewayChain[] {
  const { spec, protocol, routeName } = server;
  if (routeName) {
    const route = from(field(server, 'routeName'), { routeName, protocol });
    if (isHttp(protocol)) return [route];
    return [{ ...route, ...termination(server), ...from(field(spec, 'name'), { statPrefix: spec.name }) }];
  }
  if (!passesTlsThrough(spec)) return tcpChains(db, client, server);
  return spec.tls?.mode ? autoPassthroughChains(db, client, server) : passthroughChains(db, client, server, names);
}

export const gatewayListeners = query(
  'gateway listener plans',
  (db, client: Client, groups: GatewayLayout['groups'], limits: PortLimits): readonly GatewayListener[] => {
    const names = new NameClaims();
    const servers = groups
      .flatMap((group) => (isHttp(group[0].protocol) ? [group[0]] : group))
      .filter(({ port }) => mayOpenSocket(limits, port));
    const chains = servers.flatMap((server) =>
      chainsOf(db, client, server, names).map((chain) => ({
        server,
        address: server.spec.bind ?? limits.wildcard,
        chain: from(field(server.spec, 'port', 'hosts', 'tls'), chain),
      })),
    );
    return [...groupBy(chains, ({ server, address }) => `${address} ${server.port}`).values()].map((members) => {
      const [{ server, address }] = members;
      return {
        ...from(field(server, 'port'), { address, port: server.port }),
        chains: members.map(({ chain }) => chain),
      };
    });
  },
);
