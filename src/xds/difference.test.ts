import fc from 'fast-check';
import { expect, test } from 'vitest';
import { difference } from './difference.ts';
import { versionOf } from './entry.ts';
import { TYPES_BY_URL } from './resource-types.ts';

const type = TYPES_BY_URL.get('type.googleapis.com/envoy.config.cluster.v3.Cluster');

const resource = fc.record({
  name: fc.constantFrom(...'abcdefg'),
  altStatName: fc.constantFrom('x', 'y'),
  list: fc.nat(2),
});
const parts = fc
  .uniqueArray(resource, { selector: ({ name }) => name })
  .map((all) =>
    [0, 1, 2].map((at) =>
      all.filter(({ list }) => list === at).map(({ name, altStatName }) => ({ name, altStatName })),
    ),
  );
const texts = (lists) =>
  lists
    .flat()
    .map((one) => one.name + one.altStatName)
    .sort();

test('finds exactly what changed, however resources move between lists', () => {
  const property = fc.property(parts, parts, (before, after) => {
    const { changed, removed } = difference(type, before, after);
    expect(texts(changed)).toEqual(texts(after).filter((text) => !texts(before).includes(text)));
    expect(texts([removed])).toEqual(
      texts(before).filter((text) => !texts(after).some((other) => other[0] === text[0])),
    );
    expect(versionOf(type, before) === versionOf(type, after)).toBe(texts(before).join() === texts(after).join());
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('proxies that share a pair of long lists share the result', () => {
  const before = Array.from({ length: 20 }, (_, at) => ({ name: `kept-${at}` }));
  const after = [...before, { name: 'new' }];
  const [first, second] = [[{ name: 'one' }], [{ name: 'two' }]].map((own) =>
    difference(type, [before, own], [after, own]),
  );
  expect(first.changed).toEqual([[{ name: 'new' }]]);
  expect(second.changed[0]).toBe(first.changed[0]);
});
