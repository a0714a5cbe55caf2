import { expect, test } from 'vitest';
import { formatExplanation } from './explain-text.ts';

test('proxies with one reason are one entry', () => {
  const object = 'EnvoyFilter/shop/stamp';
  const miss = { condition: 'context', found: [] } as const;
  const applied = [...'abcdef'].map((name) => ({
    object,
    patch: 0,
    proxy: `${name}.shop`,
    outcome: 'applied',
    reason: 'added',
  }));
  const missed = {
    object,
    patch: 0,
    proxy: 'g.shop',
    outcome: 'missed',
    reason: 'no context',
    miss,
    file: 'a.yaml',
    line: 9,
  };
  const patches = [{ applyTo: 'CLUSTER', operation: 'ADD', file: 'a.yaml', line: 7 }];
  expect(
    formatExplanation({
      objects: [{ object, description: 'Stamps.', file: 'a.yaml', line: 1, patches }],
      rows: [missed, ...applied],
      diagnostics: [],
    }),
  ).toBe(
    `EnvoyFilter/shop/stamp  a.yaml:1
  # Stamps.
  patch 0: CLUSTER ADD  a.yaml:7
    applied    a.shop, b.shop, c.shop, d.shop and 2 more
               added
    missed     g.shop
               no context  a.yaml:9
`,
  );
});
