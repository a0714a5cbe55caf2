import { it } from 'vitest';
import { besides, mergeCluster, onGateway, patch, ruleTester, typed } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('merge-drops-fields');

const transport_socket = {
  name: 'envoy.transport_sockets.tls',
  typed_config: typed('transport_sockets.tls.v3.UpstreamTlsContext', { sni: 'a' }),
};

it('names what a filter and a transport socket drop', () => {
  fires(onGateway(patch('HTTP_FILTER', 'MERGE', besides('envoy.filters.http.cors'), { disabled: true })), [
    'drops disabled',
    'REPLACE',
  ]);
  fires(onGateway(mergeCluster({ transport_socket, connect_timeout: '1s' })), [
    'drops connect_timeout',
    'a patch of their own',
  ]);
});

it('is quiet when they are in two patches', () => {
  isQuiet(onGateway([mergeCluster({ transport_socket }), mergeCluster({ connect_timeout: '1s' })]));
});
