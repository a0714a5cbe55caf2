import type { Database } from '../../base/database.ts';
import { isHttp } from '../../mesh/protocol.ts';
import type { ServicePort } from '../../mesh/service.ts';
import { wildcardAddresses } from '../client.ts';
import { metadataFlag, type ResolvedProxy } from '../proxy.ts';
import { capturePorts } from './settings.ts';

/** The ports on which a proxy cannot have a listener. */
export interface PortLimits {
  readonly unprivileged: boolean;
  readonly wildcard: string;
  /** The proxy itself holds these two sets on the wildcard address. */
  readonly capturing: readonly number[];
  readonly reporting: readonly number[];
}

export function portLimitsOf(db: Database, proxy: ResolvedProxy): PortLimits {
  const { outbound, inbound } = capturePorts(db);
  const { ENVOY_STATUS_PORT, ENVOY_PROMETHEUS_PORT } = proxy.metadata;
  return {
    unprivileged: metadataFlag(proxy, 'UNPRIVILEGED_POD'),
    wildcard: wildcardAddresses(proxy.family)[0],
    capturing: [outbound, inbound],
    reporting: [ENVOY_STATUS_PORT, ENVOY_PROMETHEUS_PORT].map(Number).filter(Boolean),
  };
}

export function mayOpenSocket({ unprivileged }: PortLimits, port: number): boolean {
  return !unprivileged || port === 0 || port >= 1024;
}

export function isTaken({ capturing, reporting }: PortLimits, port: number): boolean {
  return capturing.includes(port) || reporting.includes(port);
}

/** Without an address of its own, only an HTTP listener is sure to land on the wildcard. */
export function isReserved(limits: PortLimits, address: string | undefined, { port, protocol }: ServicePort): boolean {
  return (address ? address === limits.wildcard : isHttp(protocol)) && isTaken(limits, port);
}
