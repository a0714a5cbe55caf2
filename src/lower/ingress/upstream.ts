// Where requests go, and the objects that a gateway needs to send them there.
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { present } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { from, type Origin, type Source } from '../../base/origin.ts';
import type { ServicePortName } from '../../resources/ingress.ts';
import type { Istio } from '../../resources/istio.ts';
import type { Resource, ResourceOf } from '../../resources/kinds.ts';
import { objects } from '../../resources/objects.ts';
import type { IngressGateway } from './gateways.ts';
import { digest, lowered, type Subset } from './lowered.ts';
import { clusterOptions } from './settings.ts';

/** How to connect: a subset without a name or labels. */
export type Policy = Pick<Subset, 'trafficPolicy' | 'healthChecks'>;

export interface Upstream {
  readonly host: string;
  readonly port: number;
  /** A name or an address that the mesh does not know. `host` is then made up. */
  readonly outside?: string;
  readonly policy?: Policy;
}

const SUFFIX = '.svc.cluster.local';

export const serviceHostOf = (name: string, namespace: string): string => `${name}.${namespace}${SUFFIX}`;

export function portNumberOf(service: ResourceOf<'Service'> | undefined, port: number | string): number | undefined {
  return typeof port === 'number' ? port : service?.spec.ports?.find(({ name }) => name === port)?.port;
}

const entriesFor = objects('ServiceEntry').index(({ spec, loweredFrom }) => (loweredFrom ? [] : (spec.hosts ?? [])));

/** On a cluster these lead to the gateway's own admin port, or to its node. */
function isGatewaysOwn(host: string): boolean {
  if (!ipaddr.isValid(host)) return host === 'localhost' || host.endsWith('.localhost');
  return ['loopback', 'linkLocal', 'unspecified'].includes(ipaddr.process(host).range());
}

/** By a name that a pod would look up. None for one that an Ingress may not send to. */
export function upstreamNamed(db: Database, written: string, port: number): Upstream | undefined {
  const host = written.replace(/\.$/, '');
  const [, name = '', namespace, suffix] = /^([^.]+)\.([^.]+)(\.svc(?:\.cluster\.local)?)?$/.exec(host) ?? [];
  if (namespace && (suffix || objects('Service').named(db, namespace, name))) {
    return { host: serviceHostOf(name, namespace), port };
  }
  if (entriesFor(db, host).some(({ spec }) => spec.ports?.some(({ number }) => number === port))) return { host, port };
  if (clusterOptions(db) && isGatewaysOwn(host)) return undefined;
  return { host: `to-${digest([host, port])}.ingress.invalid`, port, outside: host };
}

/** None for a port name that the Service lacks. */
export function upstreamOf(db: Database, namespace: string, named: ServicePortName): Upstream | undefined {
  const service = objects('Service').named(db, namespace, named.name);
  const port = portNumberOf(service, named.port);
  if (!port) return undefined;
  const alias = service?.spec.type === 'ExternalName' && service.spec.externalName;
  return alias ? upstreamNamed(db, alias, port) : { host: serviceHostOf(named.name, namespace), port };
}

export function withPolicy(upstream: Upstream, ...policies: readonly (Policy | undefined)[]): Upstream {
  const given = present([upstream.policy, ...policies]);
  if (!given.length) return upstream;
  const trafficPolicy = Object.assign({}, ...given.map((each) => each.trafficPolicy));
  const checks = given.findLast((each) => each.healthChecks)?.healthChecks;
  const healthChecks = checks?.map((check) => ({ ...check, ports: [upstream.port] }));
  return { ...upstream, policy: { trafficPolicy, healthChecks } };
}

/** As in ingress-nginx and ALB, a backend's certificate is not checked. */
export const overTls = (sni?: string): NonNullable<Policy['trafficPolicy']> => ({
  tls: { mode: 'SIMPLE', insecureSkipVerify: true, sni: sni && !isIP(sni) ? sni : undefined },
});

/** Named after its content, so that Ingresses which disagree about one Service each get their way. */
export const subsetName = ({ policy }: Upstream): string | undefined => policy && `ingress-${digest(policy)}`;

export function destinationOf(upstream: Upstream, source: Source): Istio<'istio.networking.v1alpha3.Destination'> {
  return from(source, { host: upstream.host, port: { number: upstream.port }, subset: subsetName(upstream) });
}

export function objectsFor(upstream: Upstream, { namespace, selector }: IngressGateway, origin: Origin): Resource[] {
  const { host, port, outside, policy } = upstream;
  const named = (content: unknown): { name: string; namespace: string } => ({
    name: `ingress:${host}:${digest(content)}`,
    namespace,
  });
  return present<Resource>([
    outside !== undefined &&
      lowered('ServiceEntry', named(port), origin, {
        spec: {
          hosts: [host],
          exportTo: ['.'],
          ports: [{ number: port, name: 'http', protocol: 'HTTP' }],
          resolution: isIP(outside) ? 'STATIC' : 'DNS',
          endpoints: [{ address: outside }],
        },
      }),
    policy &&
      lowered('DestinationRule', named([policy, selector]), origin, {
        spec: {
          host,
          workloadSelector: { matchLabels: selector },
          subsets: [{ name: subsetName(upstream), ...policy }],
        },
      }),
  ]);
}
