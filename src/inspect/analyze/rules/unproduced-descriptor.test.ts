import { it } from 'vitest';
import { insert, mergeHost, onGateway, ruleTester, typed, WEB_CLUSTER } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('unproduced-descriptor');

const bucket = { max_tokens: 1, fill_interval: '60s' };
const local = (...entries) =>
  insert({
    name: 'limit',
    typed_config: typed('filters.http.local_ratelimit.v3.LocalRateLimit', {
      stat_prefix: 'a',
      token_bucket: bucket,
      descriptors: [{ entries, token_bucket: bucket }],
    }),
  });
const actions = (...list) => mergeHost({ rate_limits: [{ actions: list }] });
const byPath = { request_headers: { header_name: ':path', descriptor_key: 'path' } };
const remote = insert({
  name: 'limit',
  typed_config: typed('filters.http.ratelimit.v3.RateLimit', {
    domain: 'shop',
    rate_limit_service: { grpc_service: { envoy_grpc: { cluster_name: WEB_CLUSTER } } },
  }),
});
const limits = (key) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'limits' },
  data: { 'config.yaml': `domain: shop\ndescriptors: [{key: ${key}, rate_limit: {unit: minute}}]` },
});

it('compares keys, values and their order with the actions', () => {
  fires(onGateway([local({ key: 'PATH', value: '/a' }), actions(byPath)]), ['[PATH=/a]', 'only [path]']);
  fires(onGateway([local({ key: 'generic_key', value: 'a' }), actions({ generic_key: { descriptor_value: 'b' } })]), [
    'generic_key=b',
  ]);
  fires(onGateway([local({ key: 'path' }, { key: 'remote_address' }), actions({ remote_address: {} }, byPath)]), [
    '[remote_address, path]',
  ]);
  fires(onGateway(local({ key: 'path', value: '/a' })), ['no route or virtual host has rate_limits']);
});

it('covers the rate limit service', () => {
  fires(onGateway(remote), ['never asked']);
  fires([limits('PATH'), onGateway([remote, actions(byPath)])], ['ConfigMap/shop/limits', '[PATH]']);
});

it('is quiet when an action produces it, from another object too', () => {
  isQuiet([
    limits('path'),
    onGateway([remote, local({ key: 'path', value: '/a' })]),
    onGateway(actions(byPath), 'actions'),
  ]);
});
