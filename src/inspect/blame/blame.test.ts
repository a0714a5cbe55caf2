import { expect, test } from 'vitest';
import { besides, envoyFilter, lua, patch, ROUTER, shop } from '../../../test/support/compile.ts';
import { inspecting } from '../../../test/support/inspect.ts';
import { deployment, istio, toYaml } from '../../../test/support/manifests.ts';
import { formatPath } from '../../base/diagnostic.ts';
import * as blame from '../answers/blame.ts';

const WEB = 'outbound|80||web.default.svc.cluster.local';
const timeout = (connect_timeout) => patch('CLUSTER', 'MERGE', { cluster: { name: WEB } }, { connect_timeout });
const hide = (name) => patch('VIRTUAL_HOST', 'MERGE', {}, { response_headers_to_remove: [name] });

const files = {
  shop,
  rule: istio('DestinationRule', 'web', {
    host: 'web',
    trafficPolicy: { connectionPool: { tcp: { connectTimeout: '3s', maxConnections: 7 } } },
  }),
  first: envoyFilter('first', [
    timeout('2s'),
    hide('x-one'),
    patch('HTTP_FILTER', 'INSERT_BEFORE', besides(ROUTER, 'SIDECAR_INBOUND'), lua('auth', 'token = "hunter2hunter2"')),
  ]),
  second: envoyFilter(
    'second',
    [
      timeout('1s'),
      hide('x-two'),
      patch('HTTP_FILTER', 'REMOVE', besides('envoy.filters.http.cors', 'SIDECAR_INBOUND')),
    ],
    { priority: 1 },
  ),
  chart: `# Source: shop/templates/api.yaml\n${toYaml(deployment('api'))}`,
};

const { ask, lineAt } = inspecting(files);
const fieldsOf = (question, asking = ask) =>
  Object.fromEntries(
    asking(blame, { proxy: 'web', ...question })
      .resources.flatMap(({ fields }) => fields)
      .map((field) => [formatPath(field.path), field]),
  );

test.each(['glassmesh', 'istio'])('a field has its line, or none for a default, on the target %s', (target) => {
  const fields = fieldsOf({ type: 'cluster', name: WEB }, inspecting(files, target).ask);
  expect(lineAt(fields['circuitBreakers.thresholds[0].maxConnections'].origins[0])).toContain('"maxConnections": 7');
  expect(fields['circuitBreakers.thresholds[0].maxRetries'].origins).toEqual([]);
  expect(fields.lbPolicy).toMatchObject({ value: 'LEAST_REQUEST', origins: [] });
  expect(fields['edsClusterConfig.edsConfig.ads'].origins).toEqual([]);
});

test('a field that patches overwrote has their chain, and what was there before them', () => {
  const { connectTimeout } = fieldsOf({ type: 'clusters', name: WEB, field: 'connect_timeout' });
  expect(connectTimeout.patches.map(({ object }) => object.split('/')[2])).toEqual(['first', 'second']);
  expect(connectTimeout.origins.map((origin) => /\d+s/.exec(lineAt(origin))?.[0])).toEqual(['1s', '2s', '3s']);
});

test('each item of a list blames the patch that appended it', () => {
  const fields = Object.values(fieldsOf({ type: 'route', name: '80', field: 'responseHeadersToRemove' }));
  expect(new Set(fields.map(({ value, origins }) => `${value} ${origins.map(({ file }) => file)}`))).toEqual(
    new Set(['x-one first', 'x-two second']),
  );
});

test('a resource lists the patches that touched it, one that only removed too, and shows no token', () => {
  const { resources } = ask(blame, { proxy: 'web', type: 'listener', name: 'virtualInbound' });
  expect(resources[0].patches.map(({ file, patch }) => `${file} ${patch}`)).toEqual([
    'first 1',
    'first 2',
    'second 1',
    'second 2',
  ]);
  expect(JSON.stringify(resources)).toContain('token = \\"[redacted]');
  expect(JSON.stringify(resources)).not.toContain('hunter2');
});

test("a pod's field leads to its Deployment, and to the Helm template behind that", () => {
  const tags = Object.values(fieldsOf({ proxy: 'api', type: 'listener', field: 'customTags' }));
  expect(tags.find(({ value }) => value === 'api').origins[0]).toMatchObject({
    object: 'Deployment/default/api',
    path: ['spec', 'template', 'metadata', 'labels', 'app'],
    source: 'shop/templates/api.yaml',
  });
});

test('fields can be chosen by the object that made them, and only one proxy is compiled', () => {
  const { resources, runs } = ask(blame, { proxy: 'web', object: 'dr/web', field: 'max_connections' });
  expect(resources.map(({ name }) => name)).toEqual([WEB, 'inbound|8080||']);
  expect(runs.get('frame')).toBe(1);
});

test('a wrong type or name gets help', () => {
  expect(() => fieldsOf({ type: 'filter' })).toThrow('a proxy has no "filter"');
  expect(() => fieldsOf({ type: 'listener', name: 'virtualInbond' })).toThrow(
    expect.objectContaining({ diagnostic: expect.objectContaining({ help: 'did you mean "virtualInbound"?' }) }),
  );
});
