import { present } from '../base/collections.ts';
import type { Route, VirtualHost } from '../envoy/types.ts';
import type { Patch } from '../view/patch.ts';
import { editList, isMerge, replace, withList } from './lists.ts';
import { mergeValue } from './merge-patch.ts';
import type { Tracer } from './trace.ts';

export interface PatchedHost {
  readonly host: VirtualHost;
  /** Removal goes by the name that the host has by then. */
  readonly removed: boolean;
}

export function applyToVirtualHost(generated: VirtualHost, patches: readonly Patch[], tracer: Tracer): PatchedHost {
  let host = generated;
  for (const patch of patches) {
    if (patch.applyTo !== 'VIRTUAL_HOST' || !matchesHost(host, patch, tracer)) continue;
    if (patch.operation === 'REMOVE') {
      tracer.applied(patch, host, undefined);
      return { host, removed: true };
    }
    host = isMerge(patch) ? mergeValue(host, patch, tracer) : replace(host, patch, tracer);
  }
  const matched = patches.filter((patch) => patch.applyTo === 'HTTP_ROUTE' && matchesHost(host, patch, tracer));
  if (matched.length) host = withList(host, 'routes', patchRoutes(host.routes ?? [], matched, tracer));
  return { host, removed: false };
}

/** Removals and merges come before every insert, so an inserted route is patched no further. */
function patchRoutes(generated: readonly Route[], patches: readonly Patch[], tracer: Tracer): readonly Route[] {
  const edits = patches.filter((patch) => isMerge(patch) || patch.operation === 'REMOVE');
  let routes: readonly Route[] = present(generated.map((route) => applyToRoute(route, edits, tracer)));
  if (!routes.length) tracer.lacks(patches, 'routeConfiguration.vhost.route');
  for (const patch of patches.filter((each) => !edits.includes(each))) {
    const named = patch.match.routeConfiguration?.vhost?.route !== undefined;
    const anchor = named ? (route: Route): boolean => matchesRoute(route, patch, tracer) : undefined;
    // Unlike a filter, a route goes first only if its anchor is there.
    if (patch.operation !== 'INSERT_FIRST' || !anchor || routes.some(anchor))
      routes = editList(routes, patch, anchor, tracer);
  }
  return routes;
}

function applyToRoute(generated: Route, patches: readonly Patch[], tracer: Tracer): Route | undefined {
  let route = generated;
  for (const patch of patches) {
    if (!matchesRoute(route, patch, tracer)) continue;
    if (!isMerge(patch)) return tracer.applied(patch, route, undefined);
    route = mergeValue(route, patch, tracer);
  }
  return route;
}

function matchesHost(host: VirtualHost, patch: Patch, tracer: Tracer): boolean {
  const { name, domainName } = patch.match.routeConfiguration?.vhost ?? {};
  return (
    tracer.holds(patch, 'routeConfiguration.vhost.name', name, [host.name]) &&
    tracer.holds(patch, 'routeConfiguration.vhost.domainName', domainName, host.domains)
  );
}

function matchesRoute(route: Route, patch: Patch, tracer: Tracer): boolean {
  const { name, action } = patch.match.routeConfiguration?.vhost?.route ?? {};
  // A route with any other kind of action passes.
  const has =
    (route.route && 'ROUTE') || (route.redirect && 'REDIRECT') || (route.directResponse && 'DIRECT_RESPONSE') || action;
  return (
    tracer.holds(patch, 'routeConfiguration.vhost.route.name', name, [route.name]) &&
    tracer.holds(patch, 'routeConfiguration.vhost.route.action', action, [has])
  );
}
