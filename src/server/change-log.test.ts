import { expect, test } from 'vitest';
import { envoyFilter, patch, shop, TestMesh } from '../../test/support/compile.ts';
import { ChangeLog } from './change-log.ts';

test('it keeps the latest hundred changes, each with what it did', async () => {
  const mesh = new TestMesh({ shop });
  const log = new ChangeLog(mesh.inputs.view([]).place);
  const web = mesh.compiler.proxies().find(({ id }) => id === 'web.default');
  mesh.compiler.watch(web, log.follow('web.default'));
  for (let seconds = 21; seconds <= 125; seconds++) {
    const filter = envoyFilter('slow', [patch('CLUSTER', 'MERGE', {}, { connect_timeout: `${seconds}s` })]);
    await log.record([], ['EnvoyFilter/istio-system/slow'], async () => {
      mesh.save({ filter });
      return { took: ['web.default'], rejected: [], pending: [], milliseconds: 1 };
    });
  }
  expect(log.entries.map(({ number }) => number)).toEqual(Array.from({ length: 100 }, (_, at) => 105 - at));
  expect(log.entries[0]).toMatchObject({
    objects: { count: 1, first: [{ action: 'applied', file: 'filter' }] },
    effects: [
      { proxies: ['web.default'], changes: [{ type: 'cluster', fields: [{ before: '124s', after: '125s' }] }] },
    ],
  });
});
