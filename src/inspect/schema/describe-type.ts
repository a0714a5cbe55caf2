import { typeUrl } from '../../envoy/any.ts';
import type { JsonObject } from '../../envoy/json.ts';
import type { Field, Schema } from '../../envoy/schema.ts';
import type { EnvoyTypeName } from '../../envoy/types.ts';
import type { FoundType } from './find-type.ts';

export interface DescribedField extends Pick<Field, 'name' | 'jsonName' | 'type' | 'list' | 'mapKey' | 'oneof'> {
  readonly values?: readonly string[];
  /** Envoy refuses it. */
  readonly disallowed?: true;
  /** istiod 1.29 does not know it, and drops it from a patch. */
  readonly newer?: true;
  /** What Envoy demands of its value. */
  readonly rules?: JsonObject;
}

export interface DescribedType {
  readonly name: string;
  /** For a message, what to write as `@type`. */
  readonly typeUrl?: string;
  readonly deprecated?: true;
  readonly newer?: true;
  readonly fields?: readonly DescribedField[];
  /** The choices among fields that must be made. */
  readonly requiredOneofs?: readonly string[];
  readonly values?: readonly string[];
  readonly others: readonly string[];
}

export const valuesOf = (schema: Schema, name: string): string[] => [...schema.enum(name).numbers.keys()];

export function describeType({ schema, name, others }: FoundType): DescribedType {
  const message = schema.find(name);
  if (!message) return { name, values: valuesOf(schema, name), others };
  const { deprecated, newer, requiredOneofs } = message;
  const fields = message.fields.map(({ number: _number, kind, optional: _optional, ...field }) => ({
    ...field,
    values: kind === 'enum' ? valuesOf(schema, field.type) : undefined,
  }));
  return { name, typeUrl: typeUrl(name as EnvoyTypeName), deprecated, newer, fields, requiredOneofs, others };
}
