import { BinaryReader, base64Decode, base64Encode, WireType } from '@bufbuild/protobuf/wire';
import { GlassmeshError } from '../base/error.ts';
import { typeNameOf } from './any.ts';
import { envoySchema } from './envoy-schema.ts';
import type { Fields } from './json.ts';
import { enumJson, floatJson, isPopulated, scalarZero, zeroOf } from './scalar.ts';
import type { Field } from './schema.ts';
import type { Envoy, EnvoyTypeName } from './types.ts';
import { ANY, isWellKnown, JSON_FORMS } from './well-known.ts';
import { scalarWireType, wireTypeOf } from './wire.ts';

/** Protobuf's own limit. */
const MAX_DEPTH = 100;

/** Canonical JSON from protobuf bytes. Unknown fields are dropped, and an Any of an unknown type keeps only its type. */
export function fromBinary<Name extends EnvoyTypeName>(typeName: Name, bytes: Uint8Array): Envoy<Name> {
  try {
    return readMessage(typeName, new BinaryReader(bytes), bytes.length, 0) as Envoy<Name>;
  } catch (cause) {
    throw new GlassmeshError('bad-protobuf', `not a valid ${typeName}: ${(cause as Error).message}`, { cause });
  }
}

const fieldsByNumber = new Map<string, ReadonlyMap<number, Field>>();

function fieldsOf(typeName: string): ReadonlyMap<number, Field> {
  let fields = fieldsByNumber.get(typeName);
  if (!fields) {
    fields = new Map(envoySchema.message(typeName).fields.map((field) => [field.number, field]));
    fieldsByNumber.set(typeName, fields);
  }
  return fields;
}

/** Calls `read` for each field up to `end`, and skips those that it declines. */
function eachField(reader: BinaryReader, end: number, read: (number: number, wireType: WireType) => boolean): void {
  if (end > reader.len) throw new Error('it ends early');
  while (reader.pos < end) {
    const [number, wireType] = reader.tag();
    if (!read(number, wireType)) reader.skip(wireType, number);
  }
  if (reader.pos > end) throw new Error('a field runs past the end of its message');
}

const endOfDelimited = (reader: BinaryReader): number => reader.uint32() + reader.pos;

function readMessage(typeName: string, reader: BinaryReader, end: number, depth: number): unknown {
  if (depth > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} levels deep`);
  const fields = fieldsOf(typeName);
  const result: Record<string, unknown> = {};
  eachField(reader, end, (number, wireType) => {
    const field = fields.get(number);
    if (!field) return false;
    if (field.mapKey) return wireType === WireType.LengthDelimited && readEntry(field, reader, result, depth);
    if (field.list) return readItems(field, wireType, reader, result, depth);
    if (wireType !== wireTypeOf(field)) return false;
    const value = readItem(field, reader, depth);
    if (field.oneof) {
      for (const key in result)
        if (envoySchema.message(typeName).byName.get(key)?.oneof === field.oneof) delete result[key];
    }
    if (isPopulated(envoySchema, field, value)) result[field.jsonName] = value;
    else delete result[field.jsonName];
    return true;
  });
  if (typeName === ANY) return unpacked(result, depth);
  const form = JSON_FORMS.get(typeName);
  return form ? form.fromFields(result) : result;
}

function unpacked({ typeUrl, value = '' }: Fields, depth: number): Fields {
  if (typeUrl === undefined) return {};
  const typeName = typeNameOf(typeUrl as string);
  if (!envoySchema.find(typeName)) return { '@type': typeUrl };
  const bytes = base64Decode(value as string);
  const content = readMessage(typeName, new BinaryReader(bytes), bytes.length, depth + 1);
  return { '@type': typeUrl, ...(isWellKnown(typeName) ? { value: content } : (content as Fields)) };
}

function readItems(
  field: Field,
  wireType: WireType,
  reader: BinaryReader,
  result: Record<string, unknown>,
  depth: number,
): boolean {
  const items = (result[field.jsonName] ?? []) as unknown[];
  if (wireType === wireTypeOf(field)) items.push(readItem(field, reader, depth));
  else if (wireType !== WireType.LengthDelimited) return false;
  else for (const end = endOfDelimited(reader); reader.pos < end; ) items.push(readItem(field, reader, depth));
  if (items.length > 0) result[field.jsonName] = items;
  return true;
}

function readEntry(field: Field, reader: BinaryReader, result: Record<string, unknown>, depth: number): true {
  const keyType = field.mapKey as string;
  let key: unknown = scalarZero(keyType);
  let value: unknown;
  eachField(reader, endOfDelimited(reader), (number, wireType) => {
    if (number === 1 && wireType === scalarWireType(keyType)) key = readScalar(keyType, reader);
    else if (number === 2 && wireType === wireTypeOf(field)) value = readItem(field, reader, depth + 1);
    else return false;
    return true;
  });
  if (value === undefined) {
    value = field.kind === 'message' ? readMessage(field.type, reader, reader.pos, depth) : zeroOf(envoySchema, field);
  }
  result[field.jsonName] ??= {};
  const map = result[field.jsonName] as Record<string, unknown>;
  // Assigning to this key would change the map's prototype.
  if (key === '__proto__') Object.defineProperty(map, key, { value, enumerable: true, configurable: true });
  else map[String(key)] = value;
  return true;
}

function readItem({ kind, type }: Field, reader: BinaryReader, depth: number): unknown {
  if (kind === 'message') return readMessage(type, reader, endOfDelimited(reader), depth + 1);
  return kind === 'enum' ? enumJson(envoySchema, type, reader.int32()) : readScalar(type, reader);
}

function readScalar(type: string, reader: BinaryReader): unknown {
  if (type === 'string') return reader.string();
  if (type === 'bytes') return base64Encode(reader.bytes());
  if (type === 'float' || type === 'double') return floatJson(type, reader[type]());
  const value = reader[type as 'int32']();
  return type.endsWith('64') ? String(value) : value;
}
