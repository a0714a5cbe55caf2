import {
  type DescEnum,
  type DescField,
  type DescMessage,
  getOption,
  type Message,
  type Registry,
  ScalarType,
  toJson,
} from '@bufbuild/protobuf';
import { FeatureSet_FieldPresence } from '@bufbuild/protobuf/wkt';
import { camelCase } from '../../src/envoy/schema.ts';
import type { EnumRow, FieldOptions, FieldRow, MessageRow } from '../../src/envoy/tables.ts';

type Annotated = Parameters<typeof getOption>[0];

/** Whether istiod lacks a type, or the field or enum value `member` of a type that it has. */
export type IsNewer = (typeName: string, member?: string) => boolean;

const flag = (value: unknown): true | undefined => (value ? true : undefined);
const listed = (items: string[]): string[] | undefined => (items.length > 0 ? items : undefined);

function option(registry: Registry, element: Annotated, name: string): unknown {
  const extension = registry.getExtension(name);
  return extension && getOption(element as never, extension);
}

function rulesOf(registry: Registry, field: DescField): FieldOptions['rules'] {
  const schema = registry.getMessage('validate.FieldRules');
  const rules = schema && toJson(schema, option(registry, field, 'validate.rules') as Message);
  return rules && Object.keys(rules).length > 0 ? (rules as FieldOptions['rules']) : undefined;
}

export const scalarName = (scalar: ScalarType): string => ScalarType[scalar].toLowerCase();

function fieldRow(registry: Registry, field: DescField, isNewer: IsNewer): FieldRow {
  const type = field.message?.typeName ?? field.enum?.typeName ?? scalarName(field.scalar as ScalarType);
  const options: FieldOptions = {
    jsonName: field.jsonName === camelCase(field.name) ? undefined : field.jsonName,
    list: flag(field.fieldKind === 'list'),
    mapKey: field.fieldKind === 'map' ? scalarName(field.mapKey) : undefined,
    oneof: field.oneof?.name,
    optional: flag(
      field.proto.proto3Optional ||
        (!field.message && !field.oneof && field.presence === FeatureSet_FieldPresence.EXPLICIT),
    ),
    disallowed: flag(option(registry, field, 'envoy.annotations.disallowed_by_default')),
    newer: flag(isNewer(field.parent.typeName, field.name)),
    rules: rulesOf(registry, field),
  };
  const hasOptions = Object.values(options).some((value) => value !== undefined);
  return hasOptions ? [field.number, field.name, type, options] : [field.number, field.name, type];
}

function messageRow(registry: Registry, message: DescMessage, isNewer: IsNewer): MessageRow {
  return {
    fields: message.fields.map((field) => fieldRow(registry, field, isNewer)),
    requiredOneofs: listed(
      message.oneofs.filter((oneof) => option(registry, oneof, 'validate.required')).map(({ name }) => name),
    ),
    deprecated: flag(message.deprecated),
    newer: flag(isNewer(message.typeName)),
  };
}

function enumRow(registry: Registry, { typeName, values }: DescEnum, isNewer: IsNewer): EnumRow {
  const namesWhere = (test: (value: (typeof values)[number]) => unknown): string[] | undefined =>
    listed(values.filter(test).map(({ name }) => name));
  return {
    values: Object.fromEntries(values.map(({ name, number }) => [name, number])),
    disallowed: namesWhere((value) => option(registry, value, 'envoy.annotations.disallowed_by_default_enum')),
    newer: namesWhere(({ name }) => isNewer(typeName, name)),
  };
}

/** The source of a module that exports `Tables`. */
export function tablesModule(
  registry: Registry,
  types: readonly (DescMessage | DescEnum)[],
  isNewer: IsNewer = () => false,
): string {
  const line = (name: string, row: object): string =>
    `  '${name}': '${JSON.stringify(row).replace(/['\\]/g, '\\$&')}',\n`;
  const table = (name: string, lines: string[]): string =>
    `export const ${name}: Readonly<Record<string, string>> = {\n${lines.join('')}};\n`;
  const messages = types.filter((type) => type.kind === 'message');
  const enums = types.filter((type) => type.kind === 'enum');
  return [
    table(
      'messages',
      messages.map((type) => line(type.typeName, messageRow(registry, type, isNewer))),
    ),
    table(
      'enums',
      enums.map((type) => line(type.typeName, enumRow(registry, type, isNewer))),
    ),
  ].join('\n');
}
