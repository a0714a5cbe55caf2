// The checks of a proxy's config that look at its filters and fields.
import { present, unique } from '../../base/collections.ts';
import { type Diagnostic, type FieldPath, formatPath, formatPlace } from '../../base/diagnostic.ts';
import { blame, originsOf } from '../../base/origin.ts';
import { someOf } from '../../base/words.ts';
import type { ProxyConfig } from '../../compile/proxy-config.ts';
import { parseDuration } from '../../envoy/duration.ts';
import { isObject } from '../../envoy/json.ts';
import { redact } from '../../envoy/redact.ts';
import { itemName } from '../../inspect/diff/item-names.ts';
import type { Model } from '../sandbox/model.ts';
import { endsWithPattern, fitsPattern, type Likeness, partMiss, show } from './matchers.ts';
import { filterTest } from './names.ts';
import type { Place } from './place.ts';
import type { ConfigSpec } from './spec.ts';

interface Field {
  /** An item of a list is given by its name, if it has one. */
  readonly path: FieldPath;
  readonly value: unknown;
  /** Where it is in `resource`. */
  readonly steps: FieldPath;
  readonly resource: object;
}

const SELECTORS = { listener: 'listeners', route: 'routes', cluster: 'clusters' } as const;
const FILTER_LISTS = ['listenerFilters', 'filters', 'httpFilters'];

const plainKey = (name: string): string => name.replaceAll('_', '').toLowerCase();
const plainPath = (path: string): string =>
  plainKey(path.replace(/\["?(.*?)"?\](?=$|[.[])/g, '.$1').replace(/^\./, ''));

/** As a manifest may spell it: `typed_config`, `500ms`, a 64-bit number without quotes, or a zero that is left out. */
const AS_WRITTEN: Likeness = {
  key: plainKey,
  scalars(wanted, found) {
    if (found === undefined) return !wanted;
    const length = parseDuration(`${wanted}`);
    return (
      typeof found !== 'object' &&
      (`${wanted}` === `${found}` || (length !== undefined && length === parseDuration(`${found}`)))
    );
  },
};

function* fieldsIn(field: Field): Generator<Field> {
  yield field;
  const { path, value, steps, resource } = field;
  const entries = Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
  for (const [key, inner] of entries) {
    const label = typeof key === 'number' ? (itemName(`${path.at(-1)}`, inner) ?? key) : key;
    if (inner !== undefined)
      yield* fieldsIn({ path: [...path, label], value: inner, steps: [...steps, key], resource });
  }
}

/** The groups of fields in each of which a check must find something: one for each resource that is named, or one in all. */
function scopesOf(config: ProxyConfig, spec: ConfigSpec): { name: string; fields: Field[] }[] {
  const roots = Object.entries(config).flatMap(
    ([type, parts]: [string, readonly (readonly { name?: string; clusterName?: string }[])[]]) =>
      parts.flat().map(
        (resource): Field => ({
          path: [type, resource.name ?? resource.clusterName ?? ''],
          value: resource,
          steps: [],
          resource,
        }),
      ),
  );
  const [key, type] = Object.entries(SELECTORS).find(([selector]) => selector in spec) ?? [];
  if (!key) return [{ name: 'the config', fields: roots.flatMap((root) => [...fieldsIn(root)]) }];
  const pattern = `${spec[key as keyof typeof SELECTORS]}`;
  const named = roots.filter(({ path }) => path[0] === type && fitsPattern(pattern, `${path[1]}`));
  return named.map((root) => ({ name: `the ${key} ${root.path[1]}`, fields: [...fieldsIn(root)] }));
}

function madeBy(model: Model, origins: ReturnType<typeof blame>): string | undefined {
  const places = unique(
    origins
      .filter(({ indirect }) => !indirect)
      .map((origin) => formatPlace(model.place(origin)))
      .filter(Boolean),
  );
  return places.length ? `it comes from ${someOf(places, 3)}` : undefined;
}

function fieldFailure(
  model: Model,
  spec: ConfigSpec,
  fields: readonly Field[],
  scope: string,
  place: Place,
): Diagnostic | undefined {
  const { field: wanted = '', absent, is } = spec;
  const pattern = plainPath(wanted);
  const found = fields.filter(({ path }) => endsWithPattern(pattern, plainKey(path.join('.'))));
  if (!found.length && !absent)
    return place.at('field').failure(`${scope} has no field ${wanted}`, {
      help: '`glassmesh blame PROXY` lists the fields. Envoy leaves out a zero, so check that with `absent: true`',
    });
  for (const { path, value, steps, resource } of is === undefined && !absent ? [] : found) {
    if (!absent && !partMiss(is, value, AS_WRITTEN)) continue;
    const shown = steps.reduce<unknown>(
      (holder, step) => (holder as Record<string, unknown> | undefined)?.[step],
      redact(resource),
    );
    const miss = absent
      ? `is ${show(shown)}, but should be absent`
      : (partMiss(is, shown, AS_WRITTEN) ?? 'has another value');
    return place
      .at(absent ? 'absent' : 'is')
      .failure(`in ${scope}, ${formatPath(path)} ${miss}`, { note: madeBy(model, blame(resource, steps)) });
  }
  return undefined;
}

function filterFailure(
  model: Model,
  spec: ConfigSpec,
  fields: readonly Field[],
  scope: string,
  place: Place,
): Diagnostic | undefined {
  const lists = fields.flatMap(({ path, value }) =>
    FILTER_LISTS.includes(`${path.at(-1)}`) && Array.isArray(value)
      ? [{ path, filters: value as { name?: string }[] }]
      : [],
  );
  const testFor = (key: 'filter' | 'before' | 'after') =>
    place.at(key).resolve(() => filterTest(model, spec[key] ?? ''));
  const isOwn = testFor('filter');
  const holding = lists.filter(({ filters }) => filters.some(isOwn));
  const describe = ({ path, filters }: (typeof lists)[number]): string =>
    present([
      `${formatPath(path)} is ${filters.map(({ name }) => name).join(', ')}`,
      madeBy(model, originsOf(filters.find(isOwn))),
    ]).join('; ');
  const [first] = holding;
  if (!first) return spec.absent ? undefined : place.at('filter').failure(`${scope} has no filter ${spec.filter}`);
  if (spec.absent)
    return place.at('absent').failure(`${scope} has the filter ${spec.filter}`, { note: describe(first) });
  for (const side of (['before', 'after'] as const).filter((key) => spec[key])) {
    const isOther = testFor(side);
    const [isEarlier, isLater] = side === 'before' ? [isOwn, isOther] : [isOther, isOwn];
    const both = holding.filter(({ filters }) => filters.some(isOther));
    const wrong = both.length
      ? both.find(({ filters }) => filters.findLastIndex(isEarlier) >= filters.findIndex(isLater))
      : first;
    if (wrong)
      return place
        .at(side)
        .failure(`in ${scope}, ${spec.filter} is not ${side} ${spec[side]}`, { note: describe(wrong) });
  }
  return undefined;
}

/** The first failure: the other proxies would mostly repeat it. */
export function checkFields(model: Model, spec: ConfigSpec, place: Place): Diagnostic[] {
  const check = spec.filter ? filterFailure : fieldFailure;
  for (const proxy of place.at('proxy').resolve(() => model.proxiesNamed(spec.proxy ?? '*'))) {
    const scopes = scopesOf(model.compiled(proxy).meshConfig, spec);
    const selector = Object.keys(SELECTORS).find((key) => key in spec) as keyof typeof SELECTORS;
    if (!scopes.length)
      return [
        place.at(selector).failure(`${proxy} has no ${selector} ${spec[selector]}`, {
          help: `\`glassmesh pc ${selector} ${proxy}\` lists them`,
        }),
      ];
    for (const { name, fields } of scopes) {
      const failure = check(model, spec, fields, `${name} of ${proxy}`, place);
      if (failure) return [failure];
    }
  }
  return [];
}
