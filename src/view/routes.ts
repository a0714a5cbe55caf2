import type { Database } from '../base/database.ts';
import { field, from } from '../base/origin.ts';
import { intern, query, setting } from '../base/query.ts';
import type { GatewayLayout } from '../mesh/gateways.ts';
import { meshSettings } from '../mesh/settings.ts';
import type { Istio } from '../resources/istio.ts';
import type { Client } from './client.ts';
import { gatewayLayout } from './gateway.ts';
import { type UnknownTraffic, unknownTrafficOf } from './outbound-policy.ts';
import type { ResolvedProxy } from './proxy.ts';
import type { OutboundPort } from './route/sidecar-hosts.ts';

/** The mesh's and the proxy's settings that show in every route. */
export interface RouteDefaults {
  readonly retries?: Istio<'istio.networking.v1alpha3.HTTPRetry'>;
  readonly countsAttempts: boolean;
  readonly appendsForwardedHost: boolean;
}

/** All that a proxy's route configurations depend on. */
export type RouteView = { readonly client: Client; readonly defaults: RouteDefaults } & (
  | { readonly role: 'gateway'; readonly servers: GatewayLayout['routes'] }
  | { readonly role: 'sidecar'; readonly unknown: UnknownTraffic }
);

/** The name of the HTTP proxy listener's route configuration. */
export const HTTP_PROXY_ROUTE = 'http_proxy';

const defaultRetries = setting('default retries', (db) => meshSettings(db).defaultHttpRetryPolicy);

export function routeViewOf(db: Database, proxy: ResolvedProxy): RouteView {
  const headers = proxy.config.proxyHeaders;
  const defaults: RouteDefaults = intern(db, {
    retries: defaultRetries(db),
    ...from(field(headers, 'attemptCount'), { countsAttempts: !headers?.attemptCount?.disabled }),
    ...from(field(headers, 'xForwardedHost'), { appendsForwardedHost: headers?.xForwardedHost?.enabled === true }),
  });
  const { client } = proxy;
  return intern<RouteView>(
    db,
    proxy.role === 'gateway'
      ? { role: 'gateway', client, defaults, servers: gatewayLayout(db, proxy).routes }
      : { role: 'sidecar', client, defaults, unknown: unknownTrafficOf(db, proxy) },
  );
}

/** What a sidecar's route name asks for: `PORT`, `HOST:PORT` where the protocol is detected, a socket, or the HTTP proxy. */
export function parseSidecarRoute(
  client: Client,
  name: string,
): { readonly outbound?: OutboundPort; readonly onAddress: boolean } | undefined {
  const isSocket = name.startsWith('unix://');
  const [, host, digits] = (!isSocket && /^(?:([^:]*):)?(\d+)$/.exec(name)) || [];
  if (digits === undefined && !isSocket && name !== HTTP_PROXY_ROUTE) return undefined;
  const port = Number(digits ?? 0);
  const egress = client.scope.egress?.find(
    (each) => !each.port || (each.port.port === port && (port !== 0 || each.bind === name)),
  );
  return {
    onAddress: host !== undefined,
    outbound: egress && { client, egress, port: egress.port?.protocol === 'HTTP_PROXY' ? 0 : port },
  };
}

/** The port in a gateway's route name, or 0 where a bind address or a dotted port name hides it from Istio. */
function portInName(name: string): number {
  const [, plain, secure] = /^(?:http\.(\d+)|https\.(\d+)(?:\.[^.]*){3})$/.exec(name) ?? [];
  return Number(plain ?? secure ?? 0);
}

const serverPortsByNamePort = query('gateway server ports', (_db, servers: GatewayLayout['routes']) => {
  const ports = new Map<number, Set<number>>();
  for (const [name, members] of servers) {
    const known = ports.get(portInName(name)) ?? new Set();
    for (const { spec } of members) known.add(spec.port?.number ?? 0);
    ports.set(portInName(name), known);
  }
  return ports;
});

/** The Gateway server ports by which an EnvoyFilter can match a route configuration. */
export function serverPortsOf(db: Database, servers: GatewayLayout['routes'], name: string): number[] {
  return [...(serverPortsByNamePort(db, servers).get(portInName(name)) ?? [])];
}
