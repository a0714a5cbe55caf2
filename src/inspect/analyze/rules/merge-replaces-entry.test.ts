import { it } from 'vitest';
import { istio, mergeCluster, onGateway, ruleTester, service, typed } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('merge-replaces-entry');

const OPTIONS = 'envoy.extensions.upstreams.http.v3.HttpProtocolOptions';
const options = (fields) =>
  mergeCluster({
    typed_extension_protocol_options: { [OPTIONS]: typed('upstreams.http.v3.HttpProtocolOptions', fields) },
  });
const http1 = { explicit_http_config: { http_protocol_options: {} } };
const http2 = { explicit_http_config: { http2_protocol_options: {} } };
const pool = istio('DestinationRule', 'web', {
  host: 'web',
  trafficPolicy: { connectionPool: { http: { idleTimeout: '9s' } } },
});

it('says which settings are lost', () => {
  fires([pool, onGateway(options(http2))], ['lost: common_http_protocol_options']);
  fires(onGateway(mergeCluster({ metadata: { filter_metadata: { istio: { team: 'a' } } } })), [
    'filter_metadata.istio whole',
    'services',
  ]);
});

it('is quiet for a new key, and when the value repeats what was there', () => {
  isQuiet(onGateway(mergeCluster({ metadata: { filter_metadata: { team: { name: 'a' } } } })));
  isQuiet([pool, onGateway(options({ ...http1, common_http_protocol_options: { idle_timeout: '9s' } }))]);
});

it('warns of a gRPC cluster that loses HTTP/2, and only informs of another choice of protocol', () => {
  const on = (name, fields) => [
    service('api', { [name]: 90 }),
    onGateway({ ...options(fields), match: { cluster: { portNumber: 90 } } }),
  ];
  fires(on('grpc', http1), ['warning', 'lost: explicit_http_config.http2_protocol_options']);
  fires([pool, onGateway(options({ ...http2, common_http_protocol_options: { idle_timeout: '9s' } }))], ['info']);
});
