import { nonEmpty, unique } from '../../base/collections.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { fieldOrigins } from '../../base/origin.ts';
import { redact } from '../../envoy/redact.ts';
import { originsWithin, patchIndexOf } from '../blame/attribution.ts';
import { labelsOf } from '../blame/fields.ts';
import type { Part } from './parts.ts';

/** Where a value is in a proxy's config. */
export type Spot = Pick<Part, 'resource' | 'path'>;

export const inside = ({ resource, path }: Spot, ...steps: Spot['path']): Spot => ({
  resource,
  path: [...path, ...steps],
});

/** The items of the list `key`, each with its spot. */
export function itemsOf<Item>(spot: Spot, key: string, items: readonly Item[] = []): (readonly [Item, Spot])[] {
  const labels = labelsOf(key, redact(items));
  return items.map((item, at) => [item, inside(spot, key, labels[at] ?? at)]);
}

/** `others` changed it and left no trace, as a removal does. */
export function partOf(name: string, value: object, spot: Spot, others: readonly ObjectId[] = []): Part {
  const origins = [...fieldOrigins(value, 'name'), ...originsWithin(value)];
  const patches = origins.filter((origin) => !origin.indirect && patchIndexOf(origin) !== undefined);
  return { name, ...spot, patchedBy: nonEmpty(unique([...patches.map(({ object }) => object), ...others])) };
}
