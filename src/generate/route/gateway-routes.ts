import { chunkwise } from '../../base/chunks.ts';
import { nonEmpty } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import type { VirtualHost } from '../../envoy/types.ts';
import type { GatewayServer } from '../../mesh/gateways.ts';
import type { Client } from '../../view/client.ts';
import { type GatewayHost, gatewayHosts, gatewayRules } from '../../view/route/gateway-hosts.ts';
import type { RouteDefaults } from '../../view/routes.ts';
import { httpRoutes } from './http-routes.ts';
import { matchesEverything } from './match.ts';
import { attemptCounting } from './sidecar-routes.ts';

const virtualHost = query(
  'gateway virtual host',
  (db, client: Client, host: GatewayHost, defaults: RouteDefaults): VirtualHost => {
    const routes = host.sources.flatMap((source) => {
      const rules = gatewayRules(db, client, source);
      return rules ? httpRoutes(rules, defaults) : [];
    });
    return from(host, {
      name: host.name,
      domains: host.domains,
      // One VirtualService's catch-all must not hide another's narrower routes.
      routes: nonEmpty(routes.sort((a, b) => Number(matchesEverything(a.match)) - Number(matchesEverything(b.match)))),
      requireTls: host.redirectsToTls ? 'ALL' : undefined,
      ...attemptCounting(defaults),
    });
  },
);

const virtualHosts = chunkwise(
  'gateway virtual hosts',
  (db, hosts: readonly GatewayHost[], client: Client, defaults: RouteDefaults) =>
    hosts.map((host) => virtualHost(db, client, host, defaults)),
);

export function gatewayVirtualHosts(
  db: Database,
  client: Client,
  servers: readonly GatewayServer[],
  defaults: RouteDefaults,
): readonly VirtualHost[] {
  const hosts = gatewayHosts(db, client, servers);
  if (hosts.length) return virtualHosts(db, hosts, client, defaults);
  const spec = servers[0]?.spec;
  return [from(field(spec, 'port', 'hosts'), { name: `blackhole:${spec?.port?.number}`, domains: ['*'] })];
}
