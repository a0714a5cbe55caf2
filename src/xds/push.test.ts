import { expect, test } from 'vitest';
import { cluster } from '../../test/support/xds-fixture.ts';
import { pushOf } from './push.ts';
import { TYPES_BY_URL } from './resource-types.ts';

const typeOf = (wanted: string) => [...TYPES_BY_URL.values()].find(({ kind }) => kind === wanted);
const contentOf = (...list) => ({ fresh: [list], resources: [list], removed: [], version: '' });

test('streams share a push of the same resources, but no stream gets a nonce twice', () => {
  const [type, a] = [typeOf('clusters'), cluster('a')];
  const first = pushOf('delta', type, contentOf(a), '');
  expect(pushOf('delta', type, contentOf(a), '')).toBe(first);
  expect(pushOf('delta', type, contentOf(a), first.push.nonce).push.nonce).not.toBe(first.push.nonce);
  expect(pushOf('delta', type, { ...contentOf(a), removed: ['b'] }, '').push.removed).toEqual(['b']);
  expect(pushOf('delta', type, contentOf(cluster('c')), '').push.resources).toEqual([[cluster('c')]]);
});

test('a push of secrets is not kept', () => {
  const content = contentOf({ name: 'default' });
  expect(pushOf('delta', typeOf('secrets'), content, '')).not.toBe(pushOf('delta', typeOf('secrets'), content, ''));
});
