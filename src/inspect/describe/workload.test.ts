import { expect, test } from 'vitest';
import { besides, envoyFilter, GATEWAY, lua, patch, ROUTER, shop } from '../../../test/support/compile.ts';
import { inspecting } from '../../../test/support/inspect.ts';
import { istio } from '../../../test/support/manifests.ts';
import * as describe from '../answers/describe.ts';

const insert = (name, spec = {}, metadata = {}) =>
  envoyFilter(
    name,
    [patch('HTTP_FILTER', 'INSERT_BEFORE', besides(ROUTER, 'SIDECAR_INBOUND', { portNumber: 8080 }), lua(name))],
    spec,
    metadata,
  );
const secure = (kind, name, spec, metadata) => ({
  ...istio(kind, name, spec, metadata),
  apiVersion: 'security.istio.io/v1',
});

const { ask, lineAt } = inspecting({
  shop,
  policies: [
    secure('PeerAuthentication', 'mesh', { mtls: { mode: 'PERMISSIVE' } }, { namespace: 'istio-system' }),
    secure('PeerAuthentication', 'strict', { mtls: { mode: 'STRICT' } }),
    secure('RequestAuthentication', 'tokens', { jwtRules: [{ issuer: 'shop', jwksUri: 'https://shop.example/keys' }] }),
    secure('AuthorizationPolicy', 'none', {}),
    secure('AuthorizationPolicy', 'elsewhere', { selector: { matchLabels: { app: 'other' } } }),
    {
      ...istio('Telemetry', 'logs', { accessLogging: [{ providers: [{ name: 'envoy' }] }] }),
      apiVersion: 'telemetry.istio.io/v1',
    },
    istio('Sidecar', 'near', { egress: [{ hosts: ['./*'] }] }),
    istio('DestinationRule', 'web', { host: 'web', trafficPolicy: { loadBalancer: { simple: 'RANDOM' } } }),
  ],
  filters: [
    insert('late', { priority: 5 }, { annotations: { 'glassmesh/description': 'Runs last.' } }),
    insert('early'),
    insert('own', {}, { namespace: 'default' }),
  ],
});

const web = ask(describe, { proxy: 'deploy/web' });

test("a sidecar's ports have their protocol and mode, with the lines behind them", () => {
  expect(web.ports).toMatchObject([
    { port: 8080, protocol: 'HTTP', tls: 'STRICT', serves: ['web.default.svc.cluster.local:80 (http)'] },
    { port: 0, protocol: 'AUTO', tls: 'STRICT' },
  ]);
  expect(web.ports[0].origins.map(lineAt).join()).toMatch(/http.*STRICT/);
  expect(web.runs.get('frame')).toBe(1);
});

test('every kind of policy that bears on it is listed, and no other', () => {
  const effects = Object.fromEntries(web.objects.map(({ object, effect }) => [object.replace('/default', ''), effect]));
  expect(Object.keys(effects)).toEqual([
    'PeerAuthentication/istio-system/mesh',
    'PeerAuthentication/strict',
    'RequestAuthentication/tokens',
    'AuthorizationPolicy/none',
    'Telemetry/logs',
    'Sidecar/near',
    'VirtualService/shop',
    'DestinationRule/web',
    'EnvoyFilter/istio-system/early',
    'EnvoyFilter/own',
    'EnvoyFilter/istio-system/late',
  ]);
  expect(effects['PeerAuthentication/istio-system/mesh']).toContain('decides nothing');
  expect(effects['PeerAuthentication/strict']).toBe('mutual TLS STRICT');
});

test('filters are in running order, each with what put it there', () => {
  const [{ direction, filters }] = web.pipelines;
  const sourceOf = (name) => filters.find((filter) => filter.name === name).origins.map(({ object }) => object);
  expect(direction).toBe('inbound');
  expect(filters.map(({ name }) => name).slice(-4)).toEqual(['early', 'own', 'late', ROUTER]);
  expect(sourceOf('own')).toEqual(['EnvoyFilter/default/own']);
  expect(sourceOf('envoy.filters.http.rbac')).toEqual(['AuthorizationPolicy/default/none']);
  expect(sourceOf(ROUTER)).toEqual([]);
});

test('a gateway has its servers and routes', () => {
  const { ports, routes } = ask(describe, { proxy: GATEWAY });
  expect(ports).toMatchObject([{ port: 8080, protocol: 'HTTP', serves: ['shop.example:80'] }]);
  expect(routes.map(({ match, action, origins }) => [match, action, origins[0].object])).toEqual([
    ['/old*', 'redirects to /', 'VirtualService/default/shop'],
    ['/*', 'outbound|80||web.default.svc.cluster.local', 'VirtualService/default/shop'],
  ]);
});

test("the mesh's EnvoyFilters come in order, with the proxies that they select and change", () => {
  expect(ask(describe).envoyFilters).toMatchObject([
    { object: 'EnvoyFilter/istio-system/early', selects: [GATEWAY, 'web.default'], changes: ['web.default'] },
    { object: 'EnvoyFilter/default/own', scope: 'all in default', selects: ['web.default'] },
    { object: 'EnvoyFilter/istio-system/late', priority: 5, description: 'Runs last.' },
  ]);
});
