import { expect, test } from 'vitest';
import { encode } from './encode.ts';
import { fromBinary } from './from-binary.ts';

const CLUSTER = 'envoy.config.cluster.v3.Cluster';

test('the order of keys and undefined fields make no difference', () => {
  const one = encode(CLUSTER, {
    name: 'a',
    connectTimeout: '1s',
    metadata: { filterMetadata: { x: { p: 1, q: 2 }, y: {} } },
  });
  const other = encode(CLUSTER, {
    metadata: { filterMetadata: { y: {}, x: { q: 2, r: undefined, p: 1 } } },
    connectTimeout: '1s',
    type: undefined,
    name: 'a',
  });
  expect(one).toEqual(other);
});

test('a part that many resources hold is not read for each, and gives the same bytes', () => {
  let reads = 0;
  const thresholds = {
    get maxRetries() {
      reads++;
      return 3;
    },
  };
  const cluster = { name: 'a', circuitBreakers: { thresholds: [thresholds] } };
  const [first] = [encode(CLUSTER, cluster), encode(CLUSTER, cluster)];
  const before = reads;
  expect(encode(CLUSTER, { ...cluster })).toEqual(first);
  expect(reads).toBe(before);
});

test('a field that the type lacks is an error, and spoils no later encoding', () => {
  expect(() => encode(CLUSTER, { name: 'a', metadata: { nope: 1 } } as never)).toThrow('has no field nope');
  expect(fromBinary(CLUSTER, encode(CLUSTER, { name: 'b' }))).toEqual({ name: 'b' });
});
