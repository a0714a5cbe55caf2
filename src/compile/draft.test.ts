import { expect, test, vi } from 'vitest';
import { GATEWAY, mentions, shop, TestMesh } from '../../test/support/compile.ts';
import { istio, service, to } from '../../test/support/manifests.ts';

let broken = false;

vi.mock('../generate/routes.ts', async (original) => {
  const real = await original();
  return {
    ...real,
    generateRoute(...args) {
      const result = real.generateRoute(...args);
      if (broken || JSON.stringify(result).includes('sets-off-a-bug')) throw new TypeError('a bug');
      return result;
    },
  };
});

const rule = (name: string) => istio('VirtualService', 'web', { hosts: ['web'], http: [{ name, route: [to('web')] }] });

test('an object that sets off a bug is withheld, and other changes flow', () => {
  const mesh = new TestMesh({ shop, rule: rule('harmless') });
  const web = mesh.connect('web');
  mesh.save({ rule: rule('sets-off-a-bug'), more: service('more') });
  expect([mentions(web.config, 'harmless'), mentions(web.config, 'more.default')]).toEqual([true, true]);
  expect(web.compiled.diagnostics).toMatchObject([{ code: 'internal', object: 'VirtualService/default/web' }]);
});

test('a bug that no object explains leaves a connected proxy as it is, and fails a new one', ({ onTestFinished }) => {
  const mesh = new TestMesh({ shop: shop.slice(1), edge: shop[0] });
  const web = mesh.connect('web');
  const before = web.config;
  broken = true;
  onTestFinished(() => {
    broken = false;
  });
  mesh.save({ other: service('other', { http: 81 }) });
  expect(web.config).toBe(before);
  expect(web.compiled.diagnostics[0].code).toBe('internal');
  expect(() => new TestMesh({ shop }, { target: 'istio' }).connect(GATEWAY)).toThrow(/cannot compile/);
});
