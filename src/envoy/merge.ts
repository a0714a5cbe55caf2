import { equal } from '../base/equal.ts';
import { GlassmeshError } from '../base/error.ts';
import { condition, field as fieldOf, layered } from '../base/origin.ts';
import { typeNameOf } from './any.ts';
import { encode, encodePayload } from './encode.ts';
import { envoySchema } from './envoy-schema.ts';
import { fromBinary } from './from-binary.ts';
import type { Any, Fields } from './json.ts';
import { isPopulated } from './scalar.ts';
import type { Field } from './schema.ts';
import type { Envoy, EnvoyTypeName } from './types.ts';
import { ANY, DURATION, isWellKnown, JSON_FORMS } from './well-known.ts';

export interface MergeOptions {
  /** A list in the patch replaces the target's, where it would otherwise be appended. */
  readonly replaceLists?: boolean;
}

/**
 * Istio's merge: protobuf's, except that a Duration is replaced whole. Only what the patch sets is visited, so it can
 * clear nothing. What does not change stays the same object, up to the target itself.
 */
export function merge<Name extends EnvoyTypeName>(
  typeName: Name,
  target: Envoy<Name>,
  patch: Envoy<Name>,
  options: MergeOptions = {},
): Envoy<Name> {
  return mergeMessage(typeName, target, patch, options) as Envoy<Name>;
}

/** Merges what two Anys hold. Nothing if their types differ. */
export function mergeAny(target: Any, patch: Any): Any | undefined {
  const typeName = typeNameOf(target['@type'] ?? '');
  if (typeName !== typeNameOf(patch['@type'] ?? '') || !envoySchema.find(typeName)) return undefined;
  if (!isWellKnown(typeName)) return mergeFields(typeName, target, patch, {}) as Any;
  const value = mergeMessage(typeName, target.value, patch.value, {});
  return value === target.value ? target : { ...target, value };
}

const unlessEqual = (target: unknown, next: unknown): unknown => (equal(target, next) ? target : next);

function mergeMessage(typeName: string, target: unknown, patch: unknown, options: MergeOptions): unknown {
  if (target === undefined || typeName === DURATION) return patch;
  if (typeName === ANY) return unlessEqual(target, overwriteAny(target as Any, patch as Any));
  const form = JSON_FORMS.get(typeName);
  if (!form) return mergeFields(typeName, target as Fields, patch as Fields, options);
  const fields = form.toFields(target as never);
  const merged = mergeFields(typeName, fields, form.toFields(patch as never), options);
  return merged === fields ? target : form.fromFields(merged);
}

function mergeFields(typeName: string, target: Fields, patch: Fields, options: MergeOptions): Fields {
  const type = envoySchema.message(typeName);
  let result: Record<string, unknown> | undefined;
  for (const key in patch) {
    const field = type.byName.get(key);
    if (!field || !isPopulated(envoySchema, field, patch[key])) continue;
    const value = mergeField(field, target[key], patch[key], options);
    if (value === target[key]) continue;
    result ??= { ...target };
    // A message that was there keeps its maker; the fields within it say what the patch set.
    const isMergedInto = value !== patch[key] && !field.list;
    const source = fieldOf(patch, key);
    Object.assign(result, layered(key, isMergedInto ? condition(source) : source, target));
    if (field.oneof)
      for (const other in target) if (type.byName.get(other)?.oneof === field.oneof) delete result[other];
    result[key] = value;
  }
  return result ?? target;
}

function mergeField(field: Field, target: unknown, patch: unknown, options: MergeOptions): unknown {
  if (target === undefined) return patch;
  if (field.list) return options.replaceLists ? unlessEqual(target, patch) : (target as unknown[]).concat(patch);
  if (field.mapKey) return mergeMap(target as Fields, patch as Fields);
  return field.kind === 'message' ? mergeMessage(field.type, target, patch, options) : patch;
}

function mergeMap(target: Fields, patch: Fields): Fields {
  const changed = Object.entries(patch).filter(
    ([key, value]) => value !== undefined && !(Object.hasOwn(target, key) && equal(target[key], value)),
  );
  if (changed.length === 0) return target;
  const origins = changed.map(([key]) => layered(key, fieldOf(patch, key), target));
  return Object.assign({ ...target, ...Object.fromEntries(changed) }, ...origins);
}

/** An Any is a URL and bytes. A patch with no bytes overwrites only the URL, so the old bytes are read as its type. */
function overwriteAny(target: Any, patch: Any): Any {
  if (!patch['@type']) return target;
  if (!target['@type'] || encodePayload(patch).length > 0) return patch;
  const bytes = [encode(ANY, target as never), encode(ANY, patch as never)];
  try {
    // Protobuf merges messages that are written one after the other.
    return fromBinary(ANY, Uint8Array.from(bytes.flatMap((part) => [...part]))) as unknown as Any;
  } catch (error) {
    if (error instanceof GlassmeshError) return patch;
    throw error;
  }
}
