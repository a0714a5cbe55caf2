import { expect, test } from 'vitest';
import { GATEWAY, mentions, TestMesh } from '../../test/support/compile.ts';
import { gateway, service } from '../../test/support/manifests.ts';
import { Compiler } from './compiler.ts';

const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'key' }, stringData: { 'tls.key': 'private' } };

test('the record has no Secret, and forgets what was deleted while the server was down', () => {
  const mesh = new TestMesh({ all: [gateway(), service('web'), secret] });
  mesh.connect(GATEWAY);
  const record = JSON.parse(JSON.stringify(mesh.compiler.exportRecord()));
  expect(mentions(record, 'Secret') || mentions(record, btoa('private'))).toBe(false);
  expect(record.objects).toHaveProperty(['Service/default/web']);
  expect(new TestMesh({ all: gateway() }, { record }).compiler.exportRecord().objects).not.toHaveProperty([
    'Service/default/web',
  ]);
});

test('it does not grow with edits', () => {
  const mesh = new TestMesh({ edge: gateway(), web: service('web') });
  mesh.connect(GATEWAY);
  for (let port = 1; port <= 30; port++) mesh.save({ web: service('web', { http: port }) });
  expect(mesh.compiler.exportRecord().objects['Service/default/web'].length).toBeLessThanOrEqual(5);
});

test.each([
  [{ version: 2 }, /has version 2/],
  [{ version: 1, revision: 1, objects: { a: [null] }, workloads: {}, bans: {} }, /damaged/],
  [null, /damaged/],
])('%j is refused with a reason', (record, message) => {
  expect(() => new Compiler({ target: 'glassmesh', record })).toThrow(message);
});
