import { expect, it } from 'vitest';
import { findings, insert, onGateway, patch, ruleTester } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('missing-typed-config');

it('gives the type, as the only finding', () => {
  const bare = onGateway(insert({ name: 'envoy.filters.http.grpc_web' }));
  fires(bare, ['error', 'envoy.extensions.filters.http.grpc_web.v3.GrpcWeb']);
  expect(findings(bare)).toHaveLength(1);
  fires(onGateway(patch('LISTENER_FILTER', 'INSERT_FIRST', {}, { name: 'envoy.listener.proxy_protocol' })), [
    'listener.proxy_protocol.v3.ProxyProtocol',
  ]);
});

it('is quiet for a typed or an optional filter', () => {
  isQuiet(onGateway([insert(), insert({ name: 'other', is_optional: true })]));
});
