// A check for repeats runs over all of a list when one item changes, and a table of numbers is far cheaper than one of texts.

import { byIdentity } from '../base/cached.ts';
import { perChunk } from '../base/chunks.ts';
import { flattened } from '../base/collections.ts';
import { type Chunks, hash } from '../base/hash.ts';

/** 52 bits and never zero. With 32, a large mesh would be sure to have two texts that look alike. */
const fingerprintOf = (text: string): number => (hash(text) >>> 0) + (hash(`.${text}.`) >>> 12) * 2 ** 32 + 1;

/** Returns what gives the fingerprints of a list's keys, having worked on each item and on each chunk once. */
export function fingerprinter<Item extends object>(
  keysOf: (item: Item) => readonly string[],
): (items: readonly Item[]) => Chunks<number> {
  const ofItem = byIdentity((item: Item) => keysOf(item).map(fingerprintOf));
  return perChunk((items: readonly Item[]) => flattened(items.map(ofItem)));
}

/** Equal texts always look alike here. Whoever finds a repeat compares the texts. */
export class FingerprintSet {
  readonly mayRepeat: boolean = false;
  readonly #table: Float64Array;

  constructor(chunks: Chunks<number>) {
    this.#table = new Float64Array(2 * chunks.reduce((count, chunk) => count + chunk.length, 0) + 1);
    for (const chunk of chunks) if (!this.#addAll(chunk)) this.mayRepeat = true;
  }

  mayHaveAny(chunks: Chunks<number>): boolean {
    return chunks.some((chunk) => chunk.some((print) => this.#table[this.#placeOf(print)] === print));
  }

  /** Returns whether all were new. */
  #addAll(prints: readonly number[]): boolean {
    let areNew = true;
    for (let at = 0; at < prints.length; at++) {
      const place = this.#placeOf(prints[at] as number);
      if (this.#table[place]) areNew = false;
      this.#table[place] = prints[at] as number;
    }
    return areNew;
  }

  #placeOf(print: number): number {
    const table = this.#table;
    let place = (print >>> 1) % table.length;
    while (table[place] && table[place] !== print) place = (place + 1) % table.length;
    return place;
  }
}
