// Requests made up from the input: one for each route and each Service port.
import { unique, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { qualifyHost, serviceHost } from '../../mesh/host.ts';
import { selects } from '../../mesh/labels.ts';
import { objects } from '../../mesh/objects.ts';
import { isTcp, isTls, parseProtocol, protocolOfPort } from '../../mesh/protocol.ts';
import type { ResourceOf } from '../../resources/kinds.ts';
import type { Protocol } from '../../resources/protocol.ts';
import { isLinkLocal } from '../../server/dial.ts';
import type { PodPlan } from '../pod-plan.ts';
import { gatewayDoors } from '../sample-requests.ts';
import type { Model } from './model.ts';
import { callOf, type Request } from './request.ts';
import { routeSamples, type Sample } from './route-samples.ts';

/** One port of a Service or a ServiceEntry. */
export interface Target {
  readonly namespace: string;
  readonly samples: readonly Sample[];
  isBackedBy(plan: PodPlan): boolean;
}

const distinct = <Item>(items: readonly Item[]): Item[] => uniqueBy(items, (item) => JSON.stringify(item));

const withPort = (origin: string, port: number): string =>
  port === (origin.startsWith('https') ? 443 : 80) ? origin : `${origin}:${port}`;

/** Which port of which gateway carries a TCP or TLS route is left to the trace. */
function streamSamples(model: Model): Request[] {
  const routes = objects('VirtualService')
    .all(model.db)
    .filter(({ spec }) => spec.gateways?.some((name) => name !== 'mesh'));
  const names = unique(
    routes.flatMap(({ spec }) => (spec.tls ?? []).flatMap(({ match }) => match?.[0]?.sniHosts?.[0] ?? [])),
  );
  const hasTcp = routes.some(({ spec }) => spec.tcp);
  const requests = model.plans.flatMap(({ id: from, gatewayPorts }) =>
    [...gatewayPorts.keys()].flatMap((port) =>
      [
        ...(hasTcp ? [`tcp://localhost:${port}`] : []),
        ...names.map((name) => `${withPort(`https://${name.replace('*', 'www')}`, port)}/`),
      ].map((url) => ({ from, url })),
    ),
  );
  return requests.filter((request) => {
    const { outcome } = model.trace(request) ?? {};
    // On a port of plain TCP, TLS would pass too.
    return (
      outcome?.status === null &&
      (request.url.startsWith('tcp') ||
        model.trace({ ...request, url: `tcp://localhost:${callOf(request).target.port}` })?.outcome.status !== null)
    );
  });
}

export function gatewaySamples(model: Model): Request[] {
  const http = gatewayDoors(model.db, model.plans).flatMap(
    ({ gateway, servicePort, secure, host = 'localhost', route }) =>
      routeSamples(model.db, withPort(`http${secure ? 's' : ''}://${host}`, servicePort), route).map((each) => ({
        from: gateway,
        ...each,
      })),
  );
  return distinct([...http, ...streamSamples(model)]);
}

/** Clouds keep credentials there, so no request is made up for it. */
const leadsToLinkLocal = ({
  spec: { hosts = [], addresses = [], endpoints = [] },
}: ResourceOf<'ServiceEntry'>): boolean =>
  [...hosts, ...addresses, ...endpoints.map(({ address = '' }) => address)].some((address) =>
    isLinkLocal(address.replace(/\/.*/, '')),
  );

const routesFor = objects('VirtualService').index(({ spec: { hosts = [], gateways = ['mesh'] }, metadata }) =>
  gateways.includes('mesh') ? hosts.map((host) => qualifyHost(host, metadata.namespace)) : [],
);

function portSamples(db: Database, host: string, written: string, port: number, protocol: Protocol): Sample[] {
  if (protocol === 'UDP') return [];
  if (isTls(protocol)) return [{ url: `https://${written}:${port}/` }];
  if (isTcp(protocol)) return [{ url: `tcp://${written}:${port}` }];
  const origin = `${protocol === 'GRPC' ? 'grpc' : 'http'}://${written}${port === 80 ? '' : `:${port}`}`;
  const routed = routesFor(db, host).flatMap((route) => routeSamples(db, origin, route));
  return routed.length ? distinct(routed) : [{ url: `${origin}/` }];
}

export function meshTargets({ db }: Model): Target[] {
  const services = objects('Service')
    .all(db)
    .flatMap(({ metadata: { name, namespace }, spec }) =>
      (spec.ports ?? []).map(
        (port): Target => ({
          namespace,
          samples: portSamples(
            db,
            serviceHost(name, namespace),
            `${name}.${namespace}`,
            port.port,
            protocolOfPort(port),
          ),
          isBackedBy: (plan) =>
            plan.namespace === namespace && !!spec.selector && selects(spec.selector, plan.proxy?.labels),
        }),
      ),
    );
  const entries = objects('ServiceEntry')
    .all(db)
    .filter((entry) => !leadsToLinkLocal(entry))
    .flatMap(({ metadata: { namespace }, spec }) =>
      (spec.hosts ?? []).flatMap((host) =>
        (spec.ports ?? []).map(
          ({ number = 0, protocol }): Target => ({
            namespace,
            samples: portSamples(db, host, host.replace('*', 'www'), number, parseProtocol(protocol)),
            isBackedBy: (plan) =>
              plan.namespace === namespace &&
              !!spec.workloadSelector &&
              selects(spec.workloadSelector.labels, plan.proxy?.labels),
          }),
        ),
      ),
    );
  return [...services, ...entries];
}

/** The sidecars that could call a target: its neighbours first, and its own pods last. Replicas count once. */
export function callersOf({ plans }: Model, target: Pick<Target, 'namespace' | 'isBackedBy'>): string[] {
  const rank = (plan: PodPlan): number => (target.isBackedBy(plan) ? 2 : Number(plan.namespace !== target.namespace));
  const sidecars = plans.filter(({ proxy }) => proxy?.role === 'sidecar').sort((a, b) => rank(a) - rank(b));
  return uniqueBy(sidecars, ({ namespace, proxy }) =>
    JSON.stringify([namespace, proxy?.serviceAccount, proxy?.labels]),
  ).map(({ id }) => id);
}
