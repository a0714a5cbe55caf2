// Finds the messages of a type anywhere in a value, also inside an Any or a TypedStruct.

import { byIdentity } from '../../base/cached.ts';
import type { FieldPath } from '../../base/diagnostic.ts';
import { typeNameOf } from '../../envoy/any.ts';
import { envoySchema } from '../../envoy/envoy-schema.ts';
import { type Any, type Fields, isObject } from '../../envoy/json.ts';
import type { Envoy, EnvoyTypeName } from '../../envoy/types.ts';
import { ANY, isWellKnown } from '../../envoy/well-known.ts';
import { VALUE_TYPES } from '../../resources/patch-types.ts';
import { configTypeOf, isTypedStruct } from '../../verify/catalog.ts';
import { readTypedStruct } from '../../verify/typed-struct.ts';
import type { Patch } from '../../view/patch.ts';

export interface Message<Value = Fields> {
  readonly type: string;
  /** Canonical. */
  readonly value: Value;
  readonly path: FieldPath;
}

function walk(type: string, value: unknown, path: FieldPath): Message[] {
  if (!isObject(value)) return [];
  if (type === ANY) {
    if (!isTypedStruct(value as Any)) return walk(typeNameOf(String(value['@type'])), value, path);
    const inner = configTypeOf(value as Any);
    if (!envoySchema.find(inner)) return [];
    return walk(inner, readTypedStruct(inner, value.value ?? {}).value, [...path, 'value']);
  }
  const schema = isWellKnown(type) ? undefined : envoySchema.find(type);
  const inner = Object.entries(value).flatMap(([name, item]) => {
    const field = schema?.byName.get(name);
    if (field?.kind !== 'message' || !item) return [];
    if (!field.list && !field.mapKey) return walk(field.type, item, [...path, name]);
    return Object.entries(item).flatMap(([key, each]) =>
      walk(field.type, each, [...path, name, field.list ? Number(key) : key]),
    );
  });
  return schema ? [{ type, value, path }, ...inner] : [];
}

export const messagesOf = byIdentity(({ applyTo, operation, value }: Patch): readonly Message[] =>
  operation === 'REMOVE' ? [] : walk(VALUE_TYPES[applyTo], value, []),
);

export const messagesInConfig = byIdentity((config: Any): readonly Message[] => walk(ANY, config, []));

export function ofType<Name extends EnvoyTypeName>(messages: readonly Message[], type: Name): Message<Envoy<Name>>[] {
  return messages.filter((each) => each.type === type) as Message<Envoy<Name>>[];
}
