// A route configuration is mostly virtual hosts, and a listener filter chains, that other resources and its own next
// version have too. So items are encoded once, side by side in slabs, and a resource is a few runs of those slabs.
import { hash } from 'node:crypto';
import { fieldHeader } from './wire.ts';

/** Neighbouring items, each as a field of its message and as a digest. */
export interface Run {
  readonly fields: Buffer;
  readonly digests: Buffer;
}

interface Slab extends Run {
  /** Where each field starts, and where the last one ends. */
  readonly offsets: readonly number[];
}

interface Span {
  readonly slab: Slab;
  readonly from: number;
  to: number;
}

const DIGEST_BYTES = 16;
/** A slab lasts as long as any of its items, so it holds few. */
const SLAB_ITEMS = 256;
/** Edits cut runs. Once they are this short on average, writing them costs more than packing them anew. */
const SHORT_RUN = 4;

const runOf = ({ slab, from, to }: Span): Run => ({
  fields: slab.fields.subarray(slab.offsets[from], slab.offsets[to]),
  digests: slab.digests.subarray(from * DIGEST_BYTES, to * DIGEST_BYTES),
});

function slabOf(items: readonly Run[]): Slab {
  const offsets = [0];
  for (const { fields } of items) offsets.push((offsets.at(-1) as number) + fields.length);
  // Not from Node's pool, where it would keep its short-lived neighbours.
  const bytes = Buffer.allocUnsafeSlow((offsets.at(-1) as number) + items.length * DIGEST_BYTES);
  const digests = bytes.subarray(offsets.at(-1));
  for (const [at, item] of items.entries()) {
    bytes.set(item.fields, offsets[at]);
    digests.set(item.digests, at * DIGEST_BYTES);
  }
  return { fields: bytes, digests, offsets };
}

/** Returns the encoder of one repeated field. However a list is cut into runs, their bytes are the same. */
export function runEncoder<Item extends object>(
  number: number,
  encode: (item: Item) => Uint8Array,
): (items: readonly Item[]) => Run[] {
  const places = new WeakMap<Item, Readonly<Span>>();

  function alone(item: Item): Run {
    const place = places.get(item);
    if (place) return runOf(place);
    const body = encode(item);
    return {
      fields: Buffer.concat([fieldHeader(number, body.length), body]),
      digests: Buffer.from(hash('sha256', body, 'binary').slice(0, DIGEST_BYTES), 'binary'),
    };
  }

  function pack(items: readonly Item[]): void {
    for (let start = 0; start < items.length; start += SLAB_ITEMS) {
      const some = items.slice(start, start + SLAB_ITEMS);
      const slab = slabOf(some.map(alone));
      for (const [at, item] of some.entries()) places.set(item, { slab, from: at, to: at + 1 });
    }
  }

  function spansOf(items: readonly Item[]): Span[] {
    const spans: Span[] = [];
    let last: Span | undefined;
    for (const item of items) {
      const { slab, from, to } = places.get(item) as Span;
      if (last?.slab === slab && last.to === from) last.to = to;
      else {
        last = { slab, from, to };
        spans.push(last);
      }
    }
    return spans;
  }

  return (items) => {
    pack(items.filter((item) => !places.has(item)));
    const spans = spansOf(items);
    if (spans.length <= Math.max(items.length, SLAB_ITEMS) / SHORT_RUN) return spans.map(runOf);
    pack(items);
    return spansOf(items).map(runOf);
  };
}
