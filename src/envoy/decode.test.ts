import { expect, test } from 'vitest';
import { decode } from './decode.ts';
import { envoySchema } from './envoy-schema.ts';

const cluster = (json: unknown, options = {}) => decode(envoySchema, 'envoy.config.cluster.v3.Cluster', json, options);
const socket = (typedConfig: unknown) => ({ transport_socket: { typed_config: typedConfig } });

test.each([
  ['either spelling', { alt_stat_name: 'a', lbPolicy: 'RANDOM' }, { altStatName: 'a', lbPolicy: 'RANDOM' }],
  ['camelCase over snake_case', { altStatName: 'camel', alt_stat_name: 'snake' }, { altStatName: 'camel' }],
  [
    "Go's durations",
    { connect_timeout: '1h30m', cleanup_interval: '500ms' },
    { connectTimeout: '5400s', cleanupInterval: '0.500s' },
  ],
  ['a quoted number', { per_connection_buffer_limit_bytes: '5' }, { perConnectionBufferLimitBytes: 5 }],
  ['enums by number', { lb_policy: 3, dns_lookup_family: 99 }, { lbPolicy: 'RANDOM', dnsLookupFamily: 99 }],
  ['zeros and nulls as absent', { name: '', lb_policy: 'ROUND_ROBIN', filters: [], metadata: null }, {}],
  [
    'a zero in a wrapper or oneof',
    { max_requests_per_connection: 0, type: 'STATIC' },
    { maxRequestsPerConnection: 0, type: 'STATIC' },
  ],
  ['the later member of a oneof', { cluster_type: { name: 'a' }, type: 'EDS' }, { clusterType: { name: 'a' } }],
  ['the later member, in either order', { type: 'EDS', cluster_type: { name: 'a' } }, { clusterType: { name: 'a' } }],
  [
    'a Struct as written',
    { metadata: { filter_metadata: { a: { b_c: [0, null] } } } },
    { metadata: { filterMetadata: { a: { b_c: [0, null] } } } },
  ],
])('reads %s', (_, json, value) => {
  expect(cluster(json)).toEqual({ value, errors: [], unknown: [], deprecated: [] });
});

test.each([
  [{ respect_dns_ttl: 'true' }, ['respect_dns_ttl'], 'expected true or false, found "true"'],
  [{ lb_policy: '3' }, ['lb_policy'], 'expected one of ROUND_ROBIN'],
  [{ name: 5 }, ['name'], 'expected a string, found 5'],
  [{ connect_timeout: 5 }, ['connect_timeout'], 'expected a duration'],
  [{ connect_timeout: '1d' }, ['connect_timeout'], 'expected a duration'],
  [{ connect_timeout: { seconds: 5 } }, ['connect_timeout'], 'found a mapping'],
  [{ max_requests_per_connection: { value: 5 } }, ['max_requests_per_connection'], 'expected a whole number'],
  [{ max_requests_per_connection: 1.5 }, ['max_requests_per_connection'], 'expected a whole number'],
  [{ max_requests_per_connection: -1 }, ['max_requests_per_connection'], 'from 0 to 4294967295'],
  [{ filters: { name: 'a' } }, ['filters'], 'expected a list'],
  [{ filters: [{}, { name: [] }] }, ['filters', 1, 'name'], 'found a list'],
  [socket({}), ['transport_socket', 'typed_config'], 'needs an "@type"'],
  [
    socket({ '@type': 'x/envoy.api.v2.auth.UpstreamTlsContext' }),
    ['transport_socket', 'typed_config', '@type'],
    'v2 API',
  ],
  [socket({ '@type': 'x/constructor' }), ['transport_socket', 'typed_config', '@type'], 'unknown type'],
])('refuses %j', (json, path, message) => {
  expect(cluster(json).errors).toEqual([{ path, message: expect.stringContaining(message) }]);
});

test('drops an unknown field, and says where it was', () => {
  const { value, unknown } = cluster({ name: 'a', outlier_detection: { intervall: '1s' } });
  expect(value).toEqual({ name: 'a', outlierDetection: {} });
  expect(unknown).toMatchObject([
    { path: ['outlier_detection', 'intervall'], typeName: 'envoy.config.cluster.v3.OutlierDetection' },
  ]);
});

test('__proto__ is a key like any other', () => {
  const { value, unknown } = cluster(
    JSON.parse('{"__proto__": {"name": "a"}, "metadata": {"filter_metadata": {"__proto__": {"__proto__": 1}}}}'),
  );
  expect(JSON.stringify(value)).toBe('{"metadata":{"filterMetadata":{"__proto__":{"__proto__":1}}}}');
  expect(value.name).toBeUndefined();
  expect(unknown).toMatchObject([{ path: ['__proto__'] }]);
});

test('nesting is bounded', () => {
  let deep = {};
  for (let level = 0; level < 100_000; level++) deep = { deep };
  expect(cluster({ metadata: { filter_metadata: deep } }).errors).toMatchObject([
    { message: 'nested more than 100 levels deep' },
  ]);
});

test('a long string, which could be a key, is not repeated in an error', () => {
  expect(cluster({ metadata: 'k'.repeat(100) }).errors[0]?.message).toBe('expected a mapping, found a string');
});

test("what istiod's older API lacks is unknown only when asked", () => {
  const type = { '@type': 'x/envoy.extensions.filters.http.body_size_limit.v3.BodySizeLimit' };
  expect(cluster(socket(type)).errors).toEqual([]);
  expect(cluster(socket(type), { asIstiod: true }).errors[0]?.message).toContain('unknown to istiod');

  const field = { per_connection_buffer_high_watermark_timeout: '1s' };
  expect(cluster(field).unknown).toEqual([]);
  expect(cluster(field, { asIstiod: true })).toMatchObject({ value: {}, unknown: [{ path: Object.keys(field) }] });
});
