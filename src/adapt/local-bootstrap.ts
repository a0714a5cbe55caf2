import { isLoopback } from '../base/address.ts';
import type { Bootstrap, Envoy } from '../envoy/types.ts';
import { localizeCluster } from './local-cluster.ts';
import { localizeListener } from './local-listener.ts';
import { LOOPBACK, type LocalPod } from './local-pod.ts';
import { mapItems } from './rewrite.ts';

/**
 * The kernel routes nothing from this address off the machine, whatever a cluster of any type tries to dial.
 * IPv6 has no such address: Linux does send packets from `::1`. So Envoy dials IPv4 alone.
 */
const FROM_LOOPBACK = { sourceAddress: { address: LOOPBACK, portValue: 0 } };

export const adminSocket = (socketFolder: string): string => `${socketFolder}/admin`;

/** A statsd sink sends UDP from a socket of its own, which the switch cannot carry or check. */
function staysOnLoopback({ typedConfig }: Envoy<'envoy.config.metrics.v3.StatsSink'>): boolean {
  const host = (typedConfig?.address as Envoy<'envoy.config.core.v3.Address'> | undefined)?.socketAddress?.address;
  return host === undefined || isLoopback(host);
}

/** Comes after BOOTSTRAP patches, so that what they add stays on this machine too. */
export function localizeBootstrap(bootstrap: Bootstrap, pod: LocalPod): Bootstrap {
  const { admin, clusterManager, staticResources } = bootstrap;
  return {
    ...bootstrap,
    admin: { ...admin, address: { pipe: { path: adminSocket(pod.socketFolder) } } },
    clusterManager: { ...clusterManager, upstreamBindConfig: FROM_LOOPBACK },
    statsSinks: mapItems(bootstrap.statsSinks, (sink) => (staysOnLoopback(sink) ? sink : undefined)),
    staticResources: {
      ...staticResources,
      listeners: mapItems(staticResources?.listeners, (listener) => localizeListener(listener, pod)),
      clusters: mapItems(staticResources?.clusters, (cluster) => localizeCluster(cluster, pod)),
    },
  };
}
