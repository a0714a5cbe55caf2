import { it } from 'vitest';
import {
  deployment,
  insert,
  lua,
  mergeCluster,
  mergeHost,
  onDb,
  onGateway,
  onWeb,
  ruleTester,
  service,
  WEB,
} from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('wrong-port');

it('asks for the target port in listeners and on the inbound side', () => {
  fires(onGateway(insert(lua('a'), 'GATEWAY', { portNumber: 80 })), ['80 is the Service port', 'portNumber to 8080']);
  fires(onGateway(insert(lua('a'), 'GATEWAY', { name: '0.0.0.0_80' })), ['name to 0.0.0.0_8080']);
  fires(onWeb(insert(lua('a'), 'SIDECAR_INBOUND', { portNumber: 80 })), ['Service/shop/web', 'portNumber to 8080']);
  fires(onWeb(mergeHost(undefined, { portNumber: 80 }, 'SIDECAR_INBOUND')), ['portNumber to 8080']);
  fires(onWeb(mergeCluster(undefined, { name: 'inbound|80||' }, 'SIDECAR_INBOUND')), ['to inbound|8080||']);
});

it("asks for the Service port in a gateway's routes and on the outbound side", () => {
  fires(onGateway(mergeHost(undefined, { portNumber: 8080 })), ['8080 is the target port', 'portNumber to 80']);
  fires(onGateway(mergeHost(undefined, { vhost: { name: 'shop.example.com:8080' } })), ['to shop.example.com:80']);
  fires(onWeb(mergeHost(undefined, { vhost: { name: 'inbound|http|8080' } }, 'SIDECAR_INBOUND')), [
    'to inbound|http|80',
  ]);
  fires(onDb(mergeCluster(undefined, { service: WEB, portNumber: 8080 }, 'SIDECAR_OUTBOUND')), [
    'Service/shop/web',
    'portNumber to 80',
  ]);
});

it('resolves a named target port', () => {
  const api = [
    deployment('api', {}, { ports: [{ name: 'app', containerPort: 3000 }] }),
    service('api', {}, {}, { ports: [{ name: 'http', port: 81, targetPort: 'app' }] }),
  ];
  fires(
    [
      api,
      onWeb(insert(lua('a'), 'SIDECAR_INBOUND', { portNumber: 81 }), 'filter', {
        workloadSelector: { labels: { app: 'api' } },
      }),
    ],
    ['to 3000'],
  );
});

it('sees a Service port that, without a context, matches only outgoing traffic', () => {
  fires(onWeb(insert(lua('a'), 'ANY', { portNumber: 80 })), ['only outgoing', 'to 8080']);
});

it('is quiet for the right ports, and for one that no Service has', () => {
  isQuiet(
    onGateway([
      insert(lua('a'), 'GATEWAY', { portNumber: 8080 }),
      mergeHost(undefined, { portNumber: 80 }),
      insert(lua('b'), 'GATEWAY', { portNumber: 99 }),
    ]),
  );
});
