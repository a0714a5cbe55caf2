import type { Database } from '../../base/database.ts';
import { field } from '../../base/origin.ts';
import { firewall, intern } from '../../base/query.ts';
import { endpointAddresses } from '../../mesh/endpoints.ts';
import { isIp } from '../../mesh/ip.ts';
import { isHttp, isTcp } from '../../mesh/protocol.ts';
import type { Service, ServicePort } from '../../mesh/service.ts';
import { addressesOf, type Client, commonClient, loopbackAddresses, wildcardAddresses } from '../client.ts';
import { type Egress, egressServices } from '../egress.ts';
import { interceptionMode, type ResolvedProxy } from '../proxy.ts';
import { type HttpChain, streamChains, type Tenant } from './outbound-chains.ts';
import { type Applicant, type OutboundListener, Slot } from './outbound-slot.ts';
import { isReserved, mayOpenSocket, type PortLimits, portLimitsOf } from './port-limits.ts';

type Addresses = OutboundListener['addresses'];

/** All that a sidecar's outbound listeners depend on. */
export interface OutboundView {
  readonly client: Client;
  readonly limits: PortLimits;
  /** Nothing is redirected to the proxy, so applications dial its listeners on loopback. */
  readonly uncaptured: boolean;
  /** Set only for a pod behind a headless service, which needs no listener for itself. */
  readonly ownAddress?: string;
}

/** A headless service is dialled at its endpoints, so each of them gets a listener for what is not surely HTTP. */
function endpointListenerAddresses(
  db: Database,
  client: Client,
  service: Service,
  port: ServicePort,
): readonly string[] | undefined {
  if (service.resolution !== 'passthrough' || !(isTcp(port.protocol) || port.protocol === 'AUTO')) return undefined;
  if (addressesOf(db, client, service).length) return undefined;
  const addresses = endpointAddresses(db, service, port.port);
  const hasNoWorkloads = service.registry === 'entry' && !addresses.length && !service.selector;
  return hasNoWorkloads ? undefined : addresses.filter(isIp);
}

const endpointsListenedFor = firewall('headless addresses', (db, client: Client): ReadonlySet<string> => {
  const services = (client.scope.egress ?? []).flatMap((egress) => egressServices(db, egress));
  return new Set(
    services.flatMap((service) =>
      service.ports.flatMap((port) => endpointListenerAddresses(db, client, service, port) ?? []),
    ),
  );
});

export function outboundViewOf(db: Database, proxy: ResolvedProxy): OutboundView {
  const client = commonClient(db, proxy.client);
  return intern(db, {
    client,
    limits: portLimitsOf(db, proxy),
    uncaptured: interceptionMode(proxy) === 'NONE',
    ownAddress: proxy.ips.slice(0, 1).find((ip) => endpointsListenedFor(db, client).has(ip)),
  });
}

/** Where a service is dialled: at its own addresses, or for a CIDR range or none, anywhere. */
function serviceAddresses(
  db: Database,
  client: Client,
  service: Service,
): { addresses: Addresses; ranges?: readonly string[] } {
  const [main, ...others] = addressesOf(db, client, service);
  if (main?.includes('/')) return { addresses: wildcardAddresses(client.family), ranges: [main, ...others] };
  if (main) return { addresses: [main, ...others] };
  return { addresses: service.registry === 'entry' ? wildcardAddresses(client.family) : ['0.0.0.0'] };
}

function applicantFor(
  db: Database,
  { client, limits, uncaptured }: OutboundView,
  use: Pick<Tenant, 'egress' | 'service' | 'port'>,
  bind: Addresses | undefined,
): Applicant {
  const { egress, service, port } = use;
  const { protocol } = port;
  const own = isHttp(protocol)
    ? { addresses: wildcardAddresses(client.family) }
    : serviceAddresses(db, client, service);
  const addresses = bind ?? own.addresses;
  const onWildcard = addresses[0] === limits.wildcard;
  const detects = isHttp(protocol) ? onWildcard && protocol !== 'HTTP_PROXY' : !isTcp(protocol);
  const httpChain = (): HttpChain => ({
    routeName: !port.port
      ? addresses[0]
      : isHttp(protocol) || onWildcard
        ? `${port.port}`
        : `${service.host}:${port.port}`,
    protocol,
    detected: detects,
  });
  const tenant = (): Tenant => ({
    ...use,
    client,
    ranges: bind ? undefined : own.ranges,
    needsSni: own.ranges !== undefined || (onWildcard && own.addresses[0] === limits.wildcard),
  });
  return {
    listener: { addresses, port: port.port, opensSocket: uncaptured || egress.uncaptured === true },
    protocol,
    detects,
    chains: () => [...(isHttp(protocol) ? [] : streamChains(db, tenant())), ...(isTcp(protocol) ? [] : [httpChain()])],
    source: [port, field(service, 'host', 'addresses', 'resolution', 'exportTo'), egress],
  };
}

function* applicantsOf(db: Database, view: OutboundView, egress: Egress): Iterable<Applicant> {
  const { client, limits } = view;
  const opensSocket = view.uncaptured || egress.uncaptured;
  const bind: Addresses | undefined = egress.bind
    ? [egress.bind]
    : opensSocket
      ? loopbackAddresses(client.family)
      : undefined;
  for (const service of egressServices(db, egress)) {
    if (service.resolution === 'alias') continue;
    for (const port of egress.port ? [egress.port] : service.ports) {
      if (port.protocol === 'UDP' || isReserved(limits, bind?.[0], port)) continue;
      if (opensSocket && !mayOpenSocket(limits, port.port)) continue;
      const use = { egress, service, port };
      const endpoints = bind || egress.port ? undefined : endpointListenerAddresses(db, client, service, port);
      if (!endpoints) yield applicantFor(db, view, use, bind);
      for (const address of endpoints ?? [])
        if (address !== view.ownAddress) yield applicantFor(db, view, use, [address]);
    }
  }
}

export const outboundListeners = firewall(
  'outbound listener plans',
  (db, view: OutboundView): readonly OutboundListener[] => {
    const slots = new Map<string, Slot>();
    for (const egress of view.client.scope.egress ?? []) {
      if (!egress.port) for (const slot of slots.values()) slot.locked = true;
      for (const applicant of applicantsOf(db, view, egress)) {
        const key = `${applicant.listener.addresses[0]} ${applicant.listener.port}`;
        const slot = slots.get(key);
        if (slot) slot.offer(applicant);
        else slots.set(key, new Slot(applicant));
      }
    }
    return [...slots.values()].map(({ listener }) => listener);
  },
);
