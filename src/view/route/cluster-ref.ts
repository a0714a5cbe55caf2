import { field, from } from '../../base/origin.ts';
import type { Service } from '../../mesh/service.ts';
import type { Destination } from '../../mesh/virtual-services.ts';

/** What names an outbound cluster. */
export interface ClusterRef {
  readonly host: string;
  readonly port: number;
  readonly subset?: string;
}

/** A service's port if it has only one, since then no other can be meant. */
export function onlyPort(service: Service | undefined): number | undefined {
  return service?.ports.length === 1 ? service.ports[0]?.port : undefined;
}

export function clusterRefOf(destination: Destination, service: Service | undefined, listenerPort: number): ClusterRef {
  return from([destination, field(service, 'externalName'), destination.port ? undefined : service?.ports], {
    host: service?.externalName ?? destination.host ?? '',
    port: destination.port ? (destination.port.number ?? 0) : (onlyPort(service) ?? listenerPort),
    subset: destination.subset,
  });
}
