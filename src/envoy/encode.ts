import { BinaryWriter, base64Decode, WireType } from '@bufbuild/protobuf/wire';
import { sortedEntries } from '../base/collections.ts';
import { typeNameOf } from './any.ts';
import { envoySchema } from './envoy-schema.ts';
import type { Any, Fields } from './json.ts';
import { isPopulated, zeroOf } from './scalar.ts';
import type { Field, MessageType } from './schema.ts';
import type { Envoy, EnvoyTypeName } from './types.ts';
import { ANY, isWellKnown, JSON_FORMS } from './well-known.ts';
import { scalarWireType, wireTypeOf } from './wire.ts';

type Write = (writer: BinaryWriter, value: never) => void;

/** How many of its latest values each message type remembers. */
const RECENT_VALUES = 16;
const NO_BYTES = new Uint8Array();

/** Equal values give equal bytes: fields go by number and map entries by key. No part of `value` may change later. */
export function encode<Name extends EnvoyTypeName>(typeName: Name, value: Envoy<Name>): Uint8Array {
  return bytesOf(encoderOf(typeName).write, value);
}

/** The bytes that an Any carries. */
export function encodePayload(value: Any): Uint8Array {
  const typeName = typeNameOf(value['@type']);
  const content = isWellKnown(typeName) ? value.value : value;
  return content === undefined ? NO_BYTES : bytesOf(encoderOf(typeName).write, content);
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
  /** Writes the message with its length. */
  readonly nest: Write;
}

const encoders = new Map<string, Encoder>();

function encoderOf(typeName: string): Encoder {
  let encoder = encoders.get(typeName);
  if (!encoder) {
    const write = typeName === ANY ? writeAny : messageWriter(typeName);
    encoder = { write, nest: nesting(write) };
    encoders.set(typeName, encoder);
  }
  return encoder;
}

/**
 * Most parts of a resource are either its own or in every resource like it. So bytes are kept only for a value that
 * comes again soon, which costs far less, in time and in memory, than to keep them for each.
 */
function nesting(write: Write): Write {
  const recent: unknown[] = [];
  const kept: (Uint8Array | undefined)[] = [];
  let oldest = 0;
  return (writer, value) => {
    // `indexOf` takes -0 for 0.
    const at = value === 0 ? -1 : recent.indexOf(value);
    if (at < 0) {
      write(writer.fork(), value);
      writer.join();
      recent[oldest] = value;
      kept[oldest] = undefined;
      oldest = (oldest + 1) % RECENT_VALUES;
      return;
    }
    const bytes = kept[at] ?? bytesOf(write, value);
    // A message that holds others of its own type may have lost its place meanwhile.
    if (recent[at] === value) kept[at] = bytes;
    writer.bytes(bytes);
  };
}

const anyWriters = new Map<string, (writer: BinaryWriter, value: Any) => void>();

function writeAny(writer: BinaryWriter, value: Any): void {
  const url = value['@type'];
  if (!url) return;
  let write = anyWriters.get(url);
  if (!write) {
    write = anyWriter(url);
    anyWriters.set(url, write);
  }
  write(writer, value);
}

function anyWriter(url: string): (writer: BinaryWriter, value: Any) => void {
  const typeName = typeNameOf(url);
  const { nest } = encoderOf(typeName);
  const head = new BinaryWriter().tag(1, WireType.LengthDelimited).string(url).finish();
  const [type, isPlain] = [envoySchema.message(typeName), !isWellKnown(typeName)];
  return (writer, value) => {
    writer.raw(head);
    if (isPlain && hasContent(type, value)) return nest(writer.tag(2, WireType.LengthDelimited), value as never);
    const payload = encodePayload(value);
    if (payload.length > 0) writer.tag(2, WireType.LengthDelimited).bytes(payload);
  };
}

/** An Any leaves out a payload that has no bytes. */
function hasContent({ byName }: MessageType, value: Fields): boolean {
  for (const key in value) {
    const field = byName.get(key);
    if (field && isPopulated(envoySchema, field, value[key])) return true;
  }
  return false;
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
  return encoderOf(type).nest;
}

function scalarWriter(type: string): Write {
  if (type === 'string') return (writer, value) => writer.string(value);
  if (type === 'bytes') return (writer, value) => writer.bytes(base64Decode(value));
  if (type === 'bool' || type.endsWith('64')) return (writer, value) => writer[type as 'int64'](value);
  return (writer, value) => writer[type as 'int32'](Number(value));
}
