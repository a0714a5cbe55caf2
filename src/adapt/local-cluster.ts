import { type HostPort, isLoopback } from '../base/address.ts';
import { present } from '../base/collections.ts';
import { any, typeNameOf } from '../envoy/any.ts';
import type { Cluster, ClusterLoadAssignment, TransportSocket } from '../envoy/types.ts';
import { localizeEndpoints } from './local-endpoints.ts';
import { localizeFields } from './local-fields.ts';
import { LOOPBACK, type LocalPod, SWITCH_FIELD } from './local-pod.ts';

const PLAINTEXT: TransportSocket = {
  name: 'envoy.transport_sockets.raw_buffer',
  typedConfig: any('envoy.extensions.transport_sockets.raw_buffer.v3.RawBuffer', {}),
};

/** Asks the switch for each endpoint with a CONNECT. */
const connectFirst = (transportSocket: TransportSocket): TransportSocket => ({
  name: 'envoy.transport_sockets.http_11_proxy',
  typedConfig: any('envoy.extensions.transport_sockets.http_11_proxy.v3.Http11ProxyUpstreamTransport', {
    transportSocket,
  }),
});

function wrapSockets(cluster: Cluster, wrap: (socket: TransportSocket) => TransportSocket): Cluster {
  return {
    ...cluster,
    transportSocket: wrap(cluster.transportSocket ?? PLAINTEXT),
    transportSocketMatches: cluster.transportSocketMatches?.map((match) => ({
      ...match,
      transportSocket: wrap(match.transportSocket ?? PLAINTEXT),
    })),
  };
}

function staticCluster(cluster: Cluster, loadAssignment: ClusterLoadAssignment | undefined): Cluster {
  return {
    ...cluster,
    type: 'STATIC',
    clusterType: undefined,
    lbPolicy: cluster.lbPolicy === 'CLUSTER_PROVIDED' ? undefined : cluster.lbPolicy,
    originalDstLbConfig: undefined,
    cleanupInterval: undefined,
    loadAssignment,
  };
}

export const onlyEndpoint = (clusterName: string | undefined, { host, port }: HostPort): ClusterLoadAssignment => ({
  clusterName,
  endpoints: [{ lbEndpoints: [{ endpoint: { address: { socketAddress: { address: host, portValue: port } } } }] }],
});

/** Hands each connection to the switch, with a PROXY header that names its original destination. */
function passThrough(cluster: Cluster, pod: LocalPod, toApplication: boolean, port: number | undefined): Cluster {
  const addedTlvs = present([
    toApplication && { type: SWITCH_FIELD.toApplication, value: btoa('1') },
    port !== undefined && { type: SWITCH_FIELD.portOverride, value: btoa(String(port)) },
  ]);
  const toSwitch = staticCluster(cluster, onlyEndpoint(cluster.name, { host: LOOPBACK, port: pod.switchPort }));
  return wrapSockets(toSwitch, (transportSocket) => ({
    name: 'envoy.transport_sockets.upstream_proxy_protocol',
    typedConfig: any('envoy.extensions.transport_sockets.proxy_protocol.v3.ProxyProtocolUpstreamTransport', {
      config: { version: 'V2', addedTlvs: addedTlvs.length ? addedTlvs : undefined },
      transportSocket,
    }),
  }));
}

/** The pod's own port that an inbound cluster leads to: the one in its name, or a Sidecar's `defaultEndpoint`. */
function applicationPort(cluster: Cluster): number | undefined {
  const named = /^inbound\|(\d+)\|/.exec(cluster.name ?? '')?.[1];
  if (!named) return undefined;
  if (cluster.type === 'ORIGINAL_DST') return cluster.originalDstLbConfig?.upstreamPortOverride ?? Number(named);
  const address = cluster.loadAssignment?.endpoints?.[0]?.lbEndpoints?.[0]?.endpoint?.address?.socketAddress;
  return address?.address && isLoopback(address.address) ? address.portValue : undefined;
}

const resolvesNames = ({ type, clusterType }: Cluster): boolean =>
  type === 'STRICT_DNS' ||
  type === 'LOGICAL_DNS' ||
  typeNameOf(clusterType?.typedConfig?.['@type'] ?? '') === 'envoy.extensions.clusters.dns.v3.DnsCluster';

/**
 * Sends a cluster's connections through the pod's switch, which alone resolves names and dials beyond loopback.
 * The cluster loses its source address, so the bootstrap's holds: from there, nothing but loopback can be reached.
 */
export function localizeCluster(original: Cluster, pod: LocalPod): Cluster {
  let cluster: Cluster = { ...original, upstreamBindConfig: undefined };
  const port = applicationPort(cluster);
  const app = port === undefined ? undefined : pod.apps[port];
  if (app) {
    cluster = staticCluster(cluster, onlyEndpoint(cluster.name, app));
  } else if (cluster.type === 'ORIGINAL_DST') {
    const toApplication = port !== undefined || (cluster.name ?? '').startsWith('InboundPassthroughCluster');
    return passThrough(cluster, pod, toApplication, cluster.originalDstLbConfig?.upstreamPortOverride);
  }
  const resolved = resolvesNames(cluster);
  if (cluster.clusterType && !resolved) return { ...localizeFields(cluster), dnsLookupFamily: 'V4_ONLY' };
  const loadAssignment = cluster.loadAssignment && localizeEndpoints(cluster.loadAssignment, pod, resolved);
  return wrapSockets(resolved ? staticCluster(cluster, loadAssignment) : { ...cluster, loadAssignment }, connectFirst);
}
