import { expect, test } from 'vitest';
import { localizeBootstrap } from './local-bootstrap.ts';
import { localizeCluster, localizeListener, localizeRoutes } from './localize.ts';

const pod = { socketFolder: '/run/0', switchPort: 4000, apps: { 8080: { host: '127.0.0.1', port: 5000 } } };
const at = (address: string, portValue = 80) => ({ socketAddress: { address, portValue } });
const endpoints = (...hosts: string[]) => ({
  endpoints: [{ lbEndpoints: hosts.map((host) => ({ endpoint: { address: at(host) } })) }],
});

/** Where Envoy opens each endpoint's connection, and what it then asks for. */
function dials(original: object) {
  const { type, loadAssignment, upstreamBindConfig } = localizeCluster(original, pod);
  expect([type ?? 'STATIC', upstreamBindConfig]).toEqual(['STATIC', undefined]);
  return loadAssignment?.endpoints?.[0].lbEndpoints?.map(({ endpoint, metadata }) => {
    const { address, portValue } = endpoint.address.socketAddress;
    const proxy = metadata?.typedFilterMetadata['envoy.http11_proxy_transport_socket.proxy_address'].socketAddress;
    return proxy
      ? `${proxy.address}:${proxy.portValue} for ${endpoint.hostname ?? address}`
      : `${address}:${portValue}`;
  });
}

test('Envoy itself dials nothing but loopback, and resolves no name', () => {
  const loadAssignment = endpoints(
    '10.244.1.2',
    '169.254.1.1',
    '::ffff:10.244.1.2',
    '127.0.0.1.test',
    '127.0.0.2',
    'localhost',
  );
  const dns = {
    clusterType: { typedConfig: { '@type': 'type.googleapis.com/envoy.extensions.clusters.dns.v3.DnsCluster' } },
  };
  for (const kind of [{}, { type: 'STRICT_DNS' }, { type: 'LOGICAL_DNS' }, dns]) {
    expect(dials({ ...kind, loadAssignment, upstreamBindConfig: { sourceAddress: { address: '0.0.0.0' } } })).toEqual([
      '127.0.0.1:4000 for 10.244.1.2',
      '127.0.0.1:4000 for 169.254.1.1',
      '127.0.0.1:4000 for ::ffff:10.244.1.2',
      '127.0.0.1:4000 for 127.0.0.1.test',
      '127.0.0.2:80',
      '127.0.0.1:80',
    ]);
  }
});

test('inbound clusters lead to the application, and other original destinations to the switch', () => {
  const original = { type: 'ORIGINAL_DST', lbPolicy: 'CLUSTER_PROVIDED' };
  const defaultEndpoint = { endpoints: [{ lbEndpoints: [{ endpoint: { address: at('127.0.0.1', 8080) } }] }] };
  expect(dials({ ...original, name: 'inbound|8080||' })).toEqual(['127.0.0.1:5000']);
  expect(dials({ name: 'inbound|80||', loadAssignment: defaultEndpoint })).toEqual(['127.0.0.1:5000']);
  expect(dials({ ...original, name: 'PassthroughCluster' })).toEqual(['127.0.0.1:4000']);
});

test('the bootstrap confines clusters of any other type, and what patches added, to loopback', () => {
  const { admin, clusterManager, staticResources } = localizeBootstrap(
    {
      admin: { address: at('0.0.0.0') },
      clusterManager: { upstreamBindConfig: {} },
      staticResources: { listeners: [{ address: at('0.0.0.0') }], clusters: [{ type: 'STRICT_DNS' }] },
    },
    pod,
  );
  expect(admin?.address).toEqual({ pipe: { path: '/run/0/admin' } });
  expect(clusterManager?.upstreamBindConfig?.sourceAddress?.address).toBe('127.0.0.1');
  expect(staticResources).toMatchObject({ listeners: [{ address: { pipe: {} } }], clusters: [{ type: 'STATIC' }] });
});

test('no listener binds an address that another machine can reach', () => {
  const moved = localizeListener({ address: at('0.0.0.0'), additionalAddresses: [{ address: at('::') }] }, pod);
  expect(moved).toMatchObject({ address: { pipe: { path: '/run/0/80' } }, additionalAddresses: undefined });
  expect(localizeListener({ address: at('10.0.0.1') }, pod).address).not.toEqual(moved.address);
  const udp = localizeListener({ address: { socketAddress: { address: '0.0.0.0', protocol: 'UDP' } } }, pod);
  expect(udp.address?.socketAddress?.address).toBe('127.0.0.1');
  const virtual = { address: at('0.0.0.0'), bindToPort: false };
  expect(localizeListener(virtual, pod)).toBe(virtual);
});

test('rules on the direct peer read the restored address, however deep they are', () => {
  const routes = (principal: object) => ({
    virtualHosts: [{ name: 'a' }, { typedPerFilterConfig: { rbac: { notId: principal } } }],
  });
  const original = routes({ directRemoteIp: { addressPrefix: '10.0.0.0' } });
  const localized = localizeRoutes(original, pod);
  expect(localized).toEqual(routes({ sourceIp: { addressPrefix: '10.0.0.0' } }));
  expect(localized.virtualHosts?.[0]).toBe(original.virtualHosts[0]);
});

test('a dynamic forward proxy resolves IPv4 alone, in its cluster and its filter alike', () => {
  const proxy = (dnsLookupFamily: string) => ({ typedConfig: { dnsCacheConfig: { name: 'cache', dnsLookupFamily } } });
  expect(localizeCluster({ clusterType: proxy('ALL') }, pod).clusterType).toEqual(proxy('V4_ONLY'));
  expect(localizeListener({ filterChains: [{ filters: [proxy('ALL')] }] }, pod).filterChains).toEqual([
    { filters: [proxy('V4_ONLY')] },
  ]);
});

test('a stats sink stays only if it sends to loopback', () => {
  const [far, near] = ['10.244.1.2', '127.0.0.1'].map((host) => ({ typedConfig: { address: at(host) } }));
  expect(localizeBootstrap({ statsSinks: [far, near] }, pod).statsSinks).toEqual([near]);
});
