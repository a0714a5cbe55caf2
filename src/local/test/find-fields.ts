import { byIdentity } from '../../base/cached.ts';
import { unique } from '../../base/collections.ts';
import { type Diagnostic, type FieldPath, formatPlace } from '../../base/diagnostic.ts';
import type { Origin } from '../../base/origin.ts';
import { someOf } from '../../base/words.ts';
import type { Parts, ProxyConfig } from '../../compile/proxy-config.ts';
import { isObject } from '../../envoy/json.ts';
import { itemName } from '../../inspect/diff/item-names.ts';
import type { Model } from '../sandbox/model.ts';
import { fitsPattern } from './matchers.ts';
import type { Place } from './place.ts';
import type { ConfigSpec } from './spec.ts';

export interface Resource {
  readonly name?: string;
  readonly clusterName?: string;
}

export interface Field {
  /** An item of a list is given by its name, if it has one. */
  readonly path: FieldPath;
  readonly value: unknown;
  /** Where it is in `resource`. */
  readonly steps: FieldPath;
  readonly resource: Resource;
}

const SELECTORS = { listener: 'listeners', route: 'routes', cluster: 'clusters' } as const;

export const nameOf = ({ name, clusterName }: Resource): string => name ?? clusterName ?? '';

function collect(field: Field, isWanted: (field: Field) => boolean, found: Field[]): Field[] {
  if (isWanted(field)) found.push(field);
  const { path, value, steps, resource } = field;
  const entries = Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
  for (const [key, inner] of entries) {
    const label = typeof key === 'number' ? (itemName(`${path.at(-1)}`, inner) ?? key) : key;
    if (inner !== undefined)
      collect({ path: [...path, label], value: inner, steps: [...steps, key], resource }, isWanted, found);
  }
  return found;
}

/**
 * Has `check` look at the wanted fields of each resource that the test names, or else of each proxy's whole config.
 * Gives the first failure: the other proxies would mostly repeat it.
 */
export function checkEachScope(
  model: Model,
  spec: ConfigSpec,
  place: Place,
  isWanted: (field: Field) => boolean,
  check: (fields: readonly Field[], scope: string, proxy: string) => Diagnostic | undefined,
): Diagnostic | undefined {
  const selector = (Object.keys(SELECTORS) as (keyof typeof SELECTORS)[]).find((key) => key in spec);
  // Proxies share resources and lists of them, so each is searched once.
  const searches = Object.fromEntries(
    ['listeners', 'routes', 'clusters', 'endpoints', 'extensionConfigs'].map((type) => {
      const one = byIdentity((resource: Resource) =>
        collect({ path: [type, nameOf(resource)], value: resource, steps: [], resource }, isWanted, []),
      );
      return [type, { one, list: byIdentity((list: readonly Resource[]) => list.flatMap((each) => one(each))) }];
    }),
  );
  for (const proxy of place.at('proxy').resolve(() => model.proxiesNamed(spec.proxy ?? '*'))) {
    const config = model.plainConfig(proxy);
    if (!selector) {
      const fields = Object.entries(config).flatMap(([type, parts]: [string, readonly (readonly Resource[])[]]) =>
        parts.flatMap((part) => searches[type]?.list(part) ?? []),
      );
      const failure = check(fields, `the config of ${proxy}`, proxy);
      if (failure) return failure;
      continue;
    }
    const named = config[SELECTORS[selector]]
      .flat()
      .filter((resource) => fitsPattern(`${spec[selector]}`, nameOf(resource)));
    if (!named.length)
      return place.at(selector).failure(`${proxy} has no ${selector} ${spec[selector]}`, {
        help: `\`glassmesh pc ${selector} ${proxy}\` lists them`,
      });
    for (const resource of named) {
      const failure = check(
        searches[SELECTORS[selector]]?.one(resource) ?? [],
        `the ${selector} ${nameOf(resource)} of ${proxy}`,
        proxy,
      );
      if (failure) return failure;
    }
  }
  return undefined;
}

/** A field's resource with its origins, which takes many times longer to compile. */
export function recordedResource(model: Model, proxy: string, { path }: Field): Resource | undefined {
  const parts: Parts<Resource> = model.compiled(proxy).meshConfig[path[0] as keyof ProxyConfig];
  return parts.flat().find((each) => nameOf(each) === path[1]);
}

export function madeBy(model: Model, origins: readonly Origin[]): string | undefined {
  const places = origins.filter(({ indirect }) => !indirect).map((origin) => formatPlace(model.place(origin)));
  return places.some(Boolean) ? `it comes from ${someOf(unique(places.filter(Boolean)), 3)}` : undefined;
}
