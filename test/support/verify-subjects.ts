// Valid resources to start mutating from, each with the two ways of judging it.
import { typeUrl } from '../../src/envoy/any.ts';
import * as verify from '../../src/verify/verify.ts';
import type { Referee } from './envoy-referee.ts';
import { type Mutator, SAFE_TYPES } from './mutate.ts';

export const typed = (name: string, value: object = {}) => ({ '@type': typeUrl(`envoy.extensions.${name}`), ...value });
const loopback = (portValue: number) => ({ socketAddress: { address: '127.0.0.1', portValue } });

export const router = { name: 'router', typedConfig: typed('filters.http.router.v3.Router') };
export const tcpProxy = {
  name: 'tcp',
  typedConfig: typed('filters.network.tcp_proxy.v3.TcpProxy', { statPrefix: 'a', cluster: 'a' }),
};

export const manager = (fields: object) => ({
  name: 'manager',
  typedConfig: typed('filters.network.http_connection_manager.v3.HttpConnectionManager', {
    statPrefix: 'a',
    routeConfig: {},
    httpFilters: [router],
    ...fields,
  }),
});

export const listener = (fields: object) => ({
  name: 'a',
  address: loopback(80),
  bindToPort: false,
  filterChains: [{ filters: [tcpProxy] }],
  ...fields,
});

export const withHttpFilter = (filter: object) =>
  listener({ filterChains: [{ filters: [manager({ httpFilters: [filter, router] })] }] });

const lua = typed('filters.http.lua.v3.Lua', {
  defaultSourceCode: { inlineString: 'function envoy_on_request(handle) end' },
});
const anyOf = (mutator: Mutator, part: string) => {
  const typeName = mutator.pick(SAFE_TYPES.filter((name) => name.includes(part)));
  return { '@type': typeUrl(typeName), ...mutator.minimal(typeName) };
};
const endpoints = () => ({
  clusterName: 'b',
  endpoints: [
    { locality: { region: 'a' }, loadBalancingWeight: 1, lbEndpoints: [{ endpoint: { address: loopback(1) } }] },
  ],
});

const asListener = {
  typeName: 'envoy.config.listener.v3.Listener',
  verify: verify.verifyListener,
  offer: (envoy: Referee, value: object) => envoy.listeners(value),
};
const asRoutes = {
  typeName: 'envoy.config.route.v3.RouteConfiguration',
  verify: verify.verifyRouteConfiguration,
  offer: (envoy: Referee, value: object) => envoy.routes(value),
};

export const SUBJECTS = {
  listeners: {
    ...asListener,
    start: () =>
      listener({
        listenerFilters: [{ name: 'tls', typedConfig: typed('filters.listener.tls_inspector.v3.TlsInspector') }],
        filterChains: [
          {
            filterChainMatch: { serverNames: ['a'] },
            filters: [
              manager({
                httpFilters: [{ name: 'lua', typedConfig: lua }, router],
                upgradeConfigs: [{ upgradeType: 'websocket' }],
              }),
            ],
          },
          { filterChainMatch: { prefixRanges: [{ addressPrefix: '127.0.0.1', prefixLen: 8 }] }, filters: [tcpProxy] },
        ],
      }),
  },
  'HTTP filters': {
    ...asListener,
    start: (mutator: Mutator) => withHttpFilter({ name: 'a', typedConfig: anyOf(mutator, 'filters.http.') }),
  },
  'network filters': {
    ...asListener,
    start: (mutator: Mutator) =>
      listener({
        filterChains: [
          {
            filters: [{ name: 'a', typedConfig: anyOf(mutator, 'filters.network.') }, tcpProxy].slice(
              0,
              mutator.pick([1, 2]),
            ),
          },
        ],
      }),
  },
  routes: {
    ...asRoutes,
    start: () => ({
      virtualHosts: [
        {
          name: 'a',
          domains: ['a', '*'],
          routes: [{ match: { prefix: '/' }, route: { cluster: 'a', retryPolicy: {} } }],
        },
        {
          name: 'b',
          domains: ['b'],
          routes: [
            { match: { safeRegex: { regex: '/a.*' } }, redirect: { hostRedirect: 'a' } },
            { match: { path: '/' }, route: { weightedClusters: { clusters: [{ name: 'a', weight: 1 }] } } },
          ],
        },
      ],
    }),
  },
  'per-route configs': {
    ...asRoutes,
    start: (mutator: Mutator) => ({
      virtualHosts: [{ name: 'a', domains: ['*'], typedPerFilterConfig: { a: anyOf(mutator, 'filters.http.') } }],
    }),
  },
  clusters: {
    typeName: 'envoy.config.cluster.v3.Cluster',
    verify: verify.verifyCluster,
    offer: (envoy: Referee, value: object) => envoy.clusters(value),
    start: () => ({
      name: 'b',
      connectTimeout: '1s',
      outlierDetection: {},
      transportSocket: {
        name: 'tls',
        typedConfig: typed('transport_sockets.tls.v3.UpstreamTlsContext', { commonTlsContext: {} }),
      },
      typedExtensionProtocolOptions: {
        'envoy.extensions.upstreams.http.v3.HttpProtocolOptions': typed('upstreams.http.v3.HttpProtocolOptions', {
          explicitHttpConfig: { http2ProtocolOptions: {} },
        }),
      },
    }),
    // Envoy ignores a cluster with the name of one in its bootstrap, answers late if it must wait for other resources,
    // and would resolve or dial the endpoints of the rest.
    isUnfit: (cluster: Record<string, unknown>) =>
      cluster.name === 'a' ||
      /"(sdsConfig|edsConfig|ledsConfig)"/.test(JSON.stringify(cluster)) ||
      (cluster.loadAssignment && (cluster.type || cluster.healthChecks || cluster.preconnectPolicy)),
  },
  endpoints: {
    typeName: 'envoy.config.endpoint.v3.ClusterLoadAssignment',
    verify: (value: object) => verify.verifyEndpoints({ ...value, clusterName: 'b' }),
    offer: (envoy: Referee, value: object) => envoy.endpoints(value),
    start: endpoints,
  },
};
