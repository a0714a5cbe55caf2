import { it } from 'vitest';
import {
  extAuthz,
  insert,
  istio,
  onDb,
  onGateway,
  onRequest,
  patch,
  ruleTester,
  WEB,
  WEB_CLUSTER,
} from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('missing-cluster');

it('gives the cluster for a target port, a short host or a bare name', () => {
  for (const name of [`outbound|8080||${WEB}`, 'outbound|80||web', 'web.shop', `${WEB}:80`])
    fires(onGateway(insert(extAuthz('auth', name))), ['error', `use "${WEB_CLUSTER}"`]);
});

it('reads a Lua httpCall, also through a variable', () => {
  fires(onGateway(insert(onRequest('a', 'h:httpCall("audit", {}, "", 100)'))), ['"audit" (httpCall on line 2']);
  fires(onGateway(insert(onRequest('a', 'local to = "audit"; h:httpCall(to, {}, "", 100)'))), ['"audit"']);
});

it('names the Sidecar that hides the service', () => {
  const sidecar = istio('Sidecar', 'narrow', { egress: [{ hosts: ['istio-system/*'] }] });
  fires(
    [sidecar, onDb(insert(extAuthz('auth'), 'SIDECAR_INBOUND'))],
    ['Sidecar/shop/narrow does not import', `"shop/${WEB}"`],
  );
});

it('is quiet for a service, an added cluster, a bootstrap cluster, a comment and a computed name', () => {
  const added = patch('CLUSTER', 'ADD', {}, { name: 'audit' });
  const script = onRequest('d', '-- h:httpCall("gone")\n h:httpCall("a" .. "b")');
  isQuiet(
    onGateway([
      insert(extAuthz('a')),
      added,
      insert(extAuthz('b', 'audit')),
      insert(extAuthz('c', 'xds-grpc')),
      insert(script),
    ]),
  );
});

it('names a patch that adds the cluster for other proxies', () => {
  const added = patch('CLUSTER', 'ADD', { context: 'SIDECAR_OUTBOUND' }, { name: 'audit' });
  fires(onGateway([added, insert(extAuthz('a', 'audit'))]), [
    'patch 0 of EnvoyFilter/istio-system/filter adds it, but not there',
  ]);
});
