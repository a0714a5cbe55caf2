import { expect, test } from 'vitest';
import { service } from '../../test/support/manifests.ts';
import { meshConfig, SmallMesh } from '../../test/support/small-mesh.ts';
import { servicesVisibleTo } from './services.ts';

const namespace = (name: string, labels = {}) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });

test('objects come and go as discoverySelectors select their namespace', () => {
  const mesh = new SmallMesh([
    namespace('in', { mesh: 'yes' }),
    service('a', undefined, { namespace: 'in' }),
    service('b', undefined, { namespace: 'out' }),
  ]);
  const seen = [];
  mesh.db.watch(
    () => servicesVisibleTo(mesh.db, 'in'),
    (services) => seen.push(services.map(({ name }) => name).join()),
  );
  mesh.put(meshConfig({ discoverySelectors: [{ matchLabels: { mesh: 'yes' } }] }));
  mesh.put(service('c', undefined, { namespace: 'out' }));
  mesh.put(namespace('out', { mesh: 'yes' }));
  mesh.put(namespace('in'));
  expect(seen).toEqual(['a,b', 'a', 'a,b,c', 'b,c']);
});
