import { type DescEnum, type DescField, type DescMessage, ScalarType } from '@bufbuild/protobuf';
import { scalarName } from './tables.ts';

/** Messages that JSON writes in a form of their own. */
const WELL_KNOWN: Record<string, string> = {
  Any: 'Any',
  Struct: 'JsonObject',
  Value: 'JsonValue',
  ListValue: 'readonly JsonValue[]',
  NullValue: 'null',
  Duration: 'string',
  Timestamp: 'string',
  FieldMask: 'string',
  BoolValue: 'boolean',
  StringValue: 'string',
  BytesValue: 'string',
  Int64Value: 'string',
  UInt64Value: 'string',
  Int32Value: 'number',
  UInt32Value: 'number',
  FloatValue: 'number',
  DoubleValue: 'number',
};

const wellKnown = (typeName: string): string | undefined => WELL_KNOWN[typeName.replace('google.protobuf.', '')];
const identifier = (typeName: string): string => typeName.replaceAll('.', '_');

function scalarType(scalar: ScalarType): string {
  if (scalar === ScalarType.BOOL) return 'boolean';
  return /string|bytes|64/.test(scalarName(scalar)) ? 'string' : 'number';
}

function fieldType(field: DescField): string {
  const named = (field.message ?? field.enum)?.typeName;
  const item = named ? (wellKnown(named) ?? identifier(named)) : scalarType(field.scalar as ScalarType);
  if (field.fieldKind === 'list') return `readonly ${item.includes(' ') ? `(${item})` : item}[]`;
  return field.fieldKind === 'map' ? `{ readonly [key: string]: ${item} }` : item;
}

function definition(type: DescMessage | DescEnum): string {
  if (type.kind === 'enum') return type.values.map(({ name }) => `'${name}'`).join(' | ');
  if (wellKnown(type.typeName)) return `{ readonly value: ${wellKnown(type.typeName)} }`;
  const key = (name: string): string => (/^\w+$/.test(name) ? name : `'${name}'`);
  return `{${type.fields.map((field) => ` readonly ${key(field.jsonName)}?: ${fieldType(field)};`).join('')} }`;
}

/** Declarations of canonical proto JSON. A well-known type is declared as it appears inside an Any. */
export function declarations(types: readonly (DescMessage | DescEnum)[]): string {
  const index = (name: string, kind: string): string[] => [
    `export interface ${name} {`,
    ...types.filter((type) => type.kind === kind).map(({ typeName }) => `  '${typeName}': ${identifier(typeName)};`),
    '}',
  ];
  return [
    "import type { Any, JsonObject, JsonValue } from '../../src/envoy/json.ts';",
    ...index('Messages', 'message'),
    ...index('Enums', 'enum'),
    ...types.map((type) => `type ${identifier(type.typeName)} = ${definition(type)};`),
    '',
  ].join('\n');
}
