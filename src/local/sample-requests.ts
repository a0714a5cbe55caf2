import { uniqueBy } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { hostsOverlap, hostWithin } from '../mesh/host.ts';
import { selects } from '../mesh/labels.ts';
import { objects } from '../mesh/objects.ts';
import { isHttp, parseProtocol } from '../mesh/protocol.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import type { PodPlan } from './pod-plan.ts';

/** A request that a gateway has a route for. */
export interface GatewayRequest {
  readonly gateway: string;
  readonly servicePort: number;
  readonly secure: boolean;
  /** Absent if any host will do. */
  readonly host?: string;
  readonly path: string;
}

/** A host and port at which a gateway serves a VirtualService. */
export interface GatewayDoor extends Omit<GatewayRequest, 'path'> {
  readonly route: ResourceOf<'VirtualService'>;
}

const routesAt = objects('VirtualService').index(({ spec, metadata: { namespace } }) =>
  spec.http ? (spec.gateways ?? []).map((name) => (name.includes('/') ? name : `${namespace}/${name}`)) : [],
);

function pathFor({ spec }: ResourceOf<'VirtualService'>): string {
  const uris = (spec.http ?? []).flatMap(({ match }) => match?.map(({ uri }) => uri) ?? [undefined]);
  const paths = uris.map((uri) => (uri ? (uri.exact ?? uri.prefix) : '/'));
  return paths.includes('/') ? '/' : (paths.find((path) => path?.startsWith('/')) ?? '/');
}

function doorsOf(db: Database, { id, gatewayPorts }: PodPlan, gateway: ResourceOf<'Gateway'>): GatewayDoor[] {
  const routes = routesAt(db, `${gateway.metadata.namespace}/${gateway.metadata.name}`);
  return (gateway.spec.servers ?? []).flatMap(({ port, hosts = [], tls }) => {
    const secure = tls?.mode === 'SIMPLE';
    const servicePort = [...gatewayPorts].find((pair) => pair.includes(port?.number ?? 0))?.[0];
    if (!servicePort || !(secure || isHttp(parseProtocol(port?.protocol)))) return [];
    const served = hosts.map((host) => host.replace(/^.*\//, ''));
    return routes.flatMap((route) => {
      const [pattern] = (route.spec.hosts ?? []).flatMap((routed) =>
        served.filter((each) => hostsOverlap(each, routed)).map((each) => (hostWithin(routed, each) ? routed : each)),
      );
      if (!pattern) return [];
      const host = pattern === '*' ? undefined : pattern.replace('*', 'www');
      return [{ gateway: id, servicePort, secure, host, route }];
    });
  });
}

export function gatewayDoors(db: Database, plans: readonly PodPlan[]): GatewayDoor[] {
  return plans.flatMap((plan) =>
    objects('Gateway')
      .all(db)
      .filter(({ spec }) => plan.proxy?.role === 'gateway' && selects(spec.selector, plan.proxy.labels))
      .flatMap((gateway) => doorsOf(db, plan, gateway)),
  );
}

export function gatewayRequests(db: Database, plans: readonly PodPlan[]): GatewayRequest[] {
  const requests = gatewayDoors(db, plans).map(({ route, ...door }) => ({ ...door, path: pathFor(route) }));
  return uniqueBy(requests, (request) => JSON.stringify(request));
}

/** A request from some sidecar's workload to an HTTP Service of other pods. */
export function workloadRequest(db: Database, plans: readonly PodPlan[]): { from: string; url: string } | undefined {
  const sidecars = plans.filter(({ proxy }) => proxy?.role === 'sidecar');
  for (const { metadata, spec } of objects('Service').all(db)) {
    const port = spec.ports?.find(({ name, appProtocol }) => /^(http(-|$)|$)/.test(appProtocol ?? name ?? ''))?.port;
    const backs = ({ namespace, proxy }: PodPlan): boolean =>
      namespace === metadata.namespace && spec.selector !== undefined && selects(spec.selector, proxy?.labels);
    const caller = sidecars.find((plan) => !backs(plan));
    if (!port || !caller || !sidecars.some(backs)) continue;
    const host = caller.namespace === metadata.namespace ? metadata.name : `${metadata.name}.${metadata.namespace}`;
    return { from: caller.id, url: `http://${host}:${port}/` };
  }
  return undefined;
}
