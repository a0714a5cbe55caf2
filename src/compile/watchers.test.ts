import { expect, test } from 'vitest';
import { envoyFilter, lua, mentions, patch, TestMesh } from '../../test/support/compile.ts';
import { deployment, istio, service, to } from '../../test/support/manifests.ts';

const names = Array.from({ length: 120 }, (_, at) => `app-${at}`);
const last = { namespace: 'last' };
const base = [
  ...names.map((name) => deployment(name)),
  service('web', { http: 80 }, last),
  deployment('web', last),
  istio('Sidecar', 'default', { egress: [{ hosts: ['./*'] }] }, { namespace: 'istio-system' }),
];
const filter = (source: string) =>
  envoyFilter('stamp', [patch('HTTP_FILTER', 'INSERT_FIRST', {}, lua('stamp', source))]);
const routes = (name: string) =>
  istio('VirtualService', 'web', { hosts: ['web'], http: [{ name, route: [to('web')] }] }, last);

/** A mesh in which a change of the filter has reached only the first proxies, and waits for the test to go on. */
function halfway() {
  const mesh = new TestMesh({ base, filter: filter('-- first'), routes: routes('first') });
  const proxies = [...names, 'web.last'].map((name) => mesh.connect(name));
  let resume: () => void;
  const paused = new Promise<void>((resolve) => (resume = resolve));
  const rollOut = (files, nextTurn = () => paused) => mesh.compiler.rollOut(() => mesh.save(files), nextTurn);
  const rollout = rollOut({ filter: filter('-- second') });
  const having = (text: string) => proxies.filter(({ config }) => mentions(config.listeners, text)).length;
  const finish = () => {
    resume();
    return rollout;
  };
  return { mesh, proxies, having, rollOut, finish };
}

test('a change to many proxies is told over several turns', async () => {
  const { mesh, proxies, having, finish } = halfway();
  expect([having('-- second'), mesh.compiler.isBehind]).toEqual([48, true]);
  await finish();
  expect([having('-- second'), mesh.compiler.isBehind]).toEqual([proxies.length, false]);
});

test('a small change overtakes it', async () => {
  const { proxies, having, rollOut, finish } = halfway();
  await rollOut({ routes: routes('overtaking') });
  expect(mentions(proxies.at(-1).config.routes, 'overtaking')).toBe(true);
  expect(having('-- second')).toBe(49);
  await finish();
});

test('a proxy is not taken to have accepted what it has yet to be told', async () => {
  const { mesh, proxies, rollOut, finish } = halfway();
  await rollOut({ routes: routes('later') });
  const { workloads, objects } = mesh.compiler.exportRecord();
  const { revision } = objects['EnvoyFilter/istio-system/stamp'].at(-1);
  const [, standing] = Object.entries(workloads).find(([workload]) => workload.includes('app-100'));
  expect(standing.revision).toBeLessThan(revision);
  await finish();
  proxies[100].answer();
  expect(Object.values(mesh.compiler.exportRecord().workloads).some((each) => each.revision > revision)).toBe(true);
});

test('a proxy that leaves meanwhile hears nothing more', async () => {
  const { proxies, finish } = halfway();
  const leaver = proxies[100];
  const { heard } = leaver;
  leaver.watch.stop();
  await finish();
  expect(leaver.heard).toBe(heard);
});
