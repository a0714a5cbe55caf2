import type { Bootstrap } from '../envoy/types.ts';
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

/** Comes after BOOTSTRAP patches, so that what they add stays on this machine too. */
export function localizeBootstrap(bootstrap: Bootstrap, pod: LocalPod): Bootstrap {
  const { admin, clusterManager, staticResources } = bootstrap;
  return {
    ...bootstrap,
    admin: { ...admin, address: { pipe: { path: adminSocket(pod.socketFolder) } } },
    clusterManager: { ...clusterManager, upstreamBindConfig: FROM_LOOPBACK },
    staticResources: {
      ...staticResources,
      listeners: mapItems(staticResources?.listeners, (listener) => localizeListener(listener, pod)),
      clusters: mapItems(staticResources?.clusters, (cluster) => localizeCluster(cluster, pod)),
    },
  };
}
