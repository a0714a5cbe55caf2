// Requests made up from the input: one for each route and each Service port.
import { uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { qualifyHost, serviceHost } from '../../mesh/host.ts';
import { selects } from '../../mesh/labels.ts';
import { objects } from '../../mesh/objects.ts';
import { isTcp, isTls, parseProtocol, protocolOfPort } from '../../mesh/protocol.ts';
import type { Istio } from '../../resources/istio.ts';
import type { ResourceOf } from '../../resources/kinds.ts';
import type { Protocol } from '../../resources/protocol.ts';
import type { PodPlan } from '../pod-plan.ts';
import { gatewayDoors } from '../sample-requests.ts';
import type { Model } from './model.ts';
import { callOf, type Request } from './request.ts';

type Sample = Omit<Request, 'from'>;
type Match = Istio<'istio.networking.v1alpha3.HTTPMatchRequest'>;

/** One port of a Service or a ServiceEntry. */
export interface Target {
  readonly namespace: string;
  readonly samples: readonly Sample[];
  isBackedBy(plan: PodPlan): boolean;
}

const valueFor = (match: Match['uri']): string | undefined => match?.exact ?? match?.prefix;

/** None where a condition is a regex. */
function sampleFor(origin: string, { uri, method, headers = {}, queryParams = {} }: Match): Sample[] {
  if ([uri, method, ...Object.values(headers), ...Object.values(queryParams)].some((each) => each?.regex)) return [];
  const pairs = (fields: typeof headers): string[][] =>
    Object.entries(fields).map(([name, match]) => [name, valueFor(match) ?? '1']);
  const query = pairs(queryParams).map((pair) => pair.join('='));
  const url = origin + (valueFor(uri) ?? '/') + (query.length ? `?${query.join('&')}` : '');
  const sample = {
    url,
    method: valueFor(method),
    headers: pairs(headers).length ? Object.fromEntries(pairs(headers)) : undefined,
  };
  try {
    return callOf(sample) && [sample];
  } catch {
    // No request can say it, as with a token's claim or a path with a space.
    return [];
  }
}

function routeSamples(origin: string, routes: readonly ResourceOf<'VirtualService'>[]): Sample[] {
  const rules = routes.flatMap(({ spec }) => spec.http ?? []);
  return rules.flatMap(({ match = [{}] }) => match.flatMap((each) => sampleFor(origin, each)).slice(0, 1));
}

const distinct = <Item>(items: readonly Item[]): Item[] => uniqueBy(items, (item) => JSON.stringify(item));

export function gatewaySamples({ db, plans }: Model): Request[] {
  return distinct(
    gatewayDoors(db, plans).flatMap(({ gateway, servicePort, secure, host = 'localhost', route }) => {
      const port = servicePort === (secure ? 443 : 80) ? '' : `:${servicePort}`;
      return routeSamples(`http${secure ? 's' : ''}://${host}${port}`, [route]).map((each) => ({
        from: gateway,
        ...each,
      }));
    }),
  );
}

const routesFor = objects('VirtualService').index(({ spec: { hosts = [], gateways = ['mesh'] }, metadata }) =>
  gateways.includes('mesh') ? hosts.map((host) => qualifyHost(host, metadata.namespace)) : [],
);

function portSamples(db: Database, host: string, written: string, port: number, protocol: Protocol): Sample[] {
  if (protocol === 'UDP') return [];
  if (isTls(protocol)) return [{ url: `https://${written}:${port}/` }];
  if (isTcp(protocol)) return [{ url: `tcp://${written}:${port}` }];
  const origin = `${protocol === 'GRPC' ? 'grpc' : 'http'}://${written}${port === 80 ? '' : `:${port}`}`;
  const routed = routeSamples(origin, routesFor(db, host));
  return routed.length ? distinct(routed) : sampleFor(origin, {});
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
