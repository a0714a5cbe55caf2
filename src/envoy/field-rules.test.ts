import { expect, test } from 'vitest';
import { envoySchema } from './envoy-schema.ts';
import { rulesOf } from './field-rules.ts';

const rules = (typeName: string, name: string) => rulesOf(envoySchema.message(typeName).byName.get(name) as never);

test('every rule in the API is implemented', () => {
  const fields = envoySchema
    .messageNames()
    .flatMap((name) => envoySchema.message(name).fields.filter((field) => field.rules));
  expect(fields.map(rulesOf).length).toBeGreaterThan(1000);
});

test.each([
  ['envoy.config.cluster.v3.Cluster', 'connect_timeout', '0.000000001s', '0s', 'must be greater than 0s'],
  ['envoy.config.cluster.v3.Cluster', 'lb_policy', 'RANDOM', 99, 'must be one of the values that have a name'],
  ['envoy.config.core.v3.SocketAddress', 'port_value', 65535, 65536, 'must be at most 65535'],
  ['envoy.config.core.v3.HeaderValue', 'key', 'a b', 'a\nb', 'must have no line break or NUL'],
  ['envoy.config.route.v3.RouteAction', 'timeout', '0s', '-1s', 'must be from 0s to 292 years'],
  ['envoy.config.route.v3.RouteMatch', 'path_separated_prefix', '/a', '/a/', 'must match ^[^?#]+[^?#/]$'],
])('%s.%s', (typeName, name, good, bad, text) => {
  const { item } = rules(typeName, name);
  expect([item?.(good as never), item?.(bad as never)]).toEqual([undefined, text]);
});

test('a field is required if its zero breaks a rule', () => {
  expect(rules('envoy.config.cluster.v3.Cluster', 'name').absent).toBe('is required');
  expect(rules('envoy.config.cluster.v3.Cluster', 'connect_timeout').absent).toBeUndefined();
  expect(rules('envoy.config.route.v3.VirtualHost', 'domains').absent).toBe('must have at least 1 item');
});
