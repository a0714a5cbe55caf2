import { BinaryWriter, base64Decode, WireType } from '@bufbuild/protobuf/wire';
import { sortedEntries } from '../base/collections.ts';
import { typeNameOf } from './any.ts';
import { envoySchema } from './envoy-schema.ts';
import type { Any, Fields } from './json.ts';
import { zeroOf } from './scalar.ts';
import type { Field } from './schema.ts';
import type { Envoy, EnvoyTypeName } from './types.ts';
import { ANY, isWellKnown, JSON_FORMS } from './well-known.ts';
import { scalarWireType, wireTypeOf } from './wire.ts';

type Write = (writer: BinaryWriter, value: never) => void;

/** The parts of a resource that usually outlive a change to it. Every Any is cached too. */
const CACHED_PARTS = new Set(['envoy.config.route.v3.VirtualHost', 'envoy.config.listener.v3.FilterChain']);

/**
 * Equal values give equal bytes: fields go by number and map entries by key.
 * The result is remembered for as long as `value` lives, so neither may change.
 */
export function encode<Name extends EnvoyTypeName>(typeName: Name, value: Envoy<Name>): Uint8Array {
  return encoderOf(typeName).cached(value);
}

/** For a message that will not be encoded again. Its parts are still cached. */
export function encodeOnce<Name extends EnvoyTypeName>(typeName: Name, value: Envoy<Name>): Uint8Array {
  return bytesOf(encoderOf(typeName).write, value);
}

/** The bytes that an Any carries. */
export function encodePayload(value: Any): Uint8Array {
  const typeName = typeNameOf(value['@type']);
  const encoder = encoderOf(typeName);
  if (!isWellKnown(typeName)) return encoder.cached(value);
  return value.value === undefined ? new Uint8Array() : bytesOf(encoder.write, value.value);
}

// A writer keeps its buffer, so a few of them serve all encoding.
const idleWriters: BinaryWriter[] = [];

function bytesOf(write: Write, value: unknown): Uint8Array {
  const writer = idleWriters.pop() ?? new BinaryWriter();
  write(writer, value as never);
  const bytes = writer.finish();
  idleWriters.push(writer);
  return bytes;
}

interface Encoder {
  /** Writes the message's fields, with no length in front. */
  readonly write: Write;
  readonly cached: (value: object) => Uint8Array;
}

const encoders = new Map<string, Encoder>();

function encoderOf(typeName: string): Encoder {
  let encoder = encoders.get(typeName);
  if (!encoder) {
    const write = typeName === ANY ? writeAny : messageWriter(typeName);
    const cache = new WeakMap<object, Uint8Array>();
    const cached = (value: object): Uint8Array => {
      let bytes = cache.get(value);
      if (!bytes) {
        bytes = bytesOf(write, value);
        cache.set(value, bytes);
      }
      return bytes;
    };
    encoder = { write, cached };
    encoders.set(typeName, encoder);
  }
  return encoder;
}

function writeAny(writer: BinaryWriter, value: Any): void {
  if (!value['@type']) return;
  writer.tag(1, WireType.LengthDelimited).string(value['@type']);
  const payload = encodePayload(value);
  if (payload.length > 0) writer.tag(2, WireType.LengthDelimited).bytes(payload);
}

interface Slot {
  readonly key: string;
  readonly number: number;
  readonly write: Write;
}

function messageWriter(typeName: string): Write {
  const type = envoySchema.message(typeName);
  const slots = new Map<string, Slot>();
  const addSlot = (key: string): Slot => {
    const field = type.byName.get(key);
    if (field?.jsonName !== key) throw new Error(`${typeName} has no field ${key}`);
    const slot = { key, number: field.number, write: fieldWriter(field) };
    slots.set(key, slot);
    return slot;
  };
  const write = (writer: BinaryWriter, value: Fields): void => {
    // A message sets few of its fields, so sorting those beats trying each in turn.
    const used: Slot[] = [];
    for (const key in value) {
      if (value[key] === undefined || key === '@type') continue;
      const slot = slots.get(key) ?? addSlot(key);
      let at = used.length;
      for (; at > 0 && (used[at - 1] as Slot).number > slot.number; at--) used[at] = used[at - 1] as Slot;
      used[at] = slot;
    }
    for (const slot of used) slot.write(writer, value[slot.key] as never);
  };
  const form = JSON_FORMS.get(typeName);
  return form ? (writer, json) => write(writer, form.toFields(json)) : write;
}

function fieldWriter(field: Field): Write {
  const writeItem = itemWriter(field);
  const wireType = wireTypeOf(field);
  if (field.mapKey) {
    const [writeKey, keyWireType] = [scalarWriter(field.mapKey), scalarWireType(field.mapKey)];
    return (writer, map: Fields) => {
      for (const [key, item] of sortedEntries(map)) {
        if (item === undefined) continue;
        writeKey(writer.tag(field.number, WireType.LengthDelimited).fork().tag(1, keyWireType), key as never);
        writeItem(writer.tag(2, wireType), item as never);
        writer.join();
      }
    };
  }
  if (field.list && wireType !== WireType.LengthDelimited) {
    return (writer, items: never[]) => {
      if (items.length === 0) return;
      writer.tag(field.number, WireType.LengthDelimited).fork();
      for (const item of items) writeItem(writer, item);
      writer.join();
    };
  }
  if (field.list) {
    return (writer, items: never[]) => {
      for (const item of items) writeItem(writer.tag(field.number, wireType), item);
    };
  }
  const zero = field.kind === 'message' || field.oneof || field.optional ? undefined : zeroOf(envoySchema, field);
  return (writer, value) => {
    if (value !== zero) writeItem(writer.tag(field.number, wireType), value);
  };
}

function itemWriter({ kind, type }: Field): Write {
  if (kind === 'scalar') return scalarWriter(type);
  if (kind === 'enum') {
    const { numbers } = envoySchema.enum(type);
    return (writer, value: string | number | null) => writer.int32(numbers.get(value as string) ?? Number(value));
  }
  const { write, cached } = encoderOf(type);
  if (CACHED_PARTS.has(type)) return (writer, value) => writer.bytes(cached(value));
  return (writer, value) => {
    write(writer.fork(), value);
    writer.join();
  };
}

function scalarWriter(type: string): Write {
  if (type === 'string') return (writer, value) => writer.string(value);
  if (type === 'bytes') return (writer, value) => writer.bytes(base64Decode(value));
  if (type === 'bool' || type.endsWith('64')) return (writer, value) => writer[type as 'int64'](value);
  return (writer, value) => writer[type as 'int32'](Number(value));
}
