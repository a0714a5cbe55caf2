// The discovery messages are read and written field by field, so that their large parts are neither copied nor parsed twice.

import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { Writer } from '../envoy/writer.ts';
import { LIMITS } from '../resources/limits.ts';

/** Where the values of one length-delimited field are. */
interface Span {
  /** The first occurrence's tag. */
  readonly first: number;
  /** The last occurrence's value. */
  readonly start: number;
  readonly end: number;
}

export class TooManyFields extends RangeError {}

export function eachField(
  bytes: Uint8Array,
  visit: (number: number, tagAt: number, start: number, end: number) => void,
): void {
  const reader = new BinaryReader(bytes);
  for (let count = 1; reader.pos < reader.len; count++) {
    // An empty field takes two bytes on the wire, and a hundred once it is read.
    if (count > LIMITS.messageFields)
      throw new TooManyFields(`a message may have at most ${LIMITS.messageFields} fields`);
    const tagAt = reader.pos;
    const [number, wireType] = reader.tag();
    if (wireType !== WireType.LengthDelimited) {
      reader.skip(wireType, number);
      continue;
    }
    const length = reader.uint32();
    if (reader.pos + length > reader.len) throw new RangeError('a field runs past the end of its message');
    visit(number, tagAt, reader.pos, reader.pos + length);
    reader.pos += length;
  }
}

/** The strings and nested messages of an encoded message, by field number. Throws if the bytes are not a message. */
export class WireMessage {
  readonly #bytes: Buffer;
  /** By field number. */
  readonly #spans: (Span | undefined)[] = [];

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
    eachField(bytes, (number, first, start, end) => {
      this.#spans[number] = { first: this.#spans[number]?.first ?? first, start, end };
    });
  }

  bytes(number: number): Buffer | undefined {
    const span = this.#spans[number];
    return span && this.#bytes.subarray(span.start, span.end);
  }

  text(number: number): string {
    const span = this.#spans[number];
    return span ? this.#bytes.toString('utf8', span.start, span.end) : '';
  }

  message(number: number): WireMessage | undefined {
    const bytes = this.bytes(number);
    return bytes && new WireMessage(bytes);
  }

  /** The stretch of the message that holds every value of a repeated field, for `valuesOf`. */
  stretch(number: number): Buffer | undefined {
    const span = this.#spans[number];
    return span && this.#bytes.subarray(span.first, span.end);
  }
}

export function valuesOf(bytes: Buffer, wanted: number): Buffer[] {
  const values: Buffer[] = [];
  eachField(bytes, (number, _tagAt, start, end) => {
    if (number === wanted) values.push(bytes.subarray(start, end));
  });
  return values;
}

const writer = new Writer();

/** The tag and the length that precede a length-delimited value. */
export function fieldHeader(number: number, length: number): Buffer {
  writer.reset().delimited(number).varint(length);
  return writer.copy();
}

export function textField(number: number, text: string): Buffer {
  writer.reset().delimited(number).text(text);
  return writer.copy();
}
