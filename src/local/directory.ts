// What a cluster's DNS and kube-proxy know.
import { isIP } from 'node:net';
import type { HostPort } from '../adapt/local-pod.ts';
import type { Database } from '../base/database.ts';
import { CLUSTER_DOMAIN, serviceHost } from '../mesh/host.ts';
import { objects } from '../mesh/objects.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import type { SliceEndpoint } from '../resources/kubernetes.ts';
import { canonicalHost } from './sockets.ts';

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

const anyOf = <Item>(items: readonly Item[]): Item | undefined => items[Math.floor(Math.random() * items.length)];

function podAddress(db: Database, service: Service, hostname?: string): string | undefined {
  const endpoints = slicesOf(db, service).flatMap(readyEndpoints);
  return anyOf(endpoints.filter((endpoint) => !hostname || endpoint.hostname === hostname))?.addresses[0];
}

function recordOf(db: Database, name: string): string | undefined {
  const [service] = servicesNamed(db, name);
  if (service) return service.spec.externalName ?? clusterIps(service)[0] ?? podAddress(db, service);
  const [label = '', ...rest] = name.split('.');
  const [parent] = servicesNamed(db, rest.join('.'));
  if (parent) return podAddress(db, parent, label);
  const ip = label.replaceAll('-', '.');
  return name.endsWith(`.pod.${CLUSTER_DOMAIN}`) && isIP(ip) ? ip : undefined;
}

const LONGEST_ALIAS_CHAIN = 8;

/** What a name means to a pod of `namespace`: an address, or the name that is left to look up outside the cluster. */
export function resolveInCluster(db: Database, name: string, namespace: string): string {
  const search = name.endsWith('.')
    ? []
    : [`${namespace}.svc.${CLUSTER_DOMAIN}`, `svc.${CLUSTER_DOMAIN}`, CLUSTER_DOMAIN];
  let host = name.replace(/\.$/, '');
  for (let aliases = 0; aliases < LONGEST_ALIAS_CHAIN && !isIP(host); aliases++) {
    const candidates = aliases ? [host] : [...search.map((domain) => `${host}.${domain}`), host];
    const record = candidates.map((candidate) => recordOf(db, candidate)).find(Boolean);
    if (!record) break;
    host = canonicalHost(record).replace(/\.$/, '');
  }
  return host;
}

/** The address that a ServiceEntry gives a host. */
export function entryAddress(db: Database, host: string): string | undefined {
  const addresses = entriesNamed(db, host).flatMap(({ spec }) => spec.addresses ?? []);
  const address = addresses.map((cidr) => cidr.replace(/\/(32|128)$/, '')).find((ip) => isIP(ip));
  return address && canonicalHost(address);
}

/** One ready endpoint, if `destination` is a Service's address. Any other destination stays as it is. */
export function balance(db: Database, destination: HostPort): HostPort {
  const [service] = servicesAt(db, destination.host);
  if (!service) return destination;
  const servicePort = service.spec.ports?.find(({ port, protocol }) => port === destination.port && protocol === 'TCP');
  const endpoints = slicesOf(db, service).flatMap((slice) => {
    const port = servicePort && slice.ports?.find(({ name }) => (name ?? '') === (servicePort.name ?? ''))?.port;
    return port
      ? readyEndpoints(slice).map(({ addresses }) => ({ host: canonicalHost(addresses[0] ?? ''), port }))
      : [];
  });
  const { name, namespace } = service.metadata;
  const endpoint = anyOf(endpoints);
  if (!endpoint) throw new Error(`Service ${name}.${namespace} has no ready endpoint for port ${destination.port}`);
  return endpoint;
}
