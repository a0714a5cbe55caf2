import type { Diagnostic, ObjectId } from '../base/diagnostic.ts';
import { locateField } from './locations.ts';
import type { PlacedObject } from './source-file.ts';

/** Where a finding about a whole object points. */
export const NAME = ['metadata', 'name'];

/** Every place at which each object is written, in the order in which they are applied. */
export class Definitions {
  readonly #places = new Map<ObjectId, PlacedObject[]>();
  #ranks: ReadonlyMap<string, number> = new Map();

  get size(): number {
    return this.#places.size;
  }

  setOrder(files: readonly string[]): void {
    this.#ranks = new Map(files.map((name, rank) => [name, rank]));
  }

  rankOf(file: string): number {
    return this.#ranks.get(file) ?? 0;
  }

  of(id: ObjectId): readonly PlacedObject[] {
    return this.#places.get(id) ?? [];
  }

  /** Takes a file's new objects in place of its old ones, and returns the ids of both. */
  replace(file: string, before: readonly PlacedObject[], after: readonly PlacedObject[]): ObjectId[] {
    const touched: ObjectId[] = [];
    for (const { object } of before) {
      if (!object.id) continue;
      touched.push(object.id);
      const others = this.of(object.id).filter(({ place }) => place.file !== file);
      if (others.length) this.#places.set(object.id, others);
      else this.#places.delete(object.id);
    }
    for (const placed of after) {
      const { id, resource } = placed.object;
      if (!id || !resource) continue;
      touched.push(id);
      const places = this.#places.get(id) ?? [];
      const rank = this.rankOf(placed.place.file);
      places.splice(places.findLastIndex(({ place }) => this.rankOf(place.file) <= rank) + 1, 0, placed);
      this.#places.set(id, places);
    }
    return touched;
  }

  /** A warning if the object was already written at an earlier place. */
  checkRepeat(placed: PlacedObject): Diagnostic | undefined {
    const { id, resource } = placed.object;
    const [first] = id && resource ? this.of(id) : [];
    if (!first || first === placed) return undefined;
    const { file, line } = locateField(first, NAME);
    return {
      code: 'duplicate-object',
      severity: 'warning',
      message: `${id} is defined twice; as with kubectl apply, this one replaces the one at ${file}:${line}`,
      help: 'remove or rename one of the two',
      object: id,
      ...locateField(placed, NAME),
    };
  }
}
