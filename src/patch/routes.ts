import { cached } from '../base/cached.ts';
import type { Database } from '../base/database.ts';
import { intern } from '../base/query.ts';
import type { RouteConfiguration, VirtualHost } from '../envoy/types.ts';
import { parseClusterName } from '../generate/cluster-name.ts';
import type { Patch } from '../view/patch.ts';
import { warnOfLeak } from './hazards.ts';
import type { PatchList } from './kinds.ts';
import { withList } from './lists.ts';
import { mergeValue } from './merge-patch.ts';
import { findingOf, NO_TRACE, type Patched, Tracer } from './trace.ts';
import { applyToVirtualHost, type PatchedHost } from './virtual-hosts.ts';

/** What a match may ask about a route configuration, beyond its own fields. */
export interface RouteSite {
  /** On a gateway, the ports of the Gateway servers behind it. */
  readonly serverPorts?: readonly number[];
  /** The names of the proxy's other route configurations. */
  readonly siblings?: ReadonlySet<string>;
}

const patchVirtualHost = cached(
  'patchVirtualHost',
  (db, host: VirtualHost, patches: readonly Patch[]): Patched<PatchedHost> => {
    const tracer = new Tracer(db.keepsEffects, host.name);
    const value = applyToVirtualHost(host, patches, tracer);
    return { value, trace: tracer.finish() };
  },
);

export function patchRouteConfiguration(
  db: Database,
  generated: RouteConfiguration,
  { context, patches }: PatchList,
  site: RouteSite,
): Patched<RouteConfiguration> {
  if (!patches.length) return { value: generated, trace: NO_TRACE };
  const tracer = new Tracer(db.keepsEffects, generated.name);
  let routes = generated;
  const matches = (patch: Patch): boolean =>
    tracer.holds(patch, 'routeConfiguration.name', patch.match.routeConfiguration?.name, [routes.name]) &&
    (context === 'GATEWAY' ? matchesOnGateway : matchesOnSidecar)(routes.name ?? '', patch, tracer, site);

  for (const patch of patches) {
    if (patch.applyTo !== 'ROUTE_CONFIGURATION' || !matches(patch)) continue;
    const limit = routes.maxDirectResponseBodySizeBytes;
    routes = mergeValue(routes, patch, tracer);
    if (limit !== undefined && limit !== routes.maxDirectResponseBodySizeBytes) {
      warnOfLeak(tracer, patch, 'maxDirectResponseBodySizeBytes', 'it reaches other route configurations and proxies');
    }
  }
  const matched = patches.filter((patch) => patch.applyTo !== 'ROUTE_CONFIGURATION' && matches(patch));
  const value = matched.length ? patchVirtualHosts(db, routes, matched, site, tracer) : routes;
  return { value, trace: tracer.finish() };
}

function patchVirtualHosts(
  db: Database,
  routes: RouteConfiguration,
  patches: readonly Patch[],
  site: RouteSite,
  tracer: Tracer,
): RouteConfiguration {
  const adds = patches.filter(({ applyTo, operation }) => applyTo === 'VIRTUAL_HOST' && operation === 'ADD');
  const edits = intern(
    db,
    patches.filter((patch) => !adds.includes(patch)),
  );
  if (!routes.virtualHosts) tracer.lacks(edits, 'routeConfiguration.vhost');
  const removed = new Set<string | undefined>();
  const hosts = (routes.virtualHosts ?? []).map((generated) => {
    if (!edits.length) return generated;
    const { value, trace } = patchVirtualHost(db, generated, edits);
    tracer.include(trace);
    if (value.removed) removed.add(value.host.name);
    else if (value.host !== generated && isInTwoConfigurations(generated, routes, site)) {
      for (const patch of edits.filter(
        (each) => showsWhenShared(each) && findingOf(trace, each)?.outcome === 'applied',
      )) {
        warnOfLeak(
          tracer,
          patch,
          'the virtual host of a port whose protocol is detected',
          'it may apply twice, or in the route configuration that it does not match',
        );
      }
    }
    return value.host;
  });
  for (const patch of adds) {
    const host = patch.value as VirtualHost;
    if (!removed.has(host.name)) hosts.push(tracer.applied(patch, undefined, host));
    else
      tracer.noEffect(
        patch,
        `another patch removes "${host.name}", and removal goes by name, after every ADD; use REPLACE`,
      );
  }
  return withList(routes, 'virtualHosts', removed.size ? hosts.filter(({ name }) => !removed.has(name)) : hosts);
}

/** The virtual host `HOST:PORT` of a detected port is in the route configurations `PORT` and `HOST:PORT`. */
function isInTwoConfigurations(
  { name = '' }: VirtualHost,
  routes: RouteConfiguration,
  { siblings }: RouteSite,
): boolean {
  return !!siblings?.has(name === routes.name ? name.slice(name.lastIndexOf(':') + 1) : name);
}

/** Whether it matters that a patch runs twice on one object, or runs for only one of its two holders. */
function showsWhenShared({ applyTo, operation, match, value }: Patch): boolean {
  if (applyTo === 'VIRTUAL_HOST' && operation === 'REPLACE') return false;
  if (match.routeConfiguration?.name || match.routeConfiguration?.portNumber) return true;
  return operation === 'MERGE' ? holdsList(value) : operation !== 'REMOVE' && operation !== 'MERGE_AND_REPLACE_LIST';
}

const holdsList = (value: unknown): boolean =>
  Array.isArray(value) ||
  (typeof value === 'object' && value !== null && !('@type' in value) && Object.values(value).some(holdsList));

const portIn = (text = ''): number => (/^\d+$/.test(text) ? Number(text) : 0);

function matchesOnSidecar(name: string, patch: Patch, tracer: Tracer): boolean {
  const port = name.startsWith('inbound') ? parseClusterName(name)?.port : portIn(name);
  return tracer.holds(patch, 'routeConfiguration.portNumber', patch.match.routeConfiguration?.portNumber, [port]);
}

/** Only `https.PORT.PORT_NAME.GATEWAY.NAMESPACE` tells a port's name and its Gateway. */
function matchesOnGateway(name: string, patch: Patch, tracer: Tracer, { serverPorts }: RouteSite): boolean {
  const wanted = patch.match.routeConfiguration ?? {};
  const parts = name.split('.');
  const [, port, portName, gateway, namespace] = parts[0] === 'https' && parts.length === 5 ? parts : [];
  const ports = serverPorts ?? [portIn(name.startsWith('http.') ? name.slice('http.'.length) : port)];
  return (
    tracer.holds(patch, 'routeConfiguration.portName', wanted.portName, [portName]) &&
    tracer.holds(patch, 'routeConfiguration.gateway', wanted.gateway, [gateway && `${namespace}/${gateway}`]) &&
    tracer.holds(patch, 'routeConfiguration.portNumber', wanted.portNumber, ports)
  );
}
