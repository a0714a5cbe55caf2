import { condition, field, from, type Source } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Cluster } from '../../envoy/types.ts';
import type { Service } from '../../mesh/service.ts';
import type { MeshSettings } from '../../mesh/settings.ts';
import type { ClusterClient } from '../../view/cluster-client.ts';

export type DiscoveryType = 'EDS' | 'STRICT_DNS' | 'LOGICAL_DNS' | 'ORIGINAL_DST';

export function discoveryTypeOf({ resolution }: Service, { role }: ClusterClient): DiscoveryType {
  if (resolution === 'dns') return 'STRICT_DNS';
  if (resolution === 'dns-round-robin') return 'LOGICAL_DNS';
  // A gateway's clients dialled the gateway, so it has no original destination to go on to.
  return resolution === 'passthrough' && role === 'sidecar' ? 'ORIGINAL_DST' : 'EDS';
}

const OVER_ADS = { ads: {}, initialFetchTimeout: '0s', resourceApiVersion: 'V3' } as const;

export function edsFields(serviceName: string, source: Source): Cluster {
  return from(condition(source), { edsClusterConfig: { edsConfig: OVER_ADS, ...from(source, { serviceName }) } });
}

const RESOLVER = {
  name: 'envoy.network.dns_resolver.cares',
  typedConfig: any('envoy.extensions.network.dns_resolver.cares.v3.CaresDnsResolverConfig', { udpMaxQueries: 100 }),
};

export function dnsFields(settings: MeshSettings, { family }: ClusterClient): Cluster {
  return {
    dnsLookupFamily: family === 'ipv6' ? 'V6_ONLY' : 'V4_ONLY',
    typedDnsResolverConfig: RESOLVER,
    dnsJitter: '0.100s',
    respectDnsTtl: true,
    ...from(field(settings, 'dnsRefreshRate'), { dnsRefreshRate: settings.dnsRefreshRate }),
  };
}

export function originalDestinationFields(service: Pick<Service, 'passthroughPorts'>, port: number): Cluster {
  const upstreamPortOverride = service.passthroughPorts?.[port];
  if (!upstreamPortOverride) return {};
  return from(field(service, 'passthroughPorts'), { originalDstLbConfig: { upstreamPortOverride } });
}
