import { withSorted } from './collections.ts';

/** Up to this many members, or changes, each is put in its place by itself. */
const FEW = 8;

/** A set that is read as a sorted list. Most have one member; a few have thousands, of which one changes at a time. */
export class Bucket<Value> {
  readonly #order: (a: Value, b: Value) => number;
  #sorted: readonly Value[] = [];
  /** What a large one has gained and lost since it was last read. */
  #changes: { readonly added: Set<Value>; readonly deleted: Set<Value> } | undefined;

  constructor(order: (a: Value, b: Value) => number) {
    this.#order = order;
  }

  get size(): number {
    return this.#sorted.length + (this.#changes ? this.#changes.added.size - this.#changes.deleted.size : 0);
  }

  /** `value` must be no member. */
  add(value: Value): void {
    const changes = this.#changesIfLarge();
    if (!changes) this.#sorted = withSorted(this.#sorted, [value], this.#order);
    else if (!changes.deleted.delete(value)) changes.added.add(value);
  }

  /** `value` must be a member. */
  delete(value: Value): void {
    const changes = this.#changesIfLarge();
    if (!changes) this.#sorted = without(this.#sorted, value);
    else if (!changes.added.delete(value)) changes.deleted.add(value);
  }

  get sorted(): readonly Value[] {
    if (!this.#changes) return this.#sorted;
    const { added, deleted } = this.#changes;
    const kept =
      deleted.size > FEW
        ? this.#sorted.filter((member) => !deleted.has(member))
        : [...deleted].reduce(without, this.#sorted);
    this.#sorted = withSorted(kept, [...added], this.#order);
    this.#changes = undefined;
    return this.#sorted;
  }

  #changesIfLarge(): { readonly added: Set<Value>; readonly deleted: Set<Value> } | undefined {
    if (this.#sorted.length >= FEW) this.#changes ??= { added: new Set(), deleted: new Set() };
    return this.#changes;
  }
}

const without = <Value>(members: readonly Value[], member: Value): readonly Value[] =>
  members.toSpliced(members.indexOf(member), 1);
