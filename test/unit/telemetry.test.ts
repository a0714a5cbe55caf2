import { describe, expect, onTestFinished, test } from 'vitest';
import { withTelemetry } from '../../src/agent/telemetry-bootstrap.ts';
import { generateListeners } from '../../src/generate/listeners.ts';
import { viewOf } from '../../src/view/view.ts';
import { istio, service } from '../support/manifests.ts';
import { meshConfig, pod, SmallMesh } from '../support/small-mesh.ts';

const COLLECTOR = { service: 'collector.default.svc.cluster.local', port: 80 };
const settings = (more = {}) =>
  meshConfig({
    defaultProviders: { metrics: ['prometheus'] },
    extensionProviders: [
      { name: 'zipkin', zipkin: COLLECTOR },
      { name: 'otel', opentelemetry: { ...COLLECTOR, http: { path: 'v1//traces', timeout: '1s' } } },
      { name: 'lost', zipkin: { service: 'nowhere.test', port: 80 } },
      { name: 'file', envoyFileAccessLog: { path: '/file' } },
    ],
    ...more,
  });

const ofMesh = (spec: object) => istio('Telemetry', 'mesh', spec, { namespace: 'istio-system' });
const ofNamespace = (spec: object) => istio('Telemetry', 'namespace', spec);
const ofWeb = (spec: object) => istio('Telemetry', 'web', { selector: { matchLabels: { app: 'web' } }, ...spec });
const using = (name: string, more = {}) => ({ providers: [{ name }], ...more });

const meshWith = (...objects: object[]) =>
  new SmallMesh([
    settings(),
    pod('web', '10.0.0.1', { labels: { app: 'web' } }),
    pod('api', '10.0.0.2', { labels: { app: 'api' } }),
    service('collector'),
    ...objects,
  ]);

const listenersOf = (mesh: SmallMesh, name: string) =>
  generateListeners(mesh.db, viewOf(mesh.db, mesh.proxy(name)).listeners).flatMap(({ resources }) => resources);

/** A connection manager of each side. */
function managers(mesh: SmallMesh, name = 'web') {
  const managerIn = (listener: string) =>
    listenersOf(mesh, name)
      .find((each) => each.name === listener)
      .filterChains.flatMap(({ filters }) => filters)
      .find(({ typedConfig }) => typedConfig.httpFilters).typedConfig;
  return { client: managerIn('0.0.0.0_80'), server: managerIn('virtualInbound') };
}

const statsOf = ({ httpFilters }) => httpFilters.find(({ name }) => name === 'istio.stats')?.typedConfig;
const logPaths = ({ accessLog = [] }) => accessLog.map(({ typedConfig }) => typedConfig.path);

describe('metrics', () => {
  test('overrides add up from the mesh to the workload', () => {
    const override = (tagOverrides: object) => ({
      metrics: [{ overrides: [{ match: { metric: 'REQUEST_COUNT' }, tagOverrides }] }],
    });
    const mesh = meshWith(
      ofMesh(override({ a: { value: '1' }, b: { value: '2' } })),
      ofWeb(override({ a: { operation: 'REMOVE' } })),
    );
    expect(statsOf(managers(mesh).client).metrics).toEqual([
      { name: 'requests_total', dimensions: { b: '2' }, tagsToRemove: ['a'] },
    ]);
    expect(statsOf(managers(mesh, 'api').client).metrics).toEqual([
      { name: 'requests_total', dimensions: { a: '1', b: '2' } },
    ]);
  });

  test('any later override brings back a side that was turned off', () => {
    const later = { match: { metric: 'REQUEST_SIZE', mode: 'SERVER' }, disabled: true };
    const { client, server } = managers(
      meshWith(
        ofMesh({ metrics: [{ overrides: [{ disabled: true }] }] }),
        ofWeb({ metrics: [{ overrides: [later] }] }),
      ),
    );
    expect([statsOf(client), statsOf(server).metrics]).toEqual([undefined, [{ name: 'request_bytes', drop: true }]]);
  });
});

describe('access logs', () => {
  const legacy = settings({ accessLogFile: '/legacy' });

  test.each([
    ['nothing', [], ['/legacy']],
    ['a provider', [ofMesh({ accessLogging: [using('file')] })], ['/file']],
    [
      'a nearer provider',
      [ofMesh({ accessLogging: [using('file')] }), ofWeb({ accessLogging: [using('ENVOY')] })],
      ['/dev/stdout'],
    ],
    [
      'a disabled provider',
      [ofMesh({ accessLogging: [using('file')] }), ofWeb({ accessLogging: [{ disabled: true }] })],
      [],
    ],
    ['a provider that does not log', [ofMesh({ accessLogging: [using('zipkin')] })], ['/legacy']],
  ])('with %s', (_, objects, paths) => {
    expect(logPaths(managers(meshWith(legacy, ...objects)).client)).toEqual(paths);
  });
});

describe('tracing', () => {
  const tags = { customTags: { site: { literal: { value: 'west' } } }, enableIstioTags: false };

  test('each field comes from the nearest Telemetry that sets it', () => {
    const mesh = meshWith(
      ofMesh({ tracing: [using('zipkin', tags)] }),
      ofNamespace({ tracing: [{ randomSamplingPercentage: 20 }] }),
      ofWeb({ tracing: [using('otel', { match: { mode: 'SERVER' }, customTags: {} })] }),
    );
    const { client, server } = managers(mesh);
    expect(client.tracing).toMatchObject({
      provider: { name: 'envoy.tracers.zipkin' },
      randomSampling: { value: 20 },
      customTags: [{ tag: 'site' }],
    });
    expect(server.tracing.customTags).toBeUndefined();
    expect(server.tracing.provider.typedConfig).toMatchObject({
      serviceName: 'web.default',
      httpService: { httpUri: { uri: `${COLLECTOR.service}/v1/traces` } },
    });
  });

  test.each(['lost', 'file', 'undefined'])('the provider %s traces nothing', (name) => {
    expect(managers(meshWith(ofMesh({ tracing: [using(name)] }))).client.tracing).toBeUndefined();
  });
});

test("a workload's Telemetry recomputes nothing for the others, and its tracing leaves TCP listeners shared", () => {
  const mesh = meshWith(service('db', { tcp: 5432 }));
  // What nobody watches is forgotten.
  onTestFinished(
    mesh.db.watch(
      () => listenersOf(mesh, 'api'),
      () => {},
    ),
  );
  const before = listenersOf(mesh, 'api');
  mesh.put(ofWeb({ tracing: [using('zipkin')] }));
  for (const [at, listener] of listenersOf(mesh, 'api').entries()) expect(listener).toBe(before[at]);
  const database = (listeners) => listeners.find(({ name }) => name.endsWith('_5432'));
  expect(database(listenersOf(mesh, 'web'))).toBe(database(before));
});

test('the bootstrap reaches the services of a ProxyConfig, but never one that wants TLS', () => {
  const defaultConfig = {
    envoyAccessLogService: { address: 'logs.test:9000' },
    envoyMetricsService: { address: '[::1]:9001' },
    tracing: { datadog: { address: 'agent.test:8126' }, tlsSettings: { mode: 'SIMPLE' } },
    serviceCluster: 'teapot',
  };
  const bootstrap = withTelemetry({}, meshWith(settings({ defaultConfig })).proxy('web'));
  const reached = bootstrap.staticResources.clusters.map(({ name, loadAssignment }) => [
    name,
    loadAssignment.endpoints?.[0].lbEndpoints[0].endpoint.address.socketAddress.address,
  ]);
  expect(Object.fromEntries(reached)).toStrictEqual({
    datadog_agent: undefined,
    envoy_metrics_service: '::1',
    envoy_accesslog_service: 'logs.test',
  });
  expect(bootstrap).toMatchObject({
    node: { cluster: 'teapot' },
    statsSinks: [{ name: 'envoy.stat_sinks.metrics_service' }],
  });
});
