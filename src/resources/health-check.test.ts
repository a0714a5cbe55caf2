import { expect, test } from 'vitest';
import { TARGETS } from '../base/target.ts';
import { healthCheckDiagnostics, healthChecksOf } from './health-check.ts';

const annotated = (text: string) => ({
  kind: 'DestinationRule',
  metadata: { name: 'web', namespace: 'shop', annotations: { 'glassmesh/health-check': text } },
});

test('one check or a list is read, with canonical durations and status ranges', () => {
  expect(healthChecksOf(annotated('{http: {path: /up, statuses: [204, 300-399]}, interval: 1m}'))).toEqual([
    {
      http: {
        path: '/up',
        statuses: [
          [204, 204],
          [300, 399],
        ],
      },
      interval: '60s',
    },
  ]);
  expect(healthChecksOf(annotated('- tcp:\n- grpc: {}\n  ports: [9090]'))).toEqual([
    { tcp: {} },
    { grpc: {}, ports: [9090] },
  ]);
});

test.each([
  ['', 'must have one of http, tcp and grpc, but has none'],
  ['true', 'a check must be a mapping, not true'],
  ['[]', 'a list that is not empty'],
  ['{tcp: {}, grpc: {}}', 'has tcp and grpc'],
  ['http: {}', 'http.path must be a path that starts with / and has no spaces, but is missing'],
  ['http: {path: "/a\\r\\nb"}', 'http.path must be'],
  ['http: {path: /, statuses: [299-200]}', 'http.statuses[0] must be a status or a range'],
  ['[{tcp: {}, intervall: 1s}]', '[0].intervall is not a field'],
  ['{tcp: {}, timeout: 5}', 'timeout must be a duration from 10ms to 24h, not 5'],
  ['{tcp: {}, healthyThreshold: 0}', 'healthyThreshold must be a whole number'],
  ['{tcp: ', 'is invalid'],
])('%j is reported, and checks nothing', (text, message) => {
  expect(healthChecksOf(annotated(text))).toBeUndefined();
  expect(healthCheckDiagnostics(annotated(text), TARGETS.glassmesh)).toMatchObject([
    { code: 'invalid-health-check', object: 'DestinationRule/shop/web', message: expect.stringContaining(message) },
  ]);
});

test('a valid annotation is a warning, and an error when predicting Istio', () => {
  const severities = Object.values(TARGETS).map(
    (target) => healthCheckDiagnostics(annotated('tcp: {}'), target)[0].severity,
  );
  expect(severities).toEqual(['warning', 'error']);
});
