import type { FieldPath } from '../base/diagnostic.ts';
import { typeNameOf } from './any.ts';
import { SCALAR_READERS, type ScalarReader } from './decode-scalar.ts';
import { type Fields, isObject } from './json.ts';
import { enumJson, isPopulated, zeroOf } from './scalar.ts';
import type { Field, MessageType, Schema } from './schema.ts';
import { ANY, isWellKnown, JSON_FORMS } from './well-known.ts';

interface Finding {
  /** From the root of the JSON, spelt as it is there. */
  readonly path: FieldPath;
  readonly message: string;
}

export interface Decoded {
  /** In canonical form. Where there are errors, the rest of the value. */
  readonly value: Fields;
  readonly errors: readonly Finding[];
  /** Fields that were dropped, each with the message type that lacks it. */
  readonly unknown: readonly (Finding & { readonly typeName: string })[];
  /** Each `@type` that names a deprecated message. */
  readonly deprecated: readonly Finding[];
}

export interface DecodeOptions {
  /** Treat what istiod's older copy of the API lacks as unknown. */
  readonly asIstiod?: boolean;
  /** Keep the fields, types and enum values that the schema lacks as they are written, for config that an Envoy has taken. */
  readonly keepUnknown?: boolean;
}

const MAX_NESTING = 100;
const VALUE = 'google.protobuf.Value';

/**
 * Makes outside JSON canonical, as leniently as Istio does: either spelling of a field, Go's durations, quoted numbers,
 * enums by number, and several members of a oneof, of which the one declared last counts.
 */
export function decode(schema: Schema, typeName: string, json: unknown, options: DecodeOptions = {}): Decoded {
  const decoder = new Decoder(schema, options);
  const value = (decoder.message(typeName, json ?? null) ?? {}) as Fields;
  return { value, errors: decoder.errors, unknown: decoder.unknown, deprecated: decoder.deprecated };
}

// A long string could be a key, and would not help.
function describe(json: unknown): string {
  if (typeof json === 'string') return json.length > 40 ? 'a string' : JSON.stringify(json);
  return Array.isArray(json) ? 'a list' : isObject(json) ? 'a mapping' : String(json);
}

/** Each method gives the canonical value, or records an error and gives nothing. */
class Decoder {
  readonly errors: Finding[] = [];
  readonly unknown: Decoded['unknown'][number][] = [];
  readonly deprecated: Finding[] = [];
  readonly #path: (string | number)[] = [];
  readonly #schema: Schema;
  readonly #asIstiod: boolean;
  readonly #keepUnknown: boolean;

  constructor(schema: Schema, { asIstiod = false, keepUnknown = false }: DecodeOptions) {
    this.#schema = schema;
    this.#asIstiod = asIstiod;
    this.#keepUnknown = keepUnknown;
  }

  message(typeName: string, json: unknown): unknown {
    const form = JSON_FORMS.get(typeName);
    if (json === null) return form ? form.fromFields({}) : {};
    if (typeName === ANY) return this.#any(json);
    const reader = SCALAR_READERS.get(form?.wraps ?? typeName);
    if (reader) return this.#scalar(reader, json);
    if (typeName === VALUE) return this.#json(json);
    if (typeName === 'google.protobuf.ListValue') return this.#list(json, (item) => this.#json(item));
    if (typeName === 'google.protobuf.Struct') return this.#map(json, 'string', (item) => this.#json(item));
    return isObject(json) ? this.#fields(this.#schema.message(typeName), json) : this.#expected('a mapping', json);
  }

  #fields(type: MessageType, json: Fields, ignored?: string): Fields {
    const result: Record<string, unknown> = {};
    for (const key of Object.keys(json)) {
      if (key === ignored || json[key] === undefined) continue;
      const field = type.byName.get(key);
      if (!field || (field.newer && this.#asIstiod)) {
        const message = `${type.name} has no field ${JSON.stringify(key)}${field ? ' in istiod 1.29' : ''}`;
        this.unknown.push({ path: [...this.#path, key], message, typeName: type.name });
        if (this.#keepUnknown && key !== '__proto__') result[key] = this.#at(key, () => this.#json(json[key]));
        continue;
      }
      if (key !== field.jsonName && json[field.jsonName] !== undefined) continue;
      const holdsNull = !field.list && !field.mapKey && (field.type === VALUE || field.type.endsWith('.NullValue'));
      if (json[key] === null && !holdsNull) continue;
      const value = this.#at(key, () => this.#field(field, json[key]));
      if (isPopulated(this.#schema, field, value) && (!field.oneof || claimOneof(type, field, result))) {
        result[field.jsonName] = value;
      }
    }
    return result;
  }

  #field(field: Field, json: unknown): unknown {
    if (field.list) return this.#list(json, (item) => this.#single(field, item));
    if (field.mapKey) return this.#map(json, field.mapKey, (item) => this.#single(field, item));
    return this.#single(field, json);
  }

  #single(field: Field, json: unknown): unknown {
    if (field.kind === 'message') return this.message(field.type, json);
    if (json === null) return zeroOf(this.#schema, field);
    if (field.kind === 'enum') return this.#enum(field.type, json);
    return this.#scalar(SCALAR_READERS.get(field.type) as ScalarReader, json);
  }

  #scalar({ read, expected }: ScalarReader, json: unknown): unknown {
    return read(json) ?? this.#expected(expected, json);
  }

  #enum(typeName: string, json: unknown): unknown {
    const { numbers, newer } = this.#schema.enum(typeName);
    const isKnown = (name: string): boolean => numbers.has(name) && !(this.#asIstiod && newer?.includes(name));
    const number = typeof json === 'string' && isKnown(json) ? numbers.get(json) : json;
    if (typeof number === 'number' && number === (number | 0)) return enumJson(this.#schema, typeName, number);
    if (this.#keepUnknown && typeof json === 'string') return json;
    return this.#expected(`one of ${[...numbers.keys()].filter(isKnown).join(', ')}`, json);
  }

  #any(json: unknown): unknown {
    if (!isObject(json)) return this.#expected('a mapping', json);
    const url = json['@type'];
    if (url === undefined) return this.#fail('a typed value needs an "@type"');
    if (this.#keepUnknown && typeof url === 'string' && !this.#schema.find(typeNameOf(url))) return this.#json(json);
    const type = this.#at('@type', () => this.#namedType(url));
    if (!type) return undefined;
    if (!isWellKnown(type.name)) return { '@type': url, ...this.#fields(type, json, '@type') };
    if (json.value === undefined) return this.#fail(`a typed value of ${type.name} needs a "value"`);
    const value = this.#at('value', () => this.message(type.name, json.value));
    return value === undefined ? undefined : { '@type': url, value };
  }

  #namedType(url: unknown): MessageType | undefined {
    if (typeof url !== 'string') return this.#expected('a type URL', url);
    const type = this.#schema.find(typeNameOf(url));
    if (!type) {
      const isRetired = /\benvoy\..*\.v2(alpha\d*)?\./.test(url.slice(0, 200));
      return this.#fail(`unknown type ${JSON.stringify(url)}${isRetired ? ": Envoy's v2 API has been removed" : ''}`);
    }
    if (type.newer && this.#asIstiod) return this.#fail(`the type ${type.name} is unknown to istiod 1.29`);
    if (type.deprecated) this.deprecated.push({ path: [...this.#path], message: `${type.name} is deprecated` });
    return type;
  }

  /** The contents of a Struct stay as they are written. */
  #json(json: unknown): unknown {
    if (Array.isArray(json)) return this.#list(json, (item) => this.#json(item));
    if (isObject(json)) return this.#map(json, 'string', (item) => this.#json(item));
    return typeof json === 'number' && !Number.isFinite(json) ? this.#expected('a finite number', json) : json;
  }

  #list(json: unknown, read: (item: unknown) => unknown): unknown {
    if (!Array.isArray(json)) return this.#expected('a list', json);
    return withoutGaps(json.map((item, at) => this.#at(at, () => read(item ?? null))));
  }

  #map(json: unknown, keyType: string, read: (item: unknown) => unknown): unknown {
    if (!isObject(json)) return this.#expected('a mapping', json);
    const entries: [string, unknown][] = [];
    for (const [key, item] of Object.entries(json)) {
      if (item === undefined) continue;
      this.#at(key, () => {
        const name = this.#scalar(SCALAR_READERS.get(keyType) as ScalarReader, key);
        const value = name === undefined ? undefined : read(item);
        if (value !== undefined) entries.push([String(name), value]);
      });
    }
    // Unlike assignment, this makes `__proto__` an ordinary key.
    return Object.fromEntries(entries);
  }

  #at<Result>(step: string | number, read: () => Result): Result | undefined {
    if (this.#path.length >= MAX_NESTING) return this.#fail(`nested more than ${MAX_NESTING} levels deep`);
    this.#path.push(step);
    const result = read();
    this.#path.pop();
    return result;
  }

  #expected(what: string, json: unknown): undefined {
    return this.#fail(`expected ${what}, found ${describe(json)}`);
  }

  #fail(message: string): undefined {
    this.errors.push({ path: [...this.#path], message });
    return undefined;
  }
}

/** Clears the way for `field`, unless a member of its oneof that is declared later is already set. */
function claimOneof(type: MessageType, field: Field, result: Record<string, unknown>): boolean {
  const rival = type.fields.find(({ oneof, jsonName }) => oneof === field.oneof && Object.hasOwn(result, jsonName));
  if (!rival) return true;
  return type.fields.indexOf(rival) < type.fields.indexOf(field) && delete result[rival.jsonName];
}

/** A filtered list has room for 16 more, which most lists in a mesh would keep for ever. */
const withoutGaps = (items: unknown[]): unknown[] =>
  items.includes(undefined) ? items.filter((item) => item !== undefined) : items;
