import { expect, test } from 'vitest';
import { parseSamples } from '../../../test/support/metrics.ts';
import { withStandardMetrics } from './exposition.ts';

const USUAL = {
  reporter: 'source',
  protocol: 'http',
  flags: '-',
  code: '200',
  status: '',
  service: '',
  endpoint: '',
  subject: '',
  peer: '',
  own: '',
  via: '',
};

function line(name: string, facts: object, value: number, more = {}) {
  const tags = Object.entries({ facts: Object.values({ ...USUAL, ...facts }).join('\t'), ...more });
  return `envoy_istiocustom_${name}{${tags.map(([tag, text]) => `${tag}="${text.replaceAll('"', '\\"')}"`)}} ${value}`;
}

const convert = (family: string, ...lines: string[]) =>
  withStandardMetrics([`# TYPE envoy_istiocustom_${family}`, ...lines, 'envoy_server_live{} 1\n'].join('\n'), {
    unit: 'web:default:web:latest',
    istioVersion: '1.29.6',
  });

test('series that come to have the same labels are added up, bucket by bucket', () => {
  const buckets = ['200', '503'].flatMap((code) =>
    ['1', '+Inf'].map((le, at) => line('request_bytes_bucket', { code }, at + 1, { without: 'response_code', le })),
  );
  const text = convert('request_bytes histogram', ...buckets);
  expect(text).toMatch(/^# TYPE istio_request_bytes histogram\n/);
  expect(parseSamples(text).map(({ name, labels, value }) => [name, labels.le ?? labels.tag, value])).toEqual([
    ['istio_request_bytes_bucket', '1', 2],
    ['istio_request_bytes_bucket', '+Inf', 4],
    ['istio_build', '1.29.6', 1],
    ['envoy_server_live', undefined, 1],
  ]);
});

test('calls count for as many messages as they had', () => {
  const calls = Object.entries({ '1,10': 3, '1,2': 1, '': 7 }).map(([messages, count]) =>
    line('response_messages_total', { protocol: 'grpc' }, count, { messages }),
  );
  expect(parseSamples(convert('response_messages_total counter', ...calls))[0].value).toBe(32);
});

test.each([
  [
    { endpoint: 'vm;shop;vm;;Kubernetes' },
    { destination_workload: 'vm', destination_version: 'unknown', destination_canonical_revision: 'latest' },
  ],
  [
    { subject: 'CN=OU=a:b:c:d,O=x', peer: 'spiffe://x/ns/shop/sa/a' },
    { destination_workload: 'unknown', destination_workload_namespace: 'shop' },
  ],
  [
    { service: 'a"b}.test', via: 'allow_any' },
    { destination_service: 'a"b}.test', destination_service_name: 'PassthroughCluster' },
  ],
  [
    { reporter: 'destination', via: 'InboundPassthroughCluster' },
    { destination_service: 'web', destination_service_namespace: 'default' },
  ],
])('%j gives the labels %j', (tags, labels) => {
  expect(parseSamples(convert('requests_total counter', line('requests_total', tags, 1)))[0].labels).toMatchObject(
    labels,
  );
});
