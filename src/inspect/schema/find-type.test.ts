import { expect, test } from 'vitest';
import { describeType } from './describe-type.ts';
import { findType } from './find-type.ts';

test.each([
  ['Lua', 'envoy.extensions.filters.http.lua.v3.Lua'],
  ['type.googleapis.com/envoy.config.route.v3.Route', 'envoy.config.route.v3.Route'],
  ['cluster', 'envoy.config.cluster.v3.Cluster'],
  ['envoy.filters.http.local_ratelimit', 'envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit'],
  ['envoy.filters.http.fault', 'envoy.extensions.filters.http.fault.v3.HTTPFault'],
  ['HTTP_ROUTE.route.retry_policy', 'envoy.config.route.v3.RetryPolicy'],
  ['Gateway', 'istio.networking.v1alpha3.Gateway'],
  ['VirtualService.spec.http.retries', 'istio.networking.v1alpha3.HTTPRetry'],
  ['Cluster.lbPolicy', 'envoy.config.cluster.v3.Cluster.LbPolicy'],
])('%s', (text, name) => expect(findType(text).name).toBe(name));

test.each([
  ['HttpConectionManager', 'v3.HttpConnectionManager"?'],
  ['envoy.filters.http.luaa', 'lua.v3.Lua"'],
  ['Cluster.conect_timeout', 'did you mean connect_timeout?'],
])('%s is a near miss', (text, help) => {
  expect(() => findType(text)).toThrow(
    expect.objectContaining({ diagnostic: expect.objectContaining({ help: expect.stringContaining(help) }) }),
  );
});

test('a type has its fields with their rules and values, and its namesakes', () => {
  const { fields, others } = describeType(findType('RBAC'));
  expect(fields.map(({ name }) => name)).toContain('shadow_rules');
  expect(others).toContain('envoy.extensions.filters.network.rbac.v3.RBAC');
  expect(describeType(findType('CLUSTER')).fields).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ name: 'name', rules: { string: { minLen: '1' } } }),
      expect.objectContaining({ name: 'lb_policy', values: expect.arrayContaining(['MAGLEV']) }),
    ]),
  );
});
