// A route configuration is mostly virtual hosts, and a listener filter chains, that other resources and its own next
// version have too. So items are encoded once, side by side in slabs, and a resource is a few runs of those slabs.
import { hash } from 'node:crypto';
import { eachField } from './wire.ts';

/** Neighbouring items, each as a field of its message and as a digest. */
export interface Run {
  readonly fields: Uint8Array;
  /** One character for each byte. */
  readonly digests: string;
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
  digests: slab.digests.slice(from * DIGEST_BYTES, to * DIGEST_BYTES),
});

function slabOf(fields: Uint8Array): Slab {
  const offsets = [0];
  const digests: string[] = [];
  eachField(fields, (_number, _tagAt, start, end) => {
    offsets.push(end);
    digests.push(hash('sha256', fields.subarray(start, end), 'binary').slice(0, DIGEST_BYTES));
  });
  return { fields, digests: digests.join(''), offsets };
}

/** Takes the encoder of one repeated field, and returns one that shares. However a list is cut, its bytes are the same. */
export function runEncoder<Item extends object>(
  encode: (items: readonly Item[]) => Uint8Array,
): (items: readonly Item[]) => Run[] {
  const places = new WeakMap<Item, Readonly<Span>>();

  function pack(items: readonly Item[], fieldsOf: typeof encode): void {
    for (let start = 0; start < items.length; start += SLAB_ITEMS) {
      const some = items.slice(start, start + SLAB_ITEMS);
      const slab = slabOf(fieldsOf(some));
      for (const [at, item] of some.entries()) places.set(item, { slab, from: at, to: at + 1 });
    }
  }

  function runsOf(items: readonly Item[]): Run[] {
    const spans: Span[] = [];
    let last: Span | undefined;
    for (const item of items) {
      const place = places.get(item) as Span;
      if (last?.slab === place.slab && last.to === place.from) last.to = place.to;
      else {
        last = { ...place };
        spans.push(last);
      }
    }
    return spans.map(runOf);
  }

  return (items) => {
    pack(
      items.filter((item) => !places.has(item)),
      encode,
    );
    const runs = runsOf(items);
    if (runs.length <= Math.max(items.length, SLAB_ITEMS) / SHORT_RUN) return runs;
    pack(items, (some) => Buffer.concat(runsOf(some).map(({ fields }) => fields)));
    return runsOf(items);
  };
}
