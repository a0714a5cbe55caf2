import { WireType } from '@bufbuild/protobuf/wire';

const FIRST_CAPACITY = 64 * 1024;
const MOST_KEPT_CAPACITY = 1024 * 1024;
const LONGEST_VARINT = 5;
/** Up to this length, a loop copies faster than a call into Node. */
const SHORT = 24;

const varintSize = (value: number): number =>
  value < 2 ** 7 ? 1 : value < 2 ** 14 ? 2 : value < 2 ** 21 ? 3 : value < 2 ** 28 ? 4 : 5;

export const tagOf = (number: number, wireType: WireType): number => ((number << 3) | wireType) >>> 0;

/**
 * Writes protobuf into one buffer, which serves one message after another. The library's writer keeps a stack and
 * checks each value, which shows in the time that a mesh takes to start.
 */
export class Writer {
  /** How much has been written. */
  length = 0;
  #buffer = Buffer.allocUnsafeSlow(FIRST_CAPACITY);

  reset(): this {
    this.length = 0;
    if (this.#buffer.length > MOST_KEPT_CAPACITY) this.#buffer = Buffer.allocUnsafeSlow(FIRST_CAPACITY);
    return this;
  }

  /** Valid until the next write. */
  view(start = 0): Buffer {
    return this.#buffer.subarray(start, this.length);
  }

  copy(start = 0): Buffer {
    return Buffer.from(this.view(start));
  }

  /** `value` must fit in 32 bits without a sign. */
  varint(value: number): void {
    this.#reserve(LONGEST_VARINT);
    this.length = this.#putVarint(value, this.length);
  }

  raw(bytes: Uint8Array): void {
    const size = bytes.length;
    const buffer = this.#reserve(size);
    if (size > SHORT) buffer.set(bytes, this.length);
    else for (let at = 0; at < size; at++) buffer[this.length + at] = bytes[at] as number;
    this.length += size;
  }

  /** With its length in front. */
  text(text: string): void {
    const start = this.open(text.length);
    const buffer = this.#reserve(text.length * 3);
    let at = 0;
    if (text.length <= SHORT)
      for (; at < text.length && text.charCodeAt(at) < 128; at++) buffer[start + at] = text.charCodeAt(at);
    this.length += at === text.length ? at : buffer.write(text, start);
    this.close(start, text.length);
  }

  /** The tag of a text or a message. */
  delimited(number: number): this {
    this.varint(tagOf(number, WireType.LengthDelimited));
    return this;
  }

  /** Leaves room for a length. If `expected` is far from it, `close` has to move what was written meanwhile. */
  open(expected: number): number {
    this.#reserve(LONGEST_VARINT);
    this.length += varintSize(expected);
    return this.length;
  }

  /** Fills in the length and returns it. It counts `following` bytes that are sent after all of these. */
  close(start: number, expected: number, following = 0): number {
    const size = this.length - start + following;
    const room = varintSize(expected);
    const shift = varintSize(size) - room;
    if (shift) {
      this.#reserve(LONGEST_VARINT).copyWithin(start + shift, start, this.length);
      this.length += shift;
    }
    this.#putVarint(size, start - room);
    return size;
  }

  #putVarint(value: number, start: number): number {
    let at = start;
    let rest = value;
    for (; rest > 127; rest >>>= 7) this.#buffer[at++] = rest | 128;
    this.#buffer[at] = rest;
    return at + 1;
  }

  #reserve(size: number): Buffer {
    if (this.length + size > this.#buffer.length) {
      const larger = Buffer.allocUnsafeSlow(2 * (this.length + size));
      larger.set(this.view());
      this.#buffer = larger;
    }
    return this.#buffer;
  }
}
