import { describe, expect, test } from 'vitest';
import {
  addedFilters,
  besides,
  envoyFilter,
  flatten,
  GATEWAY,
  lua,
  MANAGER,
  mentions,
  patch,
  ROUTER,
  TestMesh,
  typed,
} from '../../test/support/compile.ts';
import { deployment, edgeRoutes, gateway, istio, service, to } from '../../test/support/manifests.ts';
import { GUARD_NAME } from './guards.ts';

const base = [gateway(), service('web'), deployment('web'), service('api'), deployment('api')];
const routes = edgeRoutes({ route: [to('web')] });
const ID = 'EnvoyFilter/istio-system/check';
const BROKEN = 'function (';
const check = (source: string, context = 'ANY', metadata = {}) =>
  envoyFilter(
    'check',
    [patch('HTTP_FILTER', 'INSERT_BEFORE', besides(ROUTER, context), lua('check', source))],
    {},
    metadata,
  );
const refused = (context = 'ANY') =>
  envoyFilter('check', [
    patch('HTTP_FILTER', 'INSERT_BEFORE', besides(ROUTER, context), {
      name: 'check',
      typed_config: typed('no.such.Type'),
    }),
  ]);
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);

describe.each([
  ['that Envoy would reject', (context?: string) => check(BROKEN, context)],
  ['that is refused', refused],
])('a filter %s', (_, bad) => {
  test('leaves its last accepted version in force, while other changes flow', () => {
    const mesh = new TestMesh({ base, routes, filter: check('-- one') });
    const proxy = mesh.connect(GATEWAY);
    mesh.save({ filter: check('-- two') });
    const before = proxy.config;
    mesh.save({ filter: bad() });
    expect(proxy.config).toBe(before);
    expect(proxy.compiled.withheld).toEqual([ID]);
    expect(proxy.compiled.outcomes()).toMatchObject([{ object: ID, patch: 0, outcome: 'withheld' }]);

    mesh.save({ other: envoyFilter('other', [patch('HTTP_FILTER', 'INSERT_FIRST', {}, lua('other'))]) });
    expect(addedFilters(proxy.config)).toEqual(['other', 'check', ROUTER]);
    expect(mentions(proxy.config, '-- two')).toBe(true);
    expect(flatten(mesh.connect(mesh.replica(GATEWAY)).config)).toEqual(flatten(proxy.config));
    expect(mentions(mesh.connect('web').config, '-- two')).toBe(true);

    mesh.save({ filter: check('-- three') });
    expect(mentions(proxy.config, '-- three')).toBe(true);
    expect(proxy.compiled).toMatchObject({ withheld: [], diagnostics: [] });
  });

  test('and never was valid spares served workloads and their replicas, and closes new ones', () => {
    const mesh = new TestMesh({ base, routes });
    const web = mesh.connect('web');
    const before = web.config;
    mesh.save({ filter: bad('SIDECAR_INBOUND') });
    expect(web.config).toBe(before);
    expect(mentions(mesh.connect(mesh.replica('web')).config, GUARD_NAME)).toBe(false);

    const api = mesh.connect('api');
    expect(addedFilters(api.config, 'virtualInbound')).toEqual([GUARD_NAME, ROUTER]);
    expect(addedFilters(api.config, '0.0.0.0_80')).toEqual([ROUTER]);
    expect(codes(api.compiled)).toContain('traffic-refused');
    // To have been served a refusal is not to have been served without the filter.
    mesh.save({ more: service('more') });
    expect(mentions(mesh.connect(mesh.replica('api')).config, GUARD_NAME)).toBe(true);

    mesh.save({ filter: undefined });
    expect(mentions(api.config, GUARD_NAME)).toBe(false);
  });

  test('is the same after a restart with the record', () => {
    const mesh = new TestMesh({ base, routes, filter: check('-- good') });
    const proxy = mesh.connect(GATEWAY);
    const record = JSON.parse(JSON.stringify(mesh.compiler.exportRecord()));
    const restarted = new TestMesh({ base, routes, filter: bad() }, { record });
    expect(flatten(restarted.connect(GATEWAY).config)).toEqual(flatten(proxy.config));
    expect(addedFilters(new TestMesh({ base, routes, filter: bad() }).compile(GATEWAY).config)).toEqual([
      GUARD_NAME,
      ROUTER,
    ]);
  });
});

test('the diagnostic names the object and the field', () => {
  const { diagnostics } = new TestMesh({ base, routes, filter: check(BROKEN) }).compile(GATEWAY);
  const path = ['spec', 'configPatches', 0, 'patch', 'value', 'typed_config', 'default_source_code', 'inline_string'];
  expect(diagnostics[0]).toMatchObject({ code: 'bad-lua', severity: 'error', object: ID, path });
});

test('an object is withheld whole, and the patch at fault is named', () => {
  const filter = envoyFilter('check', [
    patch('CLUSTER', 'MERGE', {}, { connect_timeout: '77s' }),
    patch('HTTP_FILTER', 'ADD', { context: 'GATEWAY' }, lua('late')),
  ]);
  const mesh = new TestMesh({ base, routes, filter });
  expect(mentions(mesh.compile(GATEWAY).config, '77s')).toBe(false);
  expect(mesh.compile(GATEWAY).diagnostics[0].path).toEqual(['spec', 'configPatches', 1, 'patch']);
  expect(mentions(mesh.compile('web').config, '77s')).toBe(true);
});

test('an optional filter, or one that adds no filter, just stays out', () => {
  const optional = check(BROKEN, 'ANY', { annotations: { 'glassmesh/optional': 'true' } });
  const noFilter = envoyFilter('check', [patch('VIRTUAL_HOST', 'ADD', {}, { name: 'again', domains: ['*'] })]);
  const plain = flatten(new TestMesh({ base, routes }).compile(GATEWAY).config);
  for (const filter of [optional, noFilter]) {
    const { config, withheld } = new TestMesh({ base, routes, filter }).compile(GATEWAY);
    expect(withheld).toEqual([ID]);
    expect(flatten(config)).toEqual(plain);
  }
});

test('a refused policy closes a new workload that it selects', () => {
  const policy = istio('PeerAuthentication', 'strict', {
    selector: { matchLabels: { app: 'web' } },
    mtls: { mode: 'STRIKT' },
  });
  const mesh = new TestMesh({ base, policy });
  const inbound = mesh
    .compile('web')
    .config.listeners.flat()
    .find(({ name }) => name === 'virtualInbound');
  expect(new Set(inbound.filterChains.map(({ filters }) => filters[0].name))).toEqual(new Set([GUARD_NAME]));
  expect(mentions(mesh.compile('api').config, GUARD_NAME)).toBe(false);
});

test('each workload keeps the last version that was good for it', () => {
  const both = (forGateway: string, forSidecar: string) =>
    envoyFilter('check', [
      ...check(forGateway, 'GATEWAY').spec.configPatches,
      ...check(forSidecar, 'SIDECAR_INBOUND').spec.configPatches,
    ]);
  const mesh = new TestMesh({ base, routes, filter: both('-- one', '-- one') });
  const [edge, web] = [mesh.connect(GATEWAY), mesh.connect('web')];
  mesh.save({ filter: both(BROKEN, '-- two') });
  for (let edit = 0; edit < 10; edit++) mesh.save({ filter: both(BROKEN + edit, BROKEN) });
  expect([mentions(edge.config, '-- one'), mentions(web.config, '-- two')]).toEqual([true, true]);
});

test('proxies that a filter does not change accept nothing on behalf of those that it does', () => {
  const mesh = new TestMesh({ base, routes, filter: check('-- good', 'GATEWAY') });
  mesh.connect('web');
  mesh.save({ filter: check(BROKEN, 'GATEWAY') });
  expect(mentions(mesh.connect(GATEWAY).config, '-- good')).toBe(true);
});

test('of two filters that collide, the one that changed is withheld', () => {
  const upgrade = (name: string, priority: number) =>
    envoyFilter(
      name,
      [
        patch(
          'NETWORK_FILTER',
          'MERGE',
          { listener: { filterChain: { filter: { name: MANAGER } } } },
          {
            typed_config: typed('filters.network.http_connection_manager.v3.HttpConnectionManager', {
              upgrade_configs: [{ upgrade_type: 'CONNECT' }],
            }),
          },
        ),
      ],
      { priority },
    );
  const mesh = new TestMesh({ base, routes, old: upgrade('old', 5) });
  const proxy = mesh.connect(GATEWAY);
  mesh.save({ young: upgrade('young', -5) });
  expect(proxy.compiled.withheld).toEqual(['EnvoyFilter/istio-system/young']);
  expect(mesh.connect('web').compiled.withheld).toEqual(['EnvoyFilter/istio-system/young']);
  mesh.save({ old: undefined });
  expect(proxy.compiled.withheld).toEqual([]);
});

describe('filters that are valid only together', () => {
  const router = { name: 'own-router', typed_config: typed('filters.http.router.v3.Router') };
  const takes = envoyFilter('a', [patch('HTTP_FILTER', 'REMOVE', besides(ROUTER))]);
  const gives = envoyFilter('b', [patch('HTTP_FILTER', 'ADD', { context: 'GATEWAY' }, router)]);

  test('stay, beside a broken one', () => {
    const broken = envoyFilter('aa', [patch('HTTP_FILTER', 'INSERT_FIRST', {}, lua('x', BROKEN))]);
    const { withheld } = new TestMesh({ base, routes, takes, gives, broken }).compile(GATEWAY);
    expect(withheld).toEqual(['EnvoyFilter/istio-system/aa']);
  });

  test('never leave a served workload open when one is deleted', () => {
    const mesh = new TestMesh({ base, routes, takes, gives });
    const proxy = mesh.connect(GATEWAY);
    mesh.save({ takes: undefined });
    expect(addedFilters(proxy.config)).toEqual([GUARD_NAME, ROUTER]);
  });
});

describe('a VirtualService that Envoy would reject', () => {
  const HUGE = '(a{1000}b{1000}c{1000}d{1000}e{1000})'.repeat(8);
  const site = (name: string, regex: string) =>
    istio('VirtualService', name, {
      hosts: [`${name}.example`],
      gateways: ['edge'],
      http: [{ match: [{ uri: { regex } }], route: [to('web')] }],
    });
  const others = Array.from({ length: 20 }, (_, at) => site(`site${at}`, '/fine'));

  test('is rolled back alone, and others still change', () => {
    const mesh = new TestMesh({ base, others, own: site('own', '/first'), filter: check('-- on') });
    const proxy = mesh.connect(GATEWAY);
    mesh.save({ own: site('own', HUGE), next: site('next', '/next') });
    expect(proxy.compiled.diagnostics).toMatchObject([
      { object: 'VirtualService/default/own', path: ['spec', 'http', 0, 'match', 0, 'uri', 'regex'] },
    ]);
    mesh.save({ next: site('next', '/later'), more: deployment('web-v2') });
    const expected = new TestMesh({
      base,
      others,
      own: site('own', '/first'),
      filter: check('-- on'),
      next: site('next', '/later'),
      more: deployment('web-v2'),
    });
    expect(flatten(proxy.config)).toEqual(flatten(expected.compile(GATEWAY).config));
    mesh.save({ own: site('own', '/mended') });
    expect(mentions(proxy.config, '/mended')).toBe(true);
  });

  test('in hundreds of copies does not keep the search going', () => {
    const http = [{ headers: { request: { set: { share: '%lower%' } } }, route: [to('web')] }];
    const copies = Array.from({ length: 200 }, (_, at) =>
      istio('VirtualService', `copy${at}`, { hosts: [`copy${at}.example`], gateways: ['edge'], http }),
    );
    const { config, withheld } = new TestMesh({ base, others, copies }).compile(GATEWAY);
    expect([withheld.length, mentions(config, 'site7.example'), mentions(config, 'copy')]).toEqual([200, true, false]);
  });

  test('is at fault even when a new Gateway brings it to light', () => {
    const mesh = new TestMesh({
      base: base.slice(1),
      others,
      own: site('own', HUGE),
      pod: deployment(
        'gw',
        { labels: { istio: 'ingressgateway' }, annotations: { 'inject.istio.io/templates': 'gateway' } },
        { name: 'istio-proxy' },
      ),
    });
    const proxy = mesh.connect('gw');
    mesh.save({ edge: gateway() });
    expect(proxy.compiled.withheld).toEqual(['VirtualService/default/own']);
    expect(mentions(proxy.config, 'site7.example')).toBe(true);
  });
});

test('for istiod nothing is withheld, but the object is still named', () => {
  const { config, withheld, diagnostics } = new TestMesh(
    { base, routes, filter: check(BROKEN) },
    { target: 'istio' },
  ).compile(GATEWAY);
  expect(mentions(config, BROKEN)).toBe(true);
  expect(withheld).toEqual([]);
  expect(diagnostics).toMatchObject([
    { code: 'bad-lua', object: ID, note: expect.stringContaining('istiod sends it') },
  ]);
});
