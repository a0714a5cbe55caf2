import { it } from 'vitest';
import {
  edgeRoutes,
  extAuthz,
  insert,
  mergeRoute,
  onGateway,
  onRequest,
  onWeb,
  ruleTester,
  SWITCHED_OFF,
  service,
  toWeb,
  typed,
  WEB_CLUSTER,
} from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('buffering-before-stream');

const buffer = { name: 'buffer', typed_config: typed('filters.http.buffer.v3.Buffer', { max_request_bytes: 1024 }) };
const chat = edgeRoutes('chat', [{ name: 'chat', match: [{ uri: { prefix: '/ws' } }], route: toWeb() }]);
const withBody = extAuthz('auth', WEB_CLUSTER, { with_request_body: { max_request_bytes: 9 } });

it('reports the buffer filter, as every route may upgrade', () => {
  fires(onGateway(insert(buffer)), ['WebSocket upgrades', 'FilterConfig']);
});

it('reports other filters where a route or a port streams', () => {
  fires(
    [chat, onGateway(insert(onRequest('a', 'local all = h:body(); if all then h:logInfo("a") end')))],
    ['body() in its Lua', 'the route "/ws"'],
  );
  const grpc = service('feed', {}, {}, { selector: { app: 'web' }, ports: [{ name: 'grpc', port: 90 }] });
  fires(
    [grpc, onWeb(insert(withBody, 'SIDECAR_INBOUND'))],
    ['with_request_body', 'GRPC port "grpc" of Service/shop/feed'],
  );
});

it('is quiet without such a route, and once it is spared', () => {
  isQuiet(onGateway(insert(withBody)));
  isQuiet([
    chat,
    onGateway([insert(buffer), mergeRoute({ typed_per_filter_config: { buffer: SWITCHED_OFF } }, 'chat')]),
  ]);
});

it('is quiet for a script that reads only some bodies, and for ext_authz before upgrades', () => {
  for (const body of ['if small(h) then h:body() end', 'if large(h) then return end h:body()'])
    isQuiet([chat, onGateway(insert(onRequest('a', body)))]);
  isQuiet([chat, onGateway(insert(withBody))]);
});
