import { chunksOf, joined } from '../base/chunks.ts';
import { nonEmpty } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { field, from } from '../base/origin.ts';
import { intern, query } from '../base/query.ts';
import type { RouteConfiguration, VirtualHost } from '../envoy/types.ts';
import { commonClient } from '../view/client.ts';
import { parseSidecarRoute, type RouteView, serverPortsOf } from '../view/routes.ts';
import type { Context } from './batch.ts';
import { gatewayVirtualHosts } from './route/gateway-routes.ts';
import { addressVirtualHosts, catchAllVirtualHost, portVirtualHosts } from './route/sidecar-routes.ts';

export interface GeneratedRoute {
  /** None for a sidecar's answer to a name that means nothing, which Istio does not patch. */
  readonly context?: Context;
  readonly route: RouteConfiguration;
  /** On a gateway, the Gateway server ports that lead to it. */
  readonly serverPorts?: readonly number[];
}

const emptyRoute = (name: string): RouteConfiguration => ({ name, validateClusters: false });

const routeWith = (name: string, virtualHosts: readonly VirtualHost[]): RouteConfiguration => ({
  name,
  virtualHosts: nonEmpty(virtualHosts),
  validateClusters: false,
  maxDirectResponseBodySizeBytes: 1024 * 1024,
  ignorePortInHostMatching: true,
});

function sidecarRoute(db: Database, view: RouteView & { readonly role: 'sidecar' }, name: string): GeneratedRoute {
  const wanted = parseSidecarRoute(commonClient(db, view.client), name);
  if (!wanted) return { route: emptyRoute(name) };
  const outbound = wanted.outbound && intern(db, wanted.outbound);
  const { defaults } = view;
  const virtualHosts = !wanted.onAddress
    ? joined([
        ...chunksOf(outbound ? portVirtualHosts(db, outbound, view.client.scope.namespace, defaults) : []),
        [catchAllVirtualHost(view.unknown, defaults)],
      ])
    : outbound && addressVirtualHosts(db, outbound, name, defaults);
  return { context: 'SIDECAR_OUTBOUND', route: routeWith(name, virtualHosts ?? []) };
}

/** The route configuration that a listener asks for by name. */
export const generateRoute = query('route configuration', (db, view: RouteView, name: string): GeneratedRoute => {
  if (view.role === 'sidecar') return sidecarRoute(db, view, name);
  const servers = view.servers.get(name);
  return {
    context: 'GATEWAY',
    route: servers
      ? {
          ...routeWith(name, gatewayVirtualHosts(db, view.client, servers, view.defaults)),
          ...from([field(servers[0], 'routeName'), field(servers[0]?.spec, 'tls')], { name }),
        }
      : emptyRoute(name),
    serverPorts: serverPortsOf(db, view.servers, name),
  };
});
