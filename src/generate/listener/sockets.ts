import { nonEmpty } from '../../base/collections.ts';
import { field, from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy, Listener, ListenerFilter } from '../../envoy/types.ts';
import { parseRange } from '../../mesh/cidr.ts';
import type { NetworkSettings } from '../../view/listener/settings.ts';
import type { Capture } from '../../view/listener/sidecar-entrances.ts';
import { addressOf } from '../address.ts';

export type ChainMatch = Envoy<'envoy.config.listener.v3.FilterChainMatch'>;

export const MESH_HTTP_ALPN = ['istio-http/1.0', 'istio-http/1.1', 'istio-h2'];
export const MESH_TCP_ALPN = ['istio-peer-exchange', 'istio'];
export const MESH_ALPN = ['istio', 'istio-peer-exchange', ...MESH_HTTP_ALPN];

export const PLAINTEXT_HTTP: ChainMatch = {
  transportProtocol: 'raw_buffer',
  applicationProtocols: ['http/1.1', 'h2c'],
};

export const HANDSHAKE_TIMEOUT = '15s';

export const TLS_INSPECTOR: ListenerFilter = {
  name: 'envoy.filters.listener.tls_inspector',
  typedConfig: any('envoy.extensions.filters.listener.tls_inspector.v3.TlsInspector', { initialReadBufferSize: 512 }),
};

export const HTTP_INSPECTOR: ListenerFilter = {
  name: 'envoy.filters.listener.http_inspector',
  typedConfig: any('envoy.extensions.filters.listener.http_inspector.v3.HttpInspector', {}),
};

export const OWN_SOCKET: Listener = { maxConnectionsToAcceptPerSocketEvent: 1 };

export function listenerAt(address: string, port: number): Listener & { readonly name: string } {
  return { name: `${address}_${port}`, address: addressOf(address, port) };
}

export function captureSocket(capture: Capture): Listener {
  const { address, otherAddress, port, transparent } = capture;
  return from(capture, {
    address: addressOf(address, port),
    additionalAddresses: otherAddress ? [{ address: addressOf(otherAddress, port) }] : undefined,
    transparent: transparent || undefined,
  });
}

export function balancing(network: NetworkSettings): Listener | undefined {
  if (!network.balancesExactly) return undefined;
  return from(field(network, 'balancesExactly'), { connectionBalanceConfig: { exactBalance: {} } });
}

/** None if it would match everything. `*` and `0.0.0.0` put no condition. */
export function streamMatch(
  serverNames: readonly string[] = [],
  ranges: readonly string[] = [],
): ChainMatch | undefined {
  const names = serverNames.includes('*') ? [] : serverNames.toSorted();
  if (!names.length && !ranges.length) return undefined;
  const prefixRanges = ranges
    .toSorted()
    .flatMap((range) => parseRange(range) ?? [])
    .filter(({ address }) => address !== '0.0.0.0')
    .map(({ address, length }) => ({ addressPrefix: address, prefixLen: length }));
  return { prefixRanges: nonEmpty(prefixRanges), serverNames: nonEmpty(names) };
}
