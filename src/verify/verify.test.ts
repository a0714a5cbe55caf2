import { expect, test } from 'vitest';
import { any, typeUrl } from '../envoy/any.ts';
import { onlyIf } from '../generate/mixer/conditional.ts';
import { verifyBootstrap, verifyCluster, verifyListener, verifyNames, verifyRouteConfiguration } from './verify.ts';

const ROUTER = 'envoy.extensions.filters.http.router.v3.Router';
const MANAGER = 'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager';
const FILTER_PATH = ['filterChains', 0, 'filters', 0, 'typedConfig', 'httpFilters', 0, 'typedConfig'];

function listenerWith(typedConfig, fields = {}) {
  const httpFilters = [
    { name: 'mine', typedConfig, ...fields },
    { name: 'router', typedConfig: any(ROUTER, {}) },
  ];
  const filters = [{ name: 'manager', typedConfig: any(MANAGER, { statPrefix: 'a', routeConfig: {}, httpFilters }) }];
  return { name: 'a', address: { socketAddress: { address: '0.0.0.0', portValue: 80 } }, filterChains: [{ filters }] };
}

const codes = (problems) => problems.map(({ code }) => code);

test('a problem has its path in the resource and a message that stands alone', () => {
  const lua = any('envoy.extensions.filters.http.lua.v3.Lua', { inlineCode: 'a = 1\nif a then' });
  expect(verifyListener(listenerWith(lua), 'stock')).toEqual([
    {
      code: 'bad-lua',
      message:
        "the Lua script has a syntax error on its line 2: 'end' expected near '<eof>' (the if opened on line 2 lacks an end)",
      path: [...FILTER_PATH, 'inlineCode'],
    },
  ]);
});

test('whether a filter is built in depends on the proxy', () => {
  const listener = listenerWith(any('stats.PluginConfig', {}));
  expect(verifyListener(listener, 'stock')).toMatchObject([{ code: 'unknown-type', path: FILTER_PATH }]);
  expect(codes(verifyListener(listener, [ROUTER, MANAGER]))).toEqual(['unknown-type']);
  expect(verifyListener(listener, [ROUTER, MANAGER, 'stats.PluginConfig'])).toEqual([]);
  expect(verifyListener(listener, ['envoy.filters.http.router'])).toEqual([]);
  expect(verifyListener(listener, undefined)).toEqual([]);
});

test('no build has the v2 API', () => {
  const old = any('udpa.type.v1.TypedStruct', { typeUrl: typeUrl('envoy.config.filter.http.lua.v2.Lua') });
  expect(verifyListener(listenerWith(old), undefined)[0]?.message).toContain('v2 API');
});

test('an optional filter is checked only if the proxy is known to have it', () => {
  const listener = listenerWith(any('envoy.extensions.filters.http.buffer.v3.Buffer', {}), { isOptional: true });
  expect(codes(verifyListener(listener, 'stock'))).toEqual(['field-rule']);
  expect(verifyListener(listener, undefined)).toEqual([]);
});

test('an unchanged virtual host is not checked again', () => {
  let reads = 0;
  const route = {
    get match() {
      reads++;
      return { prefix: '/' };
    },
    route: { cluster: 'a' },
  };
  const host = { name: 'a', domains: ['a'], routes: [route] };
  expect(verifyRouteConfiguration({ virtualHosts: [host] }, 'stock')).toEqual([]);
  const before = reads;
  const changed = { virtualHosts: [host, { name: 'b', domains: ['a'] }] };
  expect(verifyRouteConfiguration(changed, 'stock')).toMatchObject([{ path: ['virtualHosts', 1, 'domains', 0] }]);
  expect(reads).toBe(before);
});

test('a bootstrap is checked down to its static resources', () => {
  const cluster = { name: 'a', connectTimeout: '0s' };
  const [{ message }] = verifyCluster(cluster, 'stock');
  expect(message).toBe('connect_timeout of Cluster must be greater than 0s, and is 0s');
  expect(verifyBootstrap({ staticResources: { clusters: [cluster] } }, 'stock')).toMatchObject([
    { message, path: ['staticResources', 'clusters', 0, 'connectTimeout'] },
  ]);
});

test('names are compared within and across parts', () => {
  const shared = [{ name: 'a' }, { name: 'b' }];
  expect(verifyNames('cluster', [shared, [{ name: 'c' }]])).toEqual([]);
  const names = verifyNames('cluster', [shared, [{ name: 'b' }, { name: 'c' }, { name: 'c' }]]).map(({ name }) => name);
  expect(names).toEqual(['b', 'c']);
});

const PREDICATE = {
  input: { name: 'a', typedConfig: any('envoy.type.matcher.v3.HttpRequestHeaderMatchInput', { headerName: 'a' }) },
  valueMatch: { exact: 'a' },
};

const authorizer = (value: string) =>
  any('envoy.extensions.filters.http.ext_authz.v3.ExtAuthz', {
    grpcService: { envoyGrpc: { clusterName: 'a' }, initialMetadata: [{ key: 'a', value }] },
  });

test.each([
  ["%CEL(request.headers['a'])%", 'position 1 of a value in initial_metadata uses CEL'],
  ['%REQ(a)% %TYPED_CEL(1)%', 'position 10 of a value in initial_metadata uses CEL'],
  ['%COALESCE({"operators": [{"command": "CEL", "param": "1"}]})%', 'uses CEL'],
  ['Basic%20abc', 'starts no command'],
  ['%REQ_WITHOUT_QUERY(:path)%', 'an unknown command'],
  ['%REQ%', 'needs an argument'],
  ['%PROTOCOL(a)%', 'takes no argument'],
])('%s in initial_metadata would crash Envoy, also in a composite filter', (value, flaw) => {
  const composite = onlyIf({ singlePredicate: PREDICATE }, { name: 'inner', typedConfig: authorizer(value) });
  for (const config of [authorizer(value), composite.typedConfig])
    expect(verifyListener(listenerWith(config), 'stock')).toMatchObject([
      { code: 'crashes-envoy', message: expect.stringContaining(flaw) },
    ]);
});

test.each(['plain', '100%% %%CEL(1)%%', '%REQ(a?b):8%-%START_TIME(%s)%%PROTOCOL%'])(
  '%s in initial_metadata passes',
  (value) => {
    expect(verifyListener(listenerWith(authorizer(value)), 'stock')).toEqual([]);
  },
);
