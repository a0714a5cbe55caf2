// Every proxy's config as one JSON value, in which what proxies share is written once and is shared again when read.
import type { Comparable } from './config-changes.ts';
import type { Configs } from './groups.ts';

export interface PackedConfigs {
  readonly resources: readonly object[];
  /** Each holds places in `resources`. */
  readonly lists: readonly (readonly number[])[];
  /** For each proxy and each type of resource, places in `lists`. */
  readonly proxies: Readonly<Record<string, Readonly<Record<string, readonly number[]>>>>;
}

const mapValues = <From, To>(fields: Readonly<Record<string, From>>, change: (value: From) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, change(value)]));

function placeIn<Item>(places: Map<Item, number>, item: Item): number {
  if (!places.has(item)) places.set(item, places.size);
  return places.get(item) as number;
}

export function packConfigs(configs: Configs): PackedConfigs {
  const resources = new Map<object, number>();
  const lists = new Map<readonly object[], number>();
  const proxies = mapValues(Object.fromEntries(configs), (config) =>
    mapValues({ ...config }, (parts: readonly (readonly object[])[]) => parts.map((list) => placeIn(lists, list))),
  );
  const packed = [...lists.keys()].map((list) => list.map((resource) => placeIn(resources, resource)));
  return { resources: [...resources.keys()], lists: packed, proxies };
}

export function unpackConfigs({ resources, lists, proxies }: PackedConfigs): Configs {
  const whole = lists.map((list) => list.map((at) => resources[at]));
  const configs = mapValues(proxies, (types) => mapValues(types, (places) => places.map((at) => whole[at])));
  return new Map(Object.entries(configs as unknown as Record<string, Comparable>));
}
