import { expect, test } from 'vitest';
import { peersOf } from './standing.ts';

test('peers go by the text that records of format 1 hold', () => {
  const pod = { namespace: 'shop', role: 'sidecar', serviceAccount: 'web', labels: { app: 'web' }, metadata: {} };
  const many = Array.from({ length: 500 }, (_, at) => `extension.${at}`);
  expect([undefined, 'stock', many].map((extensions) => peersOf({ ...pod, extensions }))).toEqual([
    '["shop","sidecar","web","app=web"]  1237',
    '["shop","sidecar","web","app=web"]  -1721235779',
    '["shop","sidecar","web","app=web"]  -1732354528',
  ]);
});
