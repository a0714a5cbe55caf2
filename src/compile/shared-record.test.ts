import { expect, test } from 'vitest';
import {
  besides,
  envoyFilter,
  flatten,
  GATEWAY,
  lua,
  mentions,
  patch,
  ROUTER,
  shop,
  TestMesh,
} from '../../test/support/compile.ts';
import { istio, type Manifest, to, toYaml } from '../../test/support/manifests.ts';
import { readText } from '../sources/texts.ts';
import { Compiler } from './compiler.ts';

const filter = (code: string, metadata = {}) =>
  envoyFilter('stamp', [patch('HTTP_FILTER', 'INSERT_BEFORE', besides(ROUTER), lua('stamp', code))], {}, metadata);
const BROKEN = filter('function (');
const routes = (http?: object[]) => istio('VirtualService', 'web', { hosts: ['web'], http });

/** A replica that starts on these objects, with what another one knew. */
function restarted(from: TestMesh, objects: Manifest) {
  const facts = from.compiler.facts();
  const compiler = new Compiler({ target: 'glassmesh' });
  compiler.learn(facts);
  compiler.apply(readText(toYaml([shop, objects])).changes);
  compiler.learn(
    facts,
    [...facts.keys()].filter((key) => key.startsWith('bans ')),
  );
  return compiler;
}

test.each([
  ['a filter that goes bad', filter('-- good'), BROKEN, GATEWAY],
  ['a new filter that is bad', [], BROKEN, GATEWAY],
  ['a route that is refused', routes([{ name: 'kept', route: [to('web')] }]), routes(), 'web'],
  ['a filter that only Envoy rejects', filter('-- good'), filter('-- rejected'), GATEWAY],
])('a new replica gives the same config after %s', (_, before, after, pod) => {
  const mesh = new TestMesh({ shop, edited: before });
  const proxy = mesh.connect(pod, (config) =>
    mentions(config, '-- rejected') ? { type: 'listeners', message: 'no' } : undefined,
  );
  const accepted = flatten(proxy.config);
  mesh.save({ edited: after });
  const replica = restarted(mesh, after);
  expect(flatten(replica.compile(mesh.replica(pod)).config)).toEqual(accepted);
  expect(replica.facts()).toEqual(mesh.compiler.facts());
  expect(flatten(new TestMesh({ shop, after }).compile(pod).config)).not.toEqual(accepted);
});

test('a filter that went bad while nothing ran keeps its accepted version, unless it was made anew', () => {
  const mesh = new TestMesh({ shop, filter: filter('-- good') });
  mesh.connect(GATEWAY);
  const configAfter = (objects: Manifest) => restarted(mesh, objects).compile(mesh.identity(GATEWAY)).config;
  expect(mentions(configAfter(BROKEN), '-- good')).toBe(true);
  expect(mentions(configAfter(filter('function (', { creationTimestamp: '2030-01-01T00:00:00Z' })), '-- good')).toBe(
    false,
  );
});

test('a running replica learns of a workload that only another has served', () => {
  const [serving, idle] = [new TestMesh({ shop }), new TestMesh({ shop })];
  const proxy = serving.connect(GATEWAY);
  for (const mesh of [serving, idle]) mesh.save({ filter: BROKEN });
  expect(flatten(idle.compile(GATEWAY).config)).not.toEqual(flatten(proxy.config));
  idle.compiler.learn(serving.compiler.facts());
  expect(flatten(idle.compile(GATEWAY).config)).toEqual(flatten(proxy.config));
});

test('a valid route edit changes no fact', () => {
  const mesh = new TestMesh({ shop, routes: routes([{ route: [to('web')] }]) });
  mesh.connect('web');
  const before = mesh.compiler.facts();
  mesh.save({ routes: routes([{ route: [to('web')], timeout: '1s' }]) });
  expect([before.size, mesh.compiler.facts()]).toEqual([1, before]);
});
