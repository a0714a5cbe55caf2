/** Up to this many, a list is searched as fast as a set, which takes several times the memory. */
const FEW = 8;

/** A set that is read as a sorted list. Most have one member; a few have thousands, of which one changes at a time. */
export class Bucket<Value> {
  #members: readonly Value[] | Set<Value> = [];
  #sorted: readonly Value[] | undefined;

  get size(): number {
    return this.#members instanceof Set ? this.#members.size : this.#members.length;
  }

  add(value: Value): void {
    const members = this.#members;
    this.#sorted = undefined;
    if (members instanceof Set) members.add(value);
    else if (members.length === FEW) this.#members = new Set(members).add(value);
    else if (!members.includes(value)) this.#members = members.toSpliced(members.length, 0, value);
  }

  delete(value: Value): void {
    this.#sorted = undefined;
    if (this.#members instanceof Set) this.#members.delete(value);
    else this.#members = this.#members.filter((member) => member !== value);
  }

  sorted(order: (a: Value, b: Value) => number): readonly Value[] {
    if (this.#sorted) return this.#sorted;
    const members = this.#members;
    const sorted = [...members].sort(order);
    this.#sorted = sorted;
    // Members stay in order, so that the next sort has only the newcomers to place.
    this.#members = members instanceof Set ? new Set(sorted) : sorted;
    return sorted;
  }
}
