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
  fires([chat, onGateway(insert(withBody))], ['with_request_body', 'the route "/ws"']);
  const grpc = service('feed', {}, {}, { selector: { app: 'web' }, ports: [{ name: 'grpc', port: 90 }] });
  fires(
    [grpc, onWeb(insert(onRequest('a', 'h:body()'), 'SIDECAR_INBOUND'))],
    ['GRPC port "grpc" of Service/shop/feed'],
  );
});

it('is quiet without such a route, and once it is spared', () => {
  isQuiet(onGateway(insert(withBody)));
  isQuiet([
    chat,
    onGateway([insert(buffer), mergeRoute({ typed_per_filter_config: { buffer: SWITCHED_OFF } }, 'chat')]),
  ]);
});
