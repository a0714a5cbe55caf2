import { it } from 'vitest';
import {
  gatewayOf,
  insert,
  lua,
  mergeHost,
  onDb,
  onGateway,
  onWeb,
  ruleTester,
  server,
  service,
} from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('port-not-http');

it('names the port and its new name, on both sides', () => {
  fires(onDb(insert(lua('a'), 'SIDECAR_INBOUND', { portNumber: 5432 })), [
    'Service/shop/db is TCP',
    'named "tcp-sql"',
    '"http-sql"',
  ]);
  fires(onWeb(insert(lua('a'), 'SIDECAR_OUTBOUND', { portNumber: 5432 })), ['Service/shop/db']);
  fires(onWeb(mergeHost(undefined, { vhost: { name: 'db.shop.svc.cluster.local:5432' } }, 'SIDECAR_OUTBOUND')), [
    'tcp-sql',
  ]);
});

it('sees a patch that lands only on the catch-all chains', () => {
  fires(onDb(insert(lua('a'), 'SIDECAR_INBOUND')), ['sees no request', 'tcp-sql']);
});

it("covers appProtocol and a gateway's servers", () => {
  const cache = service('cache', {}, {}, { ports: [{ name: 'http', port: 99, appProtocol: 'tcp' }] });
  fires([cache, onWeb(insert(lua('a'), 'SIDECAR_OUTBOUND', { portNumber: 99 }))], ['appProtocol is "tcp"']);
  fires(
    [
      gatewayOf('tls', server('TLS', 443, ['a.example.com'], { mode: 'PASSTHROUGH' })),
      onGateway(insert(lua('a'), 'GATEWAY', { portNumber: 8443 })),
    ],
    ['Gateway/shop/tls is TLS in PASSTHROUGH'],
  );
});

it('is quiet for an HTTP port, and for a filter of the whole namespace', () => {
  isQuiet([
    onWeb(insert(lua('a'), 'SIDECAR_INBOUND')),
    onDb(insert(lua('b'), 'SIDECAR_INBOUND'), 'all', { workloadSelector: undefined }),
  ]);
});

it('explains that the routes of a detected port have no port number', () => {
  const api = service('api', { web: 7000 });
  fires(
    [api, onWeb(mergeHost(undefined, { portNumber: 7000 }, 'SIDECAR_OUTBOUND'))],
    ['Service/shop/api', '"http-web"'],
  );
  isQuiet([api, onWeb(insert(lua('a'), 'SIDECAR_OUTBOUND', { portNumber: 7000 }))]);
});
