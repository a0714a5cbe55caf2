import { expect, test } from 'vitest';
import { needsStandIns, standInCluster, standInListener } from './stand-ins.ts';

const typed = (type: string, fields = {}) => ({ '@type': `type.googleapis.com/${type}`, ...fields });
const stats = { name: 'istio.stats', typedConfig: typed('stats.PluginConfig') };
const exchange = {
  name: 'renamed',
  typedConfig: typed('udpa.type.v1.TypedStruct', {
    typeUrl: 'type.googleapis.com/envoy.tcp.metadataexchange.config.MetadataExchange',
  }),
};
const tls = (...alpnProtocols: string[]) => ({
  name: 'tls',
  typedConfig: typed('UpstreamTlsContext', { commonTlsContext: { alpnProtocols } }),
});
const manager = (...httpFilters: object[]) => ({
  typedConfig: typed('envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager', {
    httpFilters,
  }),
});

test("only a proxy that lists its extensions, and not Istio's, needs stand-ins", () => {
  const lists = ['stock', ['envoy.filters.http.router'], ['istio.alpn'], undefined] as const;
  expect(lists.map(needsStandIns)).toEqual([true, true, false, false]);
});

test("Istio's filters are found by type, and chain matches stay", () => {
  const lua = { name: 'istio.stats', typedConfig: typed('envoy.extensions.filters.http.lua.v3.Lua') };
  const alpn = { name: 'istio.alpn', typedConfig: typed('istio.envoy.config.filter.http.alpn.v2alpha1.FilterConfig') };
  const filterChainMatch = { applicationProtocols: ['istio-peer-exchange', 'istio'] };
  const chain = {
    filterChainMatch,
    transportSocket: tls('istio-peer-exchange', 'h2'),
    filters: [exchange, manager(alpn, stats, lua)],
  };
  expect(standInListener({ defaultFilterChain: chain }, []).defaultFilterChain).toEqual({
    filterChainMatch,
    transportSocket: tls('h2'),
    filters: [manager(expect.objectContaining({ name: 'glassmesh.alpn' }), lua)],
  });
});

test('what needs no change stays the same object', () => {
  const untouched = { filters: [manager({ name: 'router' })], transportSocket: tls('h2') };
  const listener = { filterChains: [untouched] };
  expect(standInListener(listener)).toBe(listener);
  expect(standInListener({ filterChains: [{ filters: [stats] }, untouched] }).filterChains?.[1]).toBe(untouched);
  const origination = { transportSocket: tls('h2') };
  expect(standInCluster(origination)).toBe(origination);
});

const OPTIONS = 'envoy.extensions.upstreams.http.v3.HttpProtocolOptions';

test.each([
  [{}, 'istio-http/1.1,istio,http/1.1'],
  [{ explicitHttpConfig: { http2ProtocolOptions: {} } }, 'istio-h2,istio,h2'],
  [{ useDownstreamProtocolConfig: {} }, 'istio-http/1.1,istio-h2,istio'],
])('a cluster with mutual TLS and %j announces %s', (options, alpn) => {
  const wrapped = (inner: object) => [
    { transportSocket: { typedConfig: typed('Wrapper', { transportSocket: inner }) } },
  ];
  const cluster = standInCluster({
    filters: [exchange],
    transportSocketMatches: wrapped(tls('istio-peer-exchange', 'istio')),
    typedExtensionProtocolOptions: { [OPTIONS]: typed(OPTIONS, options) },
  });
  expect(cluster).toMatchObject({
    filters: undefined,
    transportSocketMatches: wrapped(tls('istio')),
    metadata: { filterMetadata: { glassmesh: { alpn } } },
  });
});
