import { expect, test } from 'vitest';
import { any } from './any.ts';
import { merge, mergeAny } from './merge.ts';

const CLUSTER = 'envoy.config.cluster.v3.Cluster';
const TLS = 'envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext';
const socket = (typedConfig: object) => ({ transportSocket: { typedConfig } });
const metadata = (filterMetadata: object) => ({ metadata: { filterMetadata } });
const subset = (defaultSubset: object) => ({ lbSubsetConfig: { defaultSubset } });
const stat = (statPrefix: string) => any('envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy', { statPrefix });

test.each([
  ['a scalar overwrites', { name: 'a', lbPolicy: 'RANDOM' }, { name: 'b' }, { name: 'b', lbPolicy: 'RANDOM' }],
  ['a zero in a oneof overwrites', { type: 'EDS' }, { type: 'STATIC' }, { type: 'STATIC' }],
  ['an empty message is created', {}, { outlierDetection: {} }, { outlierDetection: {} }],
  [
    'messages merge',
    { outlierDetection: { interval: '1s' } },
    { outlierDetection: { consecutive5xx: 2 } },
    { outlierDetection: { interval: '1s', consecutive5xx: 2 } },
  ],
  [
    'a wrapper overwrites',
    { maxRequestsPerConnection: 5 },
    { maxRequestsPerConnection: 7 },
    { maxRequestsPerConnection: 7 },
  ],
  ['a zero wrapper sets an absent field', {}, { maxRequestsPerConnection: 0 }, { maxRequestsPerConnection: 0 }],
  ['a duration is replaced', { connectTimeout: '10s' }, { connectTimeout: '0.500s' }, { connectTimeout: '0.500s' }],
  ['a zero duration too', { connectTimeout: '10s' }, { connectTimeout: '0s' }, { connectTimeout: '0s' }],
  [
    'lists are appended',
    { filters: [{ name: 'a' }] },
    { filters: [{ name: 'a' }] },
    { filters: [{ name: 'a' }, { name: 'a' }] },
  ],
  [
    "a map's values are replaced",
    metadata({ a: { x: 1 }, b: {} }),
    metadata({ a: { y: 2 } }),
    metadata({ a: { y: 2 }, b: {} }),
  ],
  [
    "a Struct's top keys are replaced",
    subset({ a: { x: 1 }, b: 1 }),
    subset({ a: { y: 2 } }),
    subset({ a: { y: 2 }, b: 1 }),
  ],
  [
    'a member of a oneof displaces another',
    { type: 'EDS' },
    { clusterType: { name: 'a' } },
    { clusterType: { name: 'a' } },
  ],
  [
    'the same member merges',
    { maglevLbConfig: { tableSize: '7' } },
    { maglevLbConfig: {} },
    { maglevLbConfig: { tableSize: '7' } },
  ],
  [
    'an Any is replaced',
    socket(any(TLS, { sni: 'a' })),
    socket(any(TLS, { maxSessionKeys: 1 })),
    socket(any(TLS, { maxSessionKeys: 1 })),
  ],
  [
    'an empty Any of another type takes the old bytes',
    socket(stat('a')),
    socket(any('envoy.extensions.filters.network.mongo_proxy.v3.MongoProxy', {})),
    socket(any('envoy.extensions.filters.network.mongo_proxy.v3.MongoProxy', { statPrefix: 'a' })),
  ],
])('%s', (_, target, patch, result) => {
  const before = structuredClone([target, patch]);
  expect(merge(CLUSTER, target as never, patch as never)).toStrictEqual(result);
  expect([target, patch]).toEqual(before);
});

test.each([
  ['zeros', { name: 'a', respectDnsTtl: true, filters: [{}] }, { name: '', respectDnsTtl: false, filters: [] }],
  ['a zero wrapper over a value', { maxRequestsPerConnection: 5 }, { maxRequestsPerConnection: 0 }],
  ['an empty Any of the same type', socket(any(TLS, { sni: 'a' })), socket(any(TLS, {}))],
  [
    'equal values',
    { connectTimeout: '1s', ...metadata({ a: { x: 1 } }) },
    { connectTimeout: '1s', ...metadata({ a: { x: 1 } }) },
  ],
])('%s leave the target the same object', (_, target, patch) => {
  expect(merge(CLUSTER, target as never, patch as never)).toBe(target);
});

test('only what changes is copied, and symbol keys are kept', () => {
  const [mine, theirs] = [Symbol('mine'), Symbol('theirs')];
  const target = { outlierDetection: { interval: '1s' }, [mine]: 1 };
  const result = merge(CLUSTER, target, { name: 'a', [theirs]: 2 } as never);
  expect(result.outlierDetection).toBe(target.outlierDetection);
  expect(result).toMatchObject({ [mine]: 1, [theirs]: 2 });
});

test('replaceLists replaces at any depth, and still cannot clear', () => {
  const target = { filters: [{ name: 'a' }], circuitBreakers: { thresholds: [{ maxRetries: 1 }] } };
  const patch = { filters: [], circuitBreakers: { thresholds: [{ maxRequests: 2 }] } };
  expect(merge(CLUSTER, target, patch, { replaceLists: true })).toEqual({ ...patch, filters: target.filters });
});

test('mergeAny merges what two Anys of one type hold', () => {
  expect(mergeAny(any(TLS, { sni: 'a' }), any(TLS, { maxSessionKeys: 1 }))).toEqual(
    any(TLS, { sni: 'a', maxSessionKeys: 1 }),
  );
  expect(mergeAny(any(TLS, { sni: 'a' }), stat('a'))).toBeUndefined();
});
