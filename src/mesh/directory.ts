// What a cluster's DNS and kube-proxy know.

import { isIP } from 'node:net';
import type { HostPort } from '../base/address.ts';
import type { Database } from '../base/database.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import type { SliceEndpoint } from '../resources/kubernetes.ts';
import { CLUSTER_DOMAIN, serviceHost } from './host.ts';
import { canonicalHost } from './ip.ts';
import { objects } from './objects.ts';

type Service = ResourceOf<'Service'>;
type Slice = ResourceOf<'EndpointSlice'>;

export const clusterIps = ({ spec }: Service): string[] =>
  (spec.clusterIPs ?? [spec.clusterIP ?? '']).filter((ip) => isIP(ip)).map(canonicalHost);

const servicesAt = objects('Service').index(clusterIps);
const servicesNamed = objects('Service').index(({ metadata }) => [serviceHost(metadata.name, metadata.namespace)]);
const entriesNamed = objects('ServiceEntry').index(({ spec }) => (spec.hosts ?? []).map(canonicalHost));
const slicesByService = objects('EndpointSlice').index(({ metadata }) => [
  `${metadata.namespace}/${metadata.labels?.['kubernetes.io/service-name']}`,
]);

const slicesOf = (db: Database, { metadata }: Service): readonly Slice[] =>
  slicesByService(db, `${metadata.namespace}/${metadata.name}`);

const readyEndpoints = (slice: Slice): SliceEndpoint[] =>
  (slice.endpoints ?? []).filter(({ conditions }) => conditions?.ready !== false);

function podAddresses(db: Database, service: Service, hostname?: string): string[] {
  const endpoints = slicesOf(db, service).flatMap(readyEndpoints);
  return endpoints.flatMap((endpoint) =>
    !hostname || endpoint.hostname === hostname ? endpoint.addresses.slice(0, 1) : [],
  );
}

function recordsOf(db: Database, name: string): string[] {
  const [service] = servicesNamed(db, name);
  const own = service && (service.spec.externalName ?? clusterIps(service)[0]);
  if (service) return own ? [own] : podAddresses(db, service);
  const [label = '', ...rest] = name.split('.');
  const [parent] = servicesNamed(db, rest.join('.'));
  if (parent) return podAddresses(db, parent, label);
  const ip = label.replaceAll('-', '.');
  return name.endsWith(`.pod.${CLUSTER_DOMAIN}`) && isIP(ip) ? [ip] : [];
}

/** The names that a pod of `namespace` tries for a name, in order. */
export function searchNames(name: string, namespace: string): string[] {
  if (name.endsWith('.')) return [name.slice(0, -1)];
  const domains = [`${namespace}.svc.${CLUSTER_DOMAIN}`, `svc.${CLUSTER_DOMAIN}`, CLUSTER_DOMAIN];
  return [...domains.map((domain) => `${name}.${domain}`), name];
}

const LONGEST_ALIAS_CHAIN = 8;

/** What a name means to a pod of `namespace`: addresses, or the one name that is left to look up outside the cluster. */
export function lookUp(db: Database, name: string, namespace: string): readonly [string, ...string[]] {
  let [host, others] = [name.replace(/\.$/, ''), [] as string[]];
  for (let aliases = 0; aliases < LONGEST_ALIAS_CHAIN && !isIP(host); aliases++) {
    const candidates = aliases ? [host] : searchNames(name, namespace);
    const [first, ...rest] = candidates.map((candidate) => recordsOf(db, candidate)).find(({ length }) => length) ?? [];
    if (!first) break;
    [host, others] = [canonicalHost(first).replace(/\.$/, ''), rest.map(canonicalHost)];
  }
  return [host, ...others];
}

/** The address that a ServiceEntry gives a host. */
export function entryAddress(db: Database, host: string): string | undefined {
  const addresses = entriesNamed(db, host).flatMap(({ spec }) => spec.addresses ?? []);
  const address = addresses.map((cidr) => cidr.replace(/\/(32|128)$/, '')).find((ip) => isIP(ip));
  return address && canonicalHost(address);
}

/** The Service whose address this is, and its ready endpoints for the port. */
export function behind(
  db: Database,
  destination: HostPort,
): { readonly service: Service; readonly endpoints: HostPort[] } | undefined {
  const [service] = servicesAt(db, destination.host);
  if (!service) return undefined;
  const servicePort = service.spec.ports?.find(({ port, protocol }) => port === destination.port && protocol === 'TCP');
  const endpoints = slicesOf(db, service).flatMap((slice) => {
    const port = servicePort && slice.ports?.find(({ name }) => (name ?? '') === (servicePort.name ?? ''))?.port;
    return port
      ? readyEndpoints(slice).map(({ addresses }) => ({ host: canonicalHost(addresses[0] ?? ''), port }))
      : [];
  });
  return { service, endpoints };
}
