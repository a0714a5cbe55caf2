import { isLoopback } from '../base/address.ts';
import { any } from '../envoy/any.ts';
import type { ClusterLoadAssignment, Envoy } from '../envoy/types.ts';
import { isIpAddress, LOOPBACK, type LocalPod } from './local-pod.ts';
import { mapItems, withFields } from './rewrite.ts';

type LbEndpoint = Envoy<'envoy.config.endpoint.v3.LbEndpoint'>;

/** Envoy needs an IP for each endpoint. These, from a reserved range, are never dialled. */
const placeholder = (index: number): string => `240.242.${(index >> 8) & 255}.${index & 255}`;

function localizeEndpoint(lbEndpoint: LbEndpoint, pod: LocalPod, index: number, resolved: boolean): LbEndpoint {
  const { endpoint, metadata } = lbEndpoint;
  const socketAddress = endpoint?.address?.socketAddress;
  const host = socketAddress?.address;
  if (!endpoint || !host) return lbEndpoint;
  const at = (address: string, hostname: string | undefined): LbEndpoint['endpoint'] => ({
    ...endpoint,
    address: { socketAddress: { ...socketAddress, address, resolverName: undefined } },
    additionalAddresses: undefined,
    hostname,
  });
  if (isLoopback(host) && !host.includes(':')) {
    const hostname = endpoint.hostname ?? (resolved ? host : undefined);
    return { ...lbEndpoint, endpoint: at(isIpAddress(host) ? host : LOOPBACK, hostname) };
  }
  const switchAddress = any('envoy.config.core.v3.Address', {
    socketAddress: { address: LOOPBACK, portValue: pod.switchPort },
  });
  return {
    ...lbEndpoint,
    // Envoy's CONNECT names the endpoint's hostname if it has one, and else its address.
    endpoint: isIpAddress(host)
      ? at(host, resolved && !host.includes(':') ? host : undefined)
      : at(placeholder(index), host),
    metadata: {
      ...metadata,
      typedFilterMetadata: {
        ...metadata?.typedFilterMetadata,
        'envoy.http11_proxy_transport_socket.proxy_address': switchAddress,
      },
    },
  };
}

/**
 * Envoy dials an endpoint on IPv4 loopback itself, and asks the switch for any other, names included.
 * `resolved` is for a DNS cluster, whose endpoints have their names as hostnames.
 */
export function localizeEndpoints(
  assignment: ClusterLoadAssignment,
  pod: LocalPod,
  resolved = false,
): ClusterLoadAssignment {
  let count = 0;
  return withFields(assignment, {
    endpoints: mapItems(assignment.endpoints, (locality) =>
      withFields(locality, {
        lbEndpoints: mapItems(locality.lbEndpoints, (endpoint) => localizeEndpoint(endpoint, pod, ++count, resolved)),
      }),
    ),
  });
}
