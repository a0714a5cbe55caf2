import { expect, test } from 'vitest';
import { encode } from './encode.ts';
import { fromBinary } from './from-binary.ts';

const CLUSTER = 'envoy.config.cluster.v3.Cluster';
const ROUTES = 'envoy.config.route.v3.RouteConfiguration';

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

test('a virtual host is read once, however many configurations hold it', () => {
  let reads = 0;
  const host = {
    get name() {
      reads++;
      return 'a';
    },
  };
  const first = { name: 'first', virtualHosts: [host] };
  expect(encode(ROUTES, first)).toBe(encode(ROUTES, first));
  const before = reads;
  const bytes = encode(ROUTES, { name: 'second', virtualHosts: [host, { name: 'b' }] });
  expect(reads).toBe(before);
  expect(fromBinary(ROUTES, bytes).virtualHosts).toEqual([{ name: 'a' }, { name: 'b' }]);
});

test('a field that the type lacks is an error, and spoils no later encoding', () => {
  expect(() => encode(CLUSTER, { name: 'a', metadata: { nope: 1 } } as never)).toThrow('has no field nope');
  expect(fromBinary(CLUSTER, encode(CLUSTER, { name: 'b' }))).toEqual({ name: 'b' });
});
