import { expect, test } from 'vitest';
import { positionsIn } from './position.ts';

const TEXT = `base: &base
  timeout: 5s
spec:
  hosts: [a, "b"]
  list: [
  {x: 1}
  ]
  http:
  - name: first
    typed_config: {}
  - <<: *base
  mesh: |
    outer:
      inner: 1
`;

test.each([
  [['spec'], 2, 0, 4],
  [['spec', 'hosts', 1], 3, 13, 3],
  [['spec', 'list', 0, 'x'], 5, 3, 1],
  [['spec', 'http', 0], 8, 4, 4],
  [['spec', 'http', 0, 'typedConfig'], 9, 4, 12],
  [['spec', 'http', 1, 'timeout'], 1, 2, 7],
  [['spec', 'http', 7, 'absent'], 7, 2, 4],
  [['spec', 'mesh', 'outer', 'inner'], 13, 6, 5],
])('%j', (path, line, column, length) => expect(positionsIn(TEXT)(path)).toMatchObject({ line, column, length }));
