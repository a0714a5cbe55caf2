import { describe, expect, test } from 'vitest';
import { istio, service } from '../../test/support/manifests.ts';
import { pod, SmallMesh } from '../../test/support/small-mesh.ts';

const WEB = 'outbound|80||web.default.svc.cluster.local';
const at = (locality: string, labels = {}) => ({ labels: { 'istio-locality': locality, ...labels } });
const rule = (trafficPolicy: object) => istio('DestinationRule', 'web', { host: 'web', trafficPolicy });

/** Each group as `priority weight addresses`, with the last byte of each address. */
function groups(manifest, name = WEB) {
  const { endpoints = [] } = new SmallMesh(manifest).endpoints('client', name);
  return endpoints
    .map(({ priority = 0, loadBalancingWeight, lbEndpoints = [] }) => {
      const hosts = lbEndpoints.map(({ endpoint }) => endpoint.address.socketAddress.address.split('.')[3]);
      return `p${priority} w${loadBalancingWeight} ${hosts}`;
    })
    .sort();
}

describe('localities', () => {
  const spread = [
    service('web'),
    pod('client', '10.0.0.9', at('eu.a', { version: 'v2' })),
    pod('web-v1', '10.0.0.1', at('eu.a')),
    pod('web-v2', '10.0.0.2', at('eu.b')),
    pod('web-v3', '10.0.0.3', at('us.a')),
    pod('web-v4', '10.0.0.4', at('ap.a')),
  ];
  const balanced = (localityLbSetting: object, outlierDetection?: object) =>
    groups([spread, rule({ loadBalancer: { localityLbSetting }, outlierDetection })]);

  test('failover needs outlier detection', () => {
    const failover = [{ from: 'eu', to: 'us' }];
    expect(balanced({ failover })).toEqual(['p0 w1 1', 'p0 w1 2', 'p0 w1 3', 'p0 w1 4']);
    expect(balanced({ failover }, { interval: '1s' })).toEqual(['p0 w1 1', 'p1 w1 2', 'p2 w1 3', 'p3 w1 4']);
  });

  test('failoverPriority ranks by the labels in common with the client', () => {
    const failoverPriority = ['topology.kubernetes.io/region', 'version'];
    expect(balanced({ failoverPriority }, { interval: '1s' })).toEqual(['p0 w1 2', 'p1 w1 1', 'p2 w1 3', 'p2 w1 4']);
  });

  test('distribute divides each share, and empties the localities that have none', () => {
    const distribute = [{ from: 'eu/*', to: { 'eu/*': 75, 'us/*': 25 } }];
    expect(balanced({ distribute })).toEqual(['p0 w1 ', 'p0 w25 3', 'p0 w38 1', 'p0 w38 2']);
  });
});

test('an endpoint that is not ready is sent only for a service that prefers near ones', () => {
  const pods = [pod('client', '10.0.0.9'), pod('web-v1', '10.0.0.1'), pod('web-v2', '10.0.0.2', { ready: false })];
  expect(groups([pods, service('web')])).toEqual(['p0 w1 1']);
  expect(groups([pods, service('web', undefined, {}, { trafficDistribution: 'PreferClose' })])).toEqual(['p0 w2 1,2']);
});

test("a node-local service has only the endpoints on the client's node", () => {
  const manifest = [
    service('web', undefined, {}, { internalTrafficPolicy: 'Local' }),
    pod('client', '10.0.0.9', { meta: { NODE_NAME: 'b' } }),
    pod('web-v1', '10.0.0.1', { node: 'a' }),
    pod('web-v2', '10.0.0.2', { node: 'b' }),
  ];
  expect(groups(manifest)).toEqual(['p0 w1 2']);
});

test("another network's endpoints are reached through its gateways, if they take mutual TLS", () => {
  const far = { labels: { 'topology.istio.io/network': 'far' } };
  const manifest = [
    service('web'),
    service('crossing', { tls: 15443 }, far, { externalIPs: ['192.0.2.7', '192.0.2.8'] }),
    pod('client', '10.0.0.9', { meta: { NETWORK: 'near' } }),
    pod('web-v1', '10.0.0.1'),
    pod('web-v2', '10.0.0.2', far),
    pod('web-v3', '10.0.0.3', { ...far, proxy: false }),
  ];
  expect(groups(manifest)).toEqual(['p0 w4 1,7,8']);
});

test('a name that means nothing gets no endpoints', () => {
  const manifest = [service('web'), pod('client', '10.0.0.9'), pod('web-v1', '10.0.0.1')];
  for (const name of ['mine', 'outbound|80||nowhere', WEB.replace('80', '81')]) {
    expect(new SmallMesh(manifest).endpoints('client', name)).toEqual({ clusterName: name });
  }
});
