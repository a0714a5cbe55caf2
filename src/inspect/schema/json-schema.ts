// JSON Schema draft 7, which is what editors' YAML support reads.
import { typeUrl } from '../../envoy/any.ts';
import { envoySchema } from '../../envoy/envoy-schema.ts';
import type { Field, Schema } from '../../envoy/schema.ts';
import type { EnvoyTypeName } from '../../envoy/types.ts';
import { ANY, JSON_FORMS } from '../../envoy/well-known.ts';
import { istioSchema } from '../../resources/istio.ts';
import { SPEC_TYPES } from '../../resources/kinds.ts';
import { VALUE_TYPES } from '../../resources/patch-types.ts';
import { valuesOf } from './describe-type.ts';

type JsonSchema = Readonly<Record<string, unknown>>;

const PATCH = 'istio.networking.v1alpha3.EnvoyFilter.EnvoyConfigObjectPatch';

const WELL_KNOWN: Readonly<Record<string, JsonSchema>> = {
  'google.protobuf.Duration': { type: 'string', pattern: '^[-+]?([0-9]*[.]?[0-9]+(ns|us|ms|s|m|h))+$|^0$' },
  'google.protobuf.Timestamp': { type: 'string' },
  'google.protobuf.Struct': { type: 'object' },
  'google.protobuf.Empty': { type: 'object' },
  'google.protobuf.ListValue': { type: 'array' },
  'google.protobuf.Value': {},
};

/** Protobuf's JSON takes a number in quotes too. */
function scalarSchema(type: string): JsonSchema {
  if (type === 'bool') return { type: 'boolean' };
  if (type === 'string' || type === 'bytes') return { type: 'string' };
  return { type: [type === 'double' || type === 'float' ? 'number' : 'integer', 'string'], pattern: '^-?[0-9]' };
}

const when = (key: string, value: string, then: JsonSchema): JsonSchema => ({
  if: { properties: { [key]: { const: value } }, required: [key] },
  then,
});

/** The messages that an extension's `typed_config` can be. */
const isExtension = (name: string): boolean =>
  /^(envoy\.extensions\.|envoy\.config\.(trace|metrics|accesslog)\.v3\.|envoy\.config\.route\.v3\.FilterConfig$|istio\.|stats\.|(udpa|xds)\.type\.v\d\.TypedStruct$)/.test(
    name,
  ) && !/\.[A-Z]\w*\./.test(name);

class Definitions {
  readonly all: Record<string, JsonSchema> = {};
  readonly #asIstiod: boolean;

  constructor(asIstiod: boolean) {
    this.#asIstiod = asIstiod;
  }

  reference(schema: Schema, name: string): JsonSchema {
    if (!Object.hasOwn(this.all, name)) {
      // Types refer to themselves.
      this.all[name] = {};
      this.all[name] = this.#define(schema, name);
    }
    return { $ref: `#/definitions/${name}` };
  }

  #define(schema: Schema, name: string): JsonSchema {
    if (name === ANY) return this.#any();
    const message = schema.find(name);
    if (!message)
      return {
        enum: valuesOf(schema, name).filter((value) => !(this.#asIstiod && schema.enum(name).newer?.includes(value))),
      };
    const known = message.fields.filter(({ newer }) => !(newer && this.#asIstiod));
    const properties = known.flatMap((field) => {
      const [usual, other] = schema === envoySchema ? [field.name, field.jsonName] : [field.jsonName, field.name];
      const value = this.#field(schema, field);
      // Both spellings are valid. Editors offer the one that the type's documentation uses.
      const hidden = { ...('$ref' in value ? { allOf: [value] } : value), doNotSuggest: true };
      return [...(other === usual ? [] : [[other, hidden]]), [usual, value]];
    });
    const tag = schema === envoySchema && isExtension(name) ? { '@type': { type: 'string', doNotSuggest: true } } : {};
    const own = {
      type: 'object',
      properties: { ...tag, ...Object.fromEntries(properties) },
      additionalProperties: false,
    };
    return name === PATCH ? { ...own, allOf: this.#patchValues() } : own;
  }

  #field(schema: Schema, { kind, type, list, mapKey }: Field): JsonSchema {
    const scalar = kind === 'scalar' ? type : JSON_FORMS.get(type)?.wraps;
    const item = scalar ? scalarSchema(scalar) : (WELL_KNOWN[type] ?? this.reference(schema, type));
    return list ? { type: 'array', items: item } : mapKey ? { type: 'object', additionalProperties: item } : item;
  }

  #any(): JsonSchema {
    const names = envoySchema
      .messageNames()
      .filter((name) => isExtension(name) && !(this.#asIstiod && envoySchema.message(name).newer));
    const urls = names.map((name) => typeUrl(name as EnvoyTypeName));
    return {
      type: 'object',
      required: ['@type'],
      // Any other type is left unchecked.
      properties: {
        '@type': { anyOf: [{ enum: urls }, { type: 'string', pattern: '/(?!envoy[.]extensions[.])[^/]+$' }] },
      },
      allOf: names.map((name, at) => when('@type', urls[at] as string, this.reference(envoySchema, name))),
    };
  }

  #patchValues(): JsonSchema[] {
    return Object.entries(VALUE_TYPES).map(([applyTo, name]) =>
      when('applyTo', applyTo, { properties: { patch: { properties: { value: this.reference(envoySchema, name) } } } }),
    );
  }
}

/** For any manifest. It constrains the `spec` of Istio's kinds, and a patch's value by its `applyTo` and each `@type`. */
export function manifestSchema(asIstiod: boolean): JsonSchema {
  const definitions = new Definitions(asIstiod);
  const byKind = Object.entries(SPEC_TYPES).map(([kind, name]) => ({
    if: {
      properties: { kind: { const: kind }, apiVersion: { type: 'string', pattern: '[.]istio[.]io/' } },
      required: ['kind', 'apiVersion'],
    },
    // biome-ignore lint/suspicious/noThenProperty: JSON Schema's own word.
    then: { properties: { spec: definitions.reference(istioSchema, name) } },
  }));
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Istio objects',
    allOf: byKind,
    definitions: definitions.all,
  };
}
