// The phrases that findings share.

import { unique } from '../../base/collections.ts';
import { type FieldPath, formatPath } from '../../base/diagnostic.ts';
import { snakeCase, someOf } from '../../base/words.ts';
import { nearest } from '../../resources/nearest.ts';
import type { Patch } from '../../view/patch.ts';
import type { View } from './views.ts';

export const titleOf = ({ index, object }: Patch): string => `patch ${index} of ${object}`;

export const listOf = (items: readonly (string | number)[], shown = 8): string =>
  someOf(unique(items).map(String), shown);

export const listIds = (proxies: readonly { readonly id: string }[]): string =>
  listOf(
    proxies.map(({ id }) => id),
    3,
  );

export const proxiesOf = (views: readonly View[]): string => listIds(views.flatMap(({ proxies }) => proxies));

/** A path in canonical JSON, as Envoy's documentation spells it. */
export const fieldName = (path: FieldPath): string =>
  formatPath(path.map((step) => (typeof step === 'string' && /^[a-z]\w*$/.test(step) ? snakeCase(step) : step)));

/** `did you mean X? ` with its space, or nothing. */
export function didYouMean(typed: string, names: Iterable<string>): string {
  const meant = nearest(typed, names);
  return meant && meant !== typed ? `did you mean ${meant}? ` : '';
}
