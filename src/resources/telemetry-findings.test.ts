import { expect, test } from 'vitest';
import { deployment, istio, toYaml } from '../../test/support/manifests.ts';
import { meshConfig } from '../../test/support/small-mesh.ts';
import { readText } from '../sources/texts.ts';

const findings = (manifest: object, target = 'glassmesh') =>
  readText(toYaml(manifest), { target })
    .diagnostics()
    .filter(({ severity }) => severity !== 'info')
    .map(({ code, path }) => `${code} ${path?.at(-1)}`);

test('what stock Envoy cannot record is reported, but not for Istio', () => {
  const overrides = [
    { match: { customMetric: 'teas' } },
    {
      match: { customMetric: 'requests_total' },
      tagOverrides: { a: { value: 'nope()' }, b: { value: 'request.host' } },
    },
  ];
  const telemetry = istio('Telemetry', 'all', { metrics: [{ reportingInterval: '1s', overrides }] });
  expect(findings(telemetry)).toEqual(
    ['reportingInterval', 'customMetric', 'value'].map((name) => `not-on-stock-envoy ${name}`),
  );
  expect(findings(telemetry, 'istio')).toEqual([]);
});

test("an EnvoyFilter's own metrics are reported", () => {
  const typed_config = {
    '@type': 'type.googleapis.com/stats.PluginConfig',
    definitions: [{ name: 'teas', value: '1' }],
  };
  const patch = { operation: 'INSERT_FIRST', value: { name: 'istio.stats', typed_config } };
  const filter = istio('EnvoyFilter', 'teas', { configPatches: [{ applyTo: 'HTTP_FILTER', patch }] });
  expect(findings(filter)).toContain('not-on-stock-envoy value');
});

test('a log filter without providers has no effect', () => {
  const accessLogging = [{ filter: { expression: 'true' } }];
  expect(findings(istio('Telemetry', 'all', { accessLogging }), 'istio')).toEqual(['no-effect filter']);
});

test.each([
  [
    { accessLogEncoding: 'JSON', accessLogFormat: '{"a": {"b": "%REQ_WITHOUT_QUERY(:PATH)%"}}' },
    'doubtful-value accessLogFormat',
  ],
  [{ accessLogEncoding: 'JSON', accessLogFormat: '%PROTOCOL%' }, 'doubtful-value accessLogFormat'],
  [{ defaultConfig: { tracing: { zipkin: { address: 'zipkin' } } } }, 'doubtful-value address'],
  [{ defaultConfig: { statsdUdpAddress: 'statsd:8125' } }, 'not-implemented statsdUdpAddress'],
  [{ extensionProviders: [{ name: 'a', opentelemetry: { http: { path: '/v1/traces' } } }] }, 'missing-field http'],
  [
    { extensionProviders: [{ name: 'a', zipkin: { headers: [{ name: 'key', envName: 'HOME' }] } }] },
    'not-implemented envName',
  ],
])('the mesh settings %j get a finding', (settings, finding) => {
  expect(findings(meshConfig(settings))).toEqual([finding]);
});

test("a pod's annotations are checked as the mesh's settings are", () => {
  const annotations = {
    'sidecar.istio.io/statsHistogramBuckets': '{"istiocustom":[0]}',
    'proxy.istio.io/config': 'tracing: {stackdriver: {}}',
  };
  expect(findings(deployment('web', { annotations }))).toEqual([
    'doubtful-value sidecar.istio.io/statsHistogramBuckets',
    'not-implemented stackdriver',
  ]);
});
