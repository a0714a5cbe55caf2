import { expect, test } from 'vitest';
import {
  addedFilters,
  envoyFilter,
  flatten,
  GATEWAY,
  lua,
  mentions,
  patch,
  ROUTER,
  TestMesh,
} from '../../test/support/compile.ts';
import { deployment, edgeRoutes, gateway, istio, service, to } from '../../test/support/manifests.ts';
import { GUARD_NAME } from './guards.ts';

const base = [gateway(), service('web'), deployment('web')];
const routes = edgeRoutes({ route: [to('web')] });
const filter = (name: string, source = '-- fine') =>
  envoyFilter(name, [patch('HTTP_FILTER', 'INSERT_FIRST', {}, lua(name, source))]);
const POISON = '-- poison';

/** An Envoy that rejects what verify/ cannot see. */
function picky(config) {
  const type = Object.keys(config).find((each) => mentions(config[each], 'poison'));
  return type && { type, message: 'no such module' };
}

test('a rejected version is rolled back for the workload that rejected it, and for no other', () => {
  const mesh = new TestMesh({ base, routes, a: filter('a') });
  const [edge, twin, web] = [mesh.connect(GATEWAY, picky), mesh.connect(mesh.replica(GATEWAY)), mesh.connect('web')];
  const before = flatten(edge.config);
  mesh.save({ a: filter('a', POISON) });
  expect([flatten(edge.config), flatten(twin.config)]).toEqual([before, before]);
  expect(edge.compiled.diagnostics).toMatchObject([
    { code: 'rejected-by-envoy', object: 'EnvoyFilter/istio-system/a' },
  ]);
  expect(mentions(web.config, POISON)).toBe(true);

  mesh.save({ b: filter('b') });
  expect(addedFilters(edge.config)).toEqual(['b', 'a', ROUTER]);
  expect(mesh.connect(mesh.replica(GATEWAY), picky).rejections).toBe(0);
  expect(edge.rejections).toBe(1);

  const record = JSON.parse(JSON.stringify(mesh.compiler.exportRecord()));
  const restarted = new TestMesh({ base, routes, a: filter('a', POISON), b: filter('b') }, { record });
  expect(flatten(restarted.compile(GATEWAY).config)).toEqual(flatten(edge.config));

  mesh.save({ a: filter('a', '-- mended') });
  expect(mentions(edge.config, '-- mended')).toBe(true);
});

test.each([[['c']], [['a']], [['b', 'g']]])('among many changes, only %j ends up withheld', (guilty) => {
  const mesh = new TestMesh({ base, routes });
  const [edge] = [mesh.connect(GATEWAY, picky), mesh.connect(mesh.replica(GATEWAY), picky)];
  const names = [...'abcdefgh'];
  mesh.save({ filters: names.map((name) => filter(name, guilty.includes(name) ? POISON : undefined)) });
  expect(edge.compiled.withheld.toSorted()).toEqual(guilty.map((name) => `EnvoyFilter/istio-system/${name}`));
  expect(addedFilters(edge.config)).toHaveLength(names.length - guilty.length + 1);
  expect(edge.rejections).toBeLessThanOrEqual(4 * guilty.length + 1);
});

test('on a cold start, the traffic of a rejected filter is refused', () => {
  const edge = new TestMesh({ base, routes, a: filter('a', POISON), b: filter('b') }).connect(GATEWAY, picky);
  expect(addedFilters(edge.config)).toEqual([GUARD_NAME, 'b', ROUTER]);
});

test('a rule is found although a filter changed the same resource, and other views keep it', () => {
  const rule = (value: string) =>
    istio('VirtualService', 'web', {
      hosts: ['web'],
      gateways: ['edge', 'mesh'],
      http: [{ headers: { request: { set: { x: value } } }, route: [to('web')] }],
    });
  const mesh = new TestMesh({ base, rule: rule('first') });
  const [edge, web] = [mesh.connect(GATEWAY, picky), mesh.connect('web')];
  const innocent = envoyFilter('innocent', [
    patch('ROUTE_CONFIGURATION', 'MERGE', {}, { response_headers_to_remove: ['x-gone'] }),
  ]);
  mesh.save({ rule: rule('poison'), innocent });
  expect(edge.compiled.withheld).toEqual(['VirtualService/default/web']);
  expect([mentions(edge.config, 'first'), mentions(edge.config, 'x-gone'), mentions(web.config, 'poison')]).toEqual([
    true,
    true,
    true,
  ]);
});

test('a new replica that rejects what its peers accepted takes nothing from them', () => {
  const mesh = new TestMesh({ base, routes, a: filter('a', POISON) });
  const edge = mesh.connect(GATEWAY);
  const before = edge.config;
  expect(mesh.connect(mesh.replica(GATEWAY), picky).rejections).toBe(1);
  expect(edge.config).toBe(before);
});

test('a version that verify passed is not accepted until Envoy says so', () => {
  const mesh = new TestMesh({ base, routes, a: filter('a', '-- first') });
  const edge = mesh.connect(GATEWAY, picky);
  mesh.save({ a: filter('a', POISON) });
  mesh.save({ a: filter('a', 'function (') });
  expect(mentions(edge.config, '-- first')).toBe(true);
});
