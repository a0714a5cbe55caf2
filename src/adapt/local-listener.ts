import { any, typeNameOf } from '../envoy/any.ts';
import type { Listener, ListenerFilter } from '../envoy/types.ts';
import { withAccessLogAt } from './local-access-log.ts';
import { localizeFields } from './local-fields.ts';
import { ANY_ADDRESS, LOOPBACK, type LocalPod, listenerSocket } from './local-pod.ts';
import { probeListener } from './local-probe.ts';

const READ_ADDRESSES: ListenerFilter = {
  name: 'glassmesh.switch',
  typedConfig: any('envoy.extensions.filters.listener.proxy_protocol.v3.ProxyProtocol', {}),
};

/** Filters that ask the kernel for what the switch's header has already said. */
const KERNEL_FILTERS = new Set([
  'envoy.extensions.filters.listener.original_dst.v3.OriginalDst',
  'envoy.extensions.filters.listener.original_src.v3.OriginalSrc',
]);

/**
 * A listener that binds moves to a Unix socket, where the switch tells it each connection's addresses in a PROXY header.
 * Unlike a port, the socket cannot be taken already, is closed to other users, and is unknown to connection tracking,
 * whose answer would replace the address in the header.
 */
export function localizeListener(original: Listener, pod: LocalPod): Listener {
  const logged = pod.accessLog ? withAccessLogAt(original, pod.accessLog) : original;
  const listener = localizeFields(pod.probe ? probeListener(logged, pod.probe) : logged);
  const address = listener.address?.socketAddress;
  if (!address || listener.bindToPort === false || listener.deprecatedV1?.bindToPort === false) return listener;
  if (address.protocol === 'UDP') {
    const socketAddress = { protocol: address.protocol, address: LOOPBACK, portValue: 0 };
    return { ...listener, address: { socketAddress }, additionalAddresses: undefined };
  }
  const bound = { host: address.address ?? ANY_ADDRESS, port: address.portValue ?? 0 };
  const ownFilters = (listener.listenerFilters ?? []).filter(
    ({ typedConfig }) => !KERNEL_FILTERS.has(typeNameOf(typedConfig?.['@type'] ?? '')),
  );
  return {
    ...listener,
    address: { pipe: { path: listenerSocket(pod.socketFolder, bound) } },
    statPrefix: listener.statPrefix ?? `${bound.host}_${bound.port}`,
    listenerFilters: [READ_ADDRESSES, ...ownFilters],
    // These are for IP sockets alone.
    additionalAddresses: undefined,
    socketOptions: undefined,
    tcpKeepalive: undefined,
    transparent: undefined,
    freebind: undefined,
    tcpFastOpenQueueLength: undefined,
    enableMptcp: undefined,
  };
}
