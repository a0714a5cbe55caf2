import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyze } from '../../../src/inspect/analyze/analyze.ts';
import { TestMesh } from '../../support/compile.ts';
import { EVERY_FIELD, egressService } from '../../support/early.ts';
import { damaged, runs } from '../../support/fuzz.ts';
import { deployment, service } from '../../support/manifests.ts';

const WEB = 'web.default.svc.cluster.local';
const SAMPLES = [
  ...EVERY_FIELD,
  egressService('pay', 'pay.test', { https: 443 }),
  {
    type: 'route-rule',
    name: 'a',
    spec: {
      destination: WEB,
      match: { source: WEB, sourceTags: { a: 'b' }, httpHeaders: { a: { exact: 'b' } } },
      route: [{ tags: { a: 'b' } }],
    },
  },
  {
    type: 'destination-policy',
    name: 'a',
    spec: { destination: WEB, policy: [{ tags: { a: 'b' }, loadBalancing: { name: 'RANDOM' } }] },
  },
];

test("an object of early Istio's routing is refused, or makes a config that Envoy would take", () => {
  const mesh = new TestMesh({ app: [deployment('front-v1'), service('front'), service('web')] });
  const property = fc.property(damaged(fc.constantFrom<object>(...SAMPLES)), (object) => {
    mesh.save({ object });
    const found = analyze(mesh.compiler, mesh.compiler.proxies(), mesh.inputs.view([]));
    expect(mesh.compile('front-v1').diagnostics).toEqual([]);
    expect(found.filter(({ message }) => /undefined|\[object/.test(message))).toEqual([]);
    mesh.save({ object: undefined });
  });
  fc.assert(property, runs(100));
});
