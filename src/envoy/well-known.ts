import { formatDuration, formatFraction } from './duration.ts';
import type { Fields } from './json.ts';
import { scalarZero } from './scalar.ts';

export const ANY = 'google.protobuf.Any';
export const DURATION = 'google.protobuf.Duration';

/** Converts between a message's own form in JSON and its fields, one level deep. */
export interface JsonForm {
  readonly toFields: (json: never) => Fields;
  readonly fromFields: (fields: Fields) => unknown;
  /** For a message whose JSON is the value of one field, that field. */
  readonly soleField?: (json: unknown) => string;
  /** For a wrapper, the scalar type that it wraps. */
  readonly wraps?: string;
}

const under = (name: string, zero: unknown): JsonForm => ({
  toFields: (json: unknown) => ({ [name]: json }),
  fromFields: (fields) => fields[name] ?? zero,
  soleField: () => name,
});

const wrapper = (wraps: string): JsonForm => ({ ...under('value', scalarZero(wraps)), wraps });

const nanosOf = (fraction = ''): number => Number(fraction.padEnd(9, '0'));

const duration: JsonForm = {
  toFields: (json: string) => {
    const [whole = '', fraction] = json.slice(0, -1).split('.');
    return { seconds: String(Number(whole)), nanos: json.startsWith('-') ? 0 - nanosOf(fraction) : nanosOf(fraction) };
  },
  fromFields: ({ seconds = '0', nanos = 0 }) =>
    formatDuration(BigInt(seconds as string) * 1_000_000_000n + BigInt(nanos as number)),
};

const timestamp: JsonForm = {
  toFields: (json: string) => ({
    seconds: String(Math.floor(Date.parse(json) / 1000)),
    nanos: nanosOf(/\.(\d{1,9})/.exec(json)?.[1]),
  }),
  fromFields: ({ seconds = '0', nanos = 0 }) =>
    new Date(Number(seconds) * 1000).toISOString().replace('.000', formatFraction(nanos as number)),
};

const VALUE_FIELDS: Fields = { number: 'numberValue', string: 'stringValue', boolean: 'boolValue' };

function valueField(json: unknown): string {
  if (json === null) return 'nullValue';
  return Array.isArray(json) ? 'listValue' : ((VALUE_FIELDS[typeof json] as string) ?? 'structValue');
}

const value: JsonForm = {
  toFields: (json: unknown) => ({ [valueField(json)]: json }),
  soleField: valueField,
  fromFields: (fields) => Object.values(fields).find((item) => item !== undefined) ?? null,
};

/** The well-known types, apart from Any, by full name. Inside an Any they sit under `value`. */
export const JSON_FORMS: ReadonlyMap<string, JsonForm> = new Map(
  Object.entries({
    BoolValue: wrapper('bool'),
    BytesValue: wrapper('bytes'),
    DoubleValue: wrapper('double'),
    FloatValue: wrapper('float'),
    Int32Value: wrapper('int32'),
    Int64Value: wrapper('int64'),
    StringValue: wrapper('string'),
    UInt32Value: wrapper('uint32'),
    UInt64Value: wrapper('uint64'),
    Duration: duration,
    Timestamp: timestamp,
    Empty: { toFields: () => ({}), fromFields: () => ({}) },
    Struct: under('fields', {}),
    ListValue: under('values', []),
    Value: value,
  }).map(([name, form]) => [`google.protobuf.${name}`, form]),
);

/** Whether an Any of this type has its content under `value`, and not beside `@type`. */
export const isWellKnown = (typeName: string): boolean => typeName === ANY || JSON_FORMS.has(typeName);
