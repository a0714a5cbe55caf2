import { BinaryWriter, base64Decode } from '@bufbuild/protobuf/wire';
import { byIdentity, byText } from '../base/cached.ts';
import { knownChunksOf } from '../base/hash.ts';
import { typeNameOf } from './any.ts';
import type { Any, Fields } from './json.ts';
import { type Item, type Layout, layoutOf, type Slot } from './layout.ts';
import type { Envoy, EnvoyTypeName } from './types.ts';
import { ANY, isWellKnown } from './well-known.ts';
import { Writer } from './writer.ts';

const writer = new Writer();

/** Equal values give equal bytes: fields go by number and map entries by key. No part of `value` may change later. */
export function encode<Name extends EnvoyTypeName>(typeName: Name, value: Envoy<Name>): Buffer {
  return bytesOf(typeName, value);
}

const contentOf = (value: Any, typeName: string): unknown => (isWellKnown(typeName) ? value.value : value);

/** The bytes that an Any carries. */
export function encodePayload(value: Any): Uint8Array {
  const typeName = typeNameOf(value['@type']);
  const content = contentOf(value, typeName);
  return content === undefined ? new Uint8Array() : bytesOf(typeName, content);
}

function bytesOf(typeName: string, value: unknown): Buffer {
  writer.reset();
  writeMessage(layoutOf(typeName), value, 0);
  return writer.copy();
}

// The fields of the messages that are being written, each message's above those of the one that holds it.
const slots: Slot[] = [];
const keys: string[] = [];

/** Writes the fields, with no length in front. `top` is where the stack of fields is free. */
function writeMessage(layout: Layout, json: unknown, top: number): void {
  const { form } = layout;
  if (form?.soleField) writeField(layout.slot(form.soleField(json)), json, top);
  else if (layout.type.name === ANY) writeAny(json as Any, top);
  else writeFields(layout, form ? form.toFields(json as never) : (json as Fields), top);
}

function writeFields(layout: Layout, fields: Fields, top: number): void {
  // A message sets few of its fields, so sorting those beats trying each in turn.
  let end = top;
  for (const key in fields) {
    if (fields[key] === undefined || key === '@type') continue;
    const slot = layout.slot(key);
    let at = end++;
    for (; at > top && (slots[at - 1] as Slot).number > slot.number; at--) {
      slots[at] = slots[at - 1] as Slot;
      keys[at] = keys[at - 1] as string;
    }
    slots[at] = slot;
    keys[at] = key;
  }
  for (let at = top; at < end; at++) writeField(slots[at] as Slot, fields[keys[at] as string], end);
}

function writeField(slot: Slot, value: unknown, top: number): void {
  const { shape, item } = slot;
  if (shape === 'one') {
    if (value !== slot.zero) writeItem(item, value, top);
  } else if (shape === 'list') {
    const items = value as readonly unknown[];
    const chunks = knownChunksOf(items);
    if (chunks.length > 1) for (const chunk of chunks) writeChunk(item, chunk, top);
    else writeItems(item, items, top);
  } else if (shape === 'map') writeMap(slot, value as Fields, top);
  else writePacked(slot, value as readonly unknown[]);
}

function writeItems(item: Item, values: readonly unknown[], top: number): void {
  for (let at = 0; at < values.length; at++) writeItem(item, values[at], top);
}

const chunkBytesOf = byIdentity((_: Item) => new WeakMap<readonly unknown[], Uint8Array>());

/** The next version of a long list has most of its chunks. */
function writeChunk(item: Item, chunk: readonly unknown[], top: number): void {
  const kept = chunkBytesOf(item);
  const [known, start] = [kept.get(chunk), writer.length];
  if (known) writer.raw(known);
  else {
    writeItems(item, chunk, top);
    kept.set(chunk, writer.copy(start));
  }
}

function writeMap({ number, mapKey, item }: Slot, map: Fields, top: number): void {
  const names = Object.keys(map);
  if (names.length > 1) names.sort();
  for (const name of names) {
    if (map[name] === undefined) continue;
    const expected = name.length + (item.layout?.lastSize ?? 0);
    const start = writer.delimited(number).open(expected);
    writeItem(mapKey as Item, name, top);
    writeItem(item, map[name], top);
    writer.close(start, expected);
  }
}

function writePacked({ number, item }: Slot, items: readonly unknown[]): void {
  if (!items.length) return;
  const start = writer.delimited(number).open(items.length);
  for (const value of items) writeScalar(item, value);
  writer.close(start, items.length);
}

function writeItem(item: Item, value: unknown, top: number): void {
  writer.varint(item.tag);
  if (item.layout) writeNested(item.layout, value, top);
  else writeScalar(item, value);
}

/** Writes the message with its length. */
function writeNested(layout: Layout, value: unknown, top: number): void {
  // `indexOf` takes -0 for 0.
  const place = value === 0 ? -1 : layout.recent.indexOf(value);
  const known = place < 0 ? undefined : layout.recentBytes[place];
  if (known) {
    writer.raw(known);
    return;
  }
  const before = writer.length;
  const expected = layout.lastSize;
  const start = writer.open(expected);
  writeMessage(layout, value, top);
  layout.lastSize = writer.close(start, expected);
  if (place < 0) layout.remember(value);
  // A message that holds others of its own type may have lost its place meanwhile.
  else if (layout.recent[place] === value) layout.recentBytes[place] = writer.copy(before);
}

const payloadLayoutOf = byText((url) => layoutOf(typeNameOf(url)));

function writeAny(value: Any, top: number): void {
  const url = value['@type'];
  if (!url) return;
  const layout = payloadLayoutOf(url);
  writer.delimited(1).text(url);
  const content = contentOf(value, layout.type.name);
  if (content === undefined) return;
  const before = writer.length;
  writer.delimited(2);
  writeNested(layout, content, top);
  // An Any leaves out a payload that is only its tag and a length of zero.
  if (writer.length === before + 2) writer.length = before;
}

function writeScalar({ scalar, numbers }: Item, json: unknown): void {
  const value = numbers ? (numbers.get(json as string) ?? Number(json)) : json;
  if (scalar === 'string' && typeof value === 'string') writer.text(value);
  else if (scalar === 'bool' && typeof value === 'boolean') writer.varint(Number(value));
  else if ((scalar === 'uint32' || scalar === 'int32') && value === ((value as number) & 0x7fffffff))
    writer.varint(value);
  else writer.raw(rareScalar(scalar, value as never));
}

/** The library writes these, and refuses a value that is not of its type. */
function rareScalar(type: string, value: never): Uint8Array {
  const one = new BinaryWriter();
  if (type === 'bytes') return one.bytes(base64Decode(value)).finish();
  const isAsWritten = type === 'string' || type === 'bool' || type.endsWith('64');
  return one[type as 'int32'](isAsWritten ? value : Number(value)).finish();
}
