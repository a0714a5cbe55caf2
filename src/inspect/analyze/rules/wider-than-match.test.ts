import { it } from 'vitest';
import {
  edgeRoutes,
  insert,
  lua,
  mergeHost,
  onGateway,
  onWeb,
  patch,
  ruleTester,
  toWeb,
  typed,
  WEB,
} from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('wider-than-match');

const inspector = { name: 'proxy', typed_config: typed('filters.listener.proxy_protocol.v3.ProxyProtocol') };
const inbound = { context: 'SIDECAR_INBOUND', listener: { portNumber: 8080 } };

it('names a condition that is not read', () => {
  fires(onGateway(mergeHost(undefined, { vhost: { route: { name: 'main' } } })), [
    'warning',
    'does not read match.routeConfiguration.vhost.route',
    'HTTP_ROUTE',
  ]);
  fires(onGateway(patch('CLUSTER', 'ADD', { cluster: { service: WEB } }, { name: 'a' })), ['info']);
});

it("sees a port that a sidecar's listener filter ignores", () => {
  fires(onWeb(patch('LISTENER_FILTER', 'INSERT_FIRST', inbound, inspector)), ['every port', 'filter_disabled']);
  isQuiet(
    onWeb(patch('LISTENER_FILTER', 'INSERT_FIRST', inbound, { ...inspector, filter_disabled: { any_match: true } })),
  );
});

it('names the hosts that are folded in', () => {
  const both = edgeRoutes('blog', [{ route: toWeb() }], { hosts: ['blog.example.com', 'news.example.com'] });
  fires(
    [both, onGateway(mergeHost(undefined, { vhost: { name: 'blog.example.com:80' } }))],
    ['applies to news.example.com'],
  );
});

it('sees both directions, and a REMOVE of everything', () => {
  fires(onWeb(insert(lua('a'), 'ANY')), ['sends as well as']);
  fires(onGateway(patch('HTTP_ROUTE', 'REMOVE', { context: 'GATEWAY' })), ['every HTTP_ROUTE']);
});

it('is quiet for empty conditions, and without a context on a gateway', () => {
  isQuiet(
    onGateway([mergeHost(undefined, { vhost: { name: '', route: { action: 'ANY' } } }), insert(lua('a'), 'ANY')]),
  );
});
