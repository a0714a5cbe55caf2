import { expect, test } from 'vitest';
import { equal } from '../../src/base/equal.ts';
import { blame } from '../../src/base/origin.ts';
import { istio, service } from '../support/manifests.ts';
import { meshConfig, pod, SmallMesh } from '../support/small-mesh.ts';

const fullPolicy = {
  connectionPool: {
    tcp: {
      maxConnections: 5,
      connectTimeout: '1s',
      maxConnectionDuration: '1s',
      tcpKeepalive: { probes: 2, time: '1s' },
    },
    http: {
      http2MaxRequests: 5,
      maxRetries: 2,
      idleTimeout: '1s',
      maxRequestsPerConnection: 2,
      maxConcurrentStreams: 3,
    },
  },
  outlierDetection: { consecutive5xxErrors: 3, interval: '1s', maxEjectionPercent: 10, minHealthPercent: 10 },
  loadBalancer: { simple: 'ROUND_ROBIN', warmup: { duration: '1s', minimumPercent: 5, aggression: 2 } },
  retryBudget: { percent: 10, minRetryConcurrency: 2 },
};
const tls = { mode: 'MUTUAL', sni: 'a.example.com', caCertificates: '/a', clientCertificate: '/b', privateKey: '/c' };
const settings = {
  connectTimeout: '1s',
  dnsRefreshRate: '1s',
  trustDomain: 'a.example',
  tcpKeepalive: { interval: '1s' },
};

const inputs = {
  'Pod/default/web-v1': pod('web-v1', '10.0.0.1', { labels: { 'istio-locality': 'eu.a' } }),
  'Service/default/web': service('web', {}, {}, { ports: [{ name: 'grpc', port: 80, targetPort: 8080 }] }),
  'DestinationRule/default/web': istio('DestinationRule', 'web', {
    host: 'web',
    trafficPolicy: fullPolicy,
    subsets: [
      {
        name: 'v1',
        trafficPolicy: { loadBalancer: { consistentHash: { useSourceIp: true, ringHash: { minimumRingSize: 8 } } } },
      },
    ],
  }),
  'ServiceEntry/default/api': istio('ServiceEntry', 'api', {
    hosts: ['api.example.com'],
    resolution: 'DNS',
    subjectAltNames: ['b.example.com'],
    ports: [{ number: 443, name: 'http', protocol: 'HTTP', targetPort: 8443 }],
    endpoints: [{ address: 'c.example.com', weight: 2, locality: 'us/b', labels: { app: 'api' } }],
  }),
  'DestinationRule/default/api': istio('DestinationRule', 'api', { host: '*.example.com', trafficPolicy: { tls } }),
  'ConfigMap/istio-system/istio': { data: { mesh: settings } },
};

function* leaves(value, path = []) {
  if (typeof value !== 'object' || value === null) yield [path, value];
  else
    for (const [key, item] of Object.entries(value))
      yield* leaves(item, [...path, Array.isArray(value) ? Number(key) : key]);
}

const valueAt = (root, path) => path.reduce((value, step) => value?.[step], root);

/** Another valid value, for the kinds of value that have an obvious one. */
function altered(value) {
  if (typeof value === 'number') return value + 1;
  if (value === '1s') return '2s';
  if (value === '10.0.0.1') return '10.0.0.2';
  if (value === 'ROUND_ROBIN') return 'LEAST_REQUEST';
  return /^(\/.|v1|us\/b|eu\.a|api|[a-c]\.example.*)$/.test(value) ? `${value}x` : undefined;
}

function configOf(all) {
  const { 'ConfigMap/istio-system/istio': map, ...others } = all;
  return new SmallMesh([Object.values(others), meshConfig(map.data.mesh)], { mode: 'recording' }).config('web-v1');
}

const before = configOf(inputs);
const edits = [...leaves(inputs)].filter(
  ([path, value]) =>
    altered(value) &&
    !['apiVersion', 'containers'].some((step) => path.includes(step)) &&
    path.slice(1).join() !== 'metadata,name',
);

test.each(edits.map(([path]) => [path.join(' '), path]))('whatever %s changes blames it', (_, path) => {
  const edited = structuredClone(inputs);
  valueAt(edited, path.slice(0, -1))[path.at(-1)] = altered(valueAt(inputs, path));
  const after = configOf(edited);
  const [object, ...field] = path;
  const isEdited = (origin) => origin.object === object && origin.path.every((step, at) => step === field[at]);

  // A resource with a new name is new as a whole, so only its name need blame the edit.
  const changed = [...leaves(after)].filter(([where, value]) =>
    valueAt(before, where.slice(0, 2)) ? !equal(valueAt(before, where), value) : where[2] === 'name',
  );
  expect(changed).not.toEqual([]);
  const unexplained = changed.filter(([where]) => !blame(after, where).some(isEdited));
  expect(unexplained.map(([where]) => where.join(' '))).toEqual([]);
});
