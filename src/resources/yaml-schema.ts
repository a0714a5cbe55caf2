import {
  boolYaml11Tag,
  CORE_SCHEMA,
  defineMappingTag,
  defineScalarTag,
  floatCoreTag,
  mapTag,
  NOT_RESOLVED,
} from 'js-yaml';
import { isObject } from '../envoy/json.ts';

const INTEGER = /^([-+]?)(0[xX][\da-fA-F]+|0[bB][01]+|0[oO]?[0-7]+|0|[1-9]\d*)$/;

/** Go's integers. YAML 1.1's own would also read `12:30` as one. */
const intTag = defineScalarTag('tag:yaml.org,2002:int', {
  implicit: true,
  implicitFirstChars: [...'-+0123456789'],
  resolve(source) {
    const [, sign, digits] = INTEGER.exec(source.replaceAll('_', '')) ?? [];
    if (digits === undefined) return NOT_RESOLVED;
    const size = Number(digits.replace(/^0(?=\d)/, '0o'));
    return sign === '-' ? 0 - size : size;
  },
  identify: Number.isInteger,
});

/** JSON has no infinity, so `.inf` and `.nan` stay text. */
const floatTag = defineScalarTag(floatCoreTag.tagName, {
  ...floatCoreTag,
  resolve(source, explicit, name) {
    const value = floatCoreTag.resolve(source.replaceAll('_', ''), explicit, name);
    return Number.isFinite(value) ? value : NOT_RESOLVED;
  },
});

/** Keys that came from `<<`, which a later key may replace without being a duplicate. */
const mergedKeys = new WeakMap<object, Set<string>>();

/** In Go, unlike in the YAML specification, `<<` also replaces the keys that stand before it. */
const mergingMapTag = defineMappingTag<Record<string, unknown>>(mapTag.tagName, {
  create: mapTag.create,
  keys: mapTag.keys,
  get: mapTag.get,
  identify: mapTag.identify,
  has: (map, key) => mapTag.has(map, key) && !mergedKeys.get(map)?.delete(String(key)),
  addPair(map, key, value) {
    if (key !== '<<') return mapTag.addPair(map, key, value);
    const merged = mergedKeys.get(map) ?? new Set();
    mergedKeys.set(map, merged);
    for (const source of [value].flat().reverse()) {
      if (!isObject(source)) return 'only mappings can be merged with <<';
      for (const name of Object.keys(source)) {
        mapTag.addPair(map, name, source[name]);
        merged.add(name);
      }
    }
    return '';
  },
});

/** Values as Kubernetes reads them: `yes` is true, `0755` is octal, and dates are text. */
export const KUBERNETES_YAML = CORE_SCHEMA.withTags(boolYaml11Tag, intTag, floatTag, mergingMapTag);
