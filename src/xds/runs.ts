// A route configuration is mostly virtual hosts, and a listener filter chains, that other resources and its own next
// version have too. So items are encoded once, side by side in slabs, and a resource is a few runs of those slabs.

import { hash } from 'node:crypto';
import { perChunk } from '../base/chunks.ts';
import { concat, forKeeping, type Piece, partOf } from './pieces.ts';
import { eachField } from './wire.ts';

/** Neighbouring items, each as a field of its message and as a digest. */
export interface Run {
  readonly fields: Piece;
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
/** Edits cut runs. Once a chunk has more, writing them costs more than packing them anew. */
const MOST_RUNS = 16;

const runOf = ({ slab, from, to }: Span): Run => ({
  fields: partOf(slab.fields, slab.offsets[from], slab.offsets[to]),
  digests: slab.digests.slice(from * DIGEST_BYTES, to * DIGEST_BYTES),
});

function slabOf(fields: Buffer): Slab {
  const offsets = [0];
  const digests: string[] = [];
  eachField(fields, (_number, _tagAt, start, end) => {
    offsets.push(end);
    digests.push(hash('sha256', fields.subarray(start, end), 'binary').slice(0, DIGEST_BYTES));
  });
  return { fields: forKeeping(fields), digests: digests.join(''), offsets };
}

/** Takes the encoder of one repeated field, and returns one that shares. However a list is cut, its bytes are the same. */
export function runEncoder<Item extends object>(
  encode: (items: readonly Item[]) => Buffer,
): (items: readonly Item[]) => Run[] {
  const places = new WeakMap<Item, Readonly<Span>>();

  function pack(items: readonly Item[], fieldsOf: typeof encode): void {
    if (!items.length) return;
    const slab = slabOf(fieldsOf(items));
    for (const [at, item] of items.entries()) places.set(item, { slab, from: at, to: at + 1 });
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

  // A slab lasts as long as any of its items, so it holds one chunk at most.
  const runsOfChunks = perChunk((items: readonly Item[]) => {
    pack(
      items.filter((item) => !places.has(item)),
      encode,
    );
    const runs = runsOf(items);
    if (runs.length <= MOST_RUNS) return runs;
    pack(items, (some) => concat(runsOf(some).map(({ fields }) => fields)));
    return runsOf(items);
  });
  return (items) => runsOfChunks(items).flat();
}
