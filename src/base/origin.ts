import type { FieldPath, Location, ObjectId } from './diagnostic.ts';

/** An input field that had a part in making a value. */
export interface Origin {
  readonly object: ObjectId;
  readonly path: FieldPath;
  /** It had a say in whether the value is there, but did not supply it. */
  readonly indirect?: true;
}

/** An origin in the user's own terms: a Deployment's field, say, where the compiler saw a Pod's. */
export interface PlacedOrigin extends Origin, Partial<Pick<Location, 'file' | 'line' | 'column' | 'source'>> {
  /** Nobody wrote it: Kubernetes or Istio fills it in. Its line, if any, is that of the nearest field around it. */
  readonly implied?: true;
}

/** Ends the id of a version that is in force although its file has moved on. */
export const EARLIER = ' (earlier version)';

export type PlaceOrigin = (origin: Origin) => PlacedOrigin;

/** A part of an input, a value that was tagged with `from`, the result of `field`, or a list of these. */
export type Source = object | undefined;

// Each field's origins sit under a symbol of its own: they survive spreading, field by field, and stay out of JSON.
const fieldKeys = new Map<string, symbol>();

function fieldKey(name: string): symbol {
  let key = fieldKeys.get(name);
  if (!key) {
    key = Symbol(name);
    fieldKeys.set(name, key);
  }
  return key;
}

const RECORDED = Symbol('recorded');
// Where a whole input node is. Not enumerable, because a copy with other fields is no longer that node.
const WHOLE = Symbol('whole');

type Tagged = { [key: symbol]: unknown };

/** Until something is recorded, no value need be searched for the mark. */
let mayBeRecorded = false;

const isRecorded = (source: Source): boolean =>
  mayBeRecorded &&
  (Array.isArray(source) ? source.some(isRecorded) : (source as Tagged | undefined)?.[RECORDED] === true);

const standFor = <Value extends object>(value: Value, origins: readonly Origin[]): Value =>
  Object.defineProperty(Object.assign(value, { [RECORDED]: true }), WHOLE, { value: origins });

/** A copy of an input in which every field knows where it is. Without this, `from` and `field` do nothing. */
export function recordOrigins<Value>(value: Value, object: ObjectId, path: FieldPath = []): Value {
  if (typeof value !== 'object' || value === null) return value;
  mayBeRecorded = true;
  if (Array.isArray(value)) return value.map((item, at) => recordOrigins(item, object, [...path, at])) as Value;
  const copy: Record<PropertyKey, unknown> = { ...(value as object) };
  for (const name in copy) {
    const inner = [...path, name];
    copy[name] = recordOrigins(copy[name], object, inner);
    copy[fieldKey(name)] = [{ object, path: inner }];
  }
  return standFor(copy, [{ object, path }]) as Value;
}

/** The origins of one field, the most specific first. */
export function fieldOrigins(value: object, name: string): readonly Origin[] {
  return ((value as Tagged)[fieldKey(name)] as readonly Origin[] | undefined) ?? [];
}

export function originsOf(source: Source): readonly Origin[] {
  if (!source || !isRecorded(source)) return [];
  if (Array.isArray(source)) return distinct(source.flatMap(originsOf));
  const whole = (source as Tagged)[WHOLE] as readonly Origin[] | undefined;
  return whole ?? distinct(Object.keys(source).flatMap((name) => fieldOrigins(source, name)));
}

const keys = new WeakMap<Origin, string>();

function keyOf(origin: Origin): string {
  let key = keys.get(origin);
  if (key === undefined) {
    key = `${origin.object} ${origin.path.join(' ')}`;
    keys.set(origin, key);
  }
  return key;
}

function distinct(origins: readonly Origin[]): readonly Origin[] {
  if (origins.length < 2) return origins;
  const byField = new Map<string, Origin>();
  for (const origin of origins) {
    const key = keyOf(origin);
    if (byField.get(key)?.indirect ?? !byField.has(key)) byField.set(key, origin);
  }
  return [...byField.values()];
}

/** Some fields of a value, as a source for `from`. */
export function field<Value extends object>(value: Value | undefined, ...names: (keyof Value & string)[]): Source {
  if (!value || !isRecorded(value)) return undefined;
  return standFor({}, distinct(names.flatMap((name) => fieldOrigins(value, name))));
}

/** The same fields of each of some values. */
export function fieldOfEach<Value extends object>(
  values: readonly Value[],
  ...names: (keyof Value & string)[]
): Source {
  return mayBeRecorded ? values.map((value) => field(value, ...names)) : undefined;
}

/** Marks a source that only chooses, as a selector or a mode does. A field with no other origin is still a default. */
export function condition(source: Source): Source {
  if (!isRecorded(source)) return undefined;
  const origins = originsOf(source).map((origin): Origin => ({ ...origin, indirect: true }));
  return standFor({}, origins);
}

/**
 * Says that `source` made the fields of `value`: `{ name, ...from(field(route, 'timeout'), { timeout }) }`.
 * Origins that a field already has stay first. Unless origins are being recorded, this returns `value` itself.
 */
export function from<const Value extends object | undefined>(source: Source, value: Value): Value {
  if (!value || !isRecorded(source)) return value;
  if (Array.isArray(value)) {
    return value.map((item) => (typeof item === 'object' && item !== null ? from(source, item) : item)) as Value;
  }
  const origins = originsOf(source);
  const tagged: Tagged = { ...value, [RECORDED]: true };
  for (const name of Object.keys(value)) tagged[fieldKey(name)] = distinct([...fieldOrigins(value, name), ...origins]);
  return tagged as Value;
}

/** To spread into a merge of two values: a field's origins in the upper one, and then those that it had before. */
export function layered(name: string, upper: Source, lower: object): object | undefined {
  if (!isRecorded(upper)) return undefined;
  return { [RECORDED]: true, [fieldKey(name)]: distinct([...originsOf(upper), ...fieldOrigins(lower, name)]) };
}

/** `value`, with the origins that the same fields have in `model`. */
export function sharingOrigins<Value extends object>(model: Value, value: Value): Value {
  const tags = Object.getOwnPropertySymbols({ ...model }).map((key) => [key, (model as Tagged)[key]]);
  return { ...Object.fromEntries(tags), ...value };
}

/** The origins of the field at `path` and of the fields that hold it, the innermost first. None means a default. */
export function blame(root: unknown, path: FieldPath): readonly Origin[] {
  const layers: (readonly Origin[])[] = [];
  let value = root;
  for (const step of path) {
    if (typeof value !== 'object' || value === null) break;
    if (typeof step === 'string') layers.unshift(fieldOrigins(value, step));
    value = (value as Record<string | number, unknown>)[step];
  }
  return distinct(layers.flat());
}
