import type { Service, ServicePort } from '../mesh/service.ts';

interface StatSubject {
  readonly port: Pick<ServicePort, 'name' | 'port'>;
  readonly subset?: string;
  /** `unread` leaves its placeholder as it is. */
  readonly targetPort?: number | 'unread';
}

/** Fills in a pattern such as the mesh setting `outboundClusterStatName`. */
export function statName(
  pattern: string,
  { host, name, namespace, registry }: Pick<Service, 'host' | 'name' | 'namespace' | 'registry'>,
  { port, subset = '', targetPort = 0 }: StatSubject,
): string {
  const values: Readonly<Record<string, string | number>> = {
    SERVICE: registry === 'kubernetes' ? `${name}.${namespace}` : host,
    SERVICE_NAME: registry === 'kubernetes' ? name : host,
    SERVICE_FQDN: host,
    SERVICE_PORT: port.port,
    SERVICE_PORT_NAME: port.name,
    SUBSET_NAME: subset,
    ...(targetPort !== 'unread' && { TARGET_PORT: targetPort }),
  };
  return Object.entries(values).reduce((text, [key, value]) => text.split(`%${key}%`).join(String(value)), pattern);
}
