import { expect, test } from 'vitest';
import { istio } from '../../test/support/manifests.ts';
import { SmallMesh } from '../../test/support/small-mesh.ts';
import { mtlsModes } from './peer-authentication.ts';

const policy = (name: string, namespace: string, spec: object) =>
  istio('PeerAuthentication', name, spec, { namespace });
const selector = { matchLabels: { app: 'web' } };

test('each layer inherits what it leaves unset', () => {
  const { db } = new SmallMesh([
    policy('mesh', 'istio-system', { mtls: { mode: 'STRICT' } }),
    policy('selecting', 'istio-system', { selector, mtls: { mode: 'DISABLE' } }),
    policy('open', 'a', { mtls: { mode: 'PERMISSIVE' } }),
    policy('silent', 'b', { mtls: { mode: 'UNSET' } }),
    policy('web', 'b', { selector, portLevelMtls: { 80: { mode: 'DISABLE' }, 81: { mode: 'UNSET' } } }),
  ]);
  expect(mtlsModes(db, 'a', { app: 'web' })).toEqual({ mode: 'PERMISSIVE', ports: {} });
  expect(mtlsModes(db, 'b', { app: 'web' })).toEqual({ mode: 'STRICT', ports: { 80: 'DISABLE', 81: 'STRICT' } });
  expect(mtlsModes(db, 'istio-system', { app: 'web' }).mode).toBe('STRICT');
});
