import { hash } from 'node:crypto';
import type { ObjectId } from '../base/diagnostic.ts';

/** What an object needs: the addresses that it states itself, or one from the pool, chosen by the hash of `seed`. */
export type AddressNeed = { readonly stated: readonly string[] } | { readonly seed: string };

interface Lease {
  readonly id: ObjectId;
  readonly seed: string;
}

/** Gives out the IPv4 addresses from `10.SECOND.0.0` on. An object keeps its address until another states it. */
export class AddressPool {
  readonly #second: number;
  readonly #needs = new Map<ObjectId, AddressNeed>();
  readonly #statedCounts = new Map<string, number>();
  readonly #leases = new Map<string, Lease>();
  readonly #addresses = new Map<ObjectId, string>();

  constructor(second: number) {
    this.#second = second;
  }

  addressOf(id: ObjectId): string | undefined {
    return this.#addresses.get(id);
  }

  /** Takes the new needs of some objects, and returns the other objects that had to move. */
  update(needs: ReadonlyMap<ObjectId, AddressNeed | undefined>): ObjectId[] {
    const displaced: Lease[] = [];
    for (const [id, need] of needs) {
      this.#count(this.#needs.get(id), -1);
      this.#count(need, 1);
      if (need) this.#needs.set(id, need);
      else this.#needs.delete(id);
      if (!need || 'stated' in need) this.#release(id);
    }
    for (const need of needs.values()) {
      for (const address of need && 'stated' in need ? need.stated : []) {
        const lease = this.#leases.get(address);
        if (!lease) continue;
        this.#release(lease.id);
        displaced.push(lease);
      }
    }
    for (const lease of displaced) this.#lease(lease);
    for (const [id, need] of needs)
      if (need && 'seed' in need && !this.#addresses.has(id)) this.#lease({ id, ...need });
    return displaced.map(({ id }) => id);
  }

  #count(need: AddressNeed | undefined, change: number): void {
    for (const address of need && 'stated' in need ? need.stated : []) {
      const count = (this.#statedCounts.get(address) ?? 0) + change;
      if (count) this.#statedCounts.set(address, count);
      else this.#statedCounts.delete(address);
    }
  }

  #release(id: ObjectId): void {
    this.#leases.delete(this.#addresses.get(id) ?? '');
    this.#addresses.delete(id);
  }

  #lease(lease: Lease): void {
    const digest = hash('sha256', lease.seed, 'buffer');
    // The search for a free address is short only while a block is far from full, so each is filled by half.
    const block = this.#leases.size >> 15;
    for (let index = block * 65536 + digest.readUInt16BE(0); ; index++) {
      const address = `10.${this.#second + (index >> 16)}.${(index >> 8) & 255}.${index & 255}`;
      if (this.#leases.has(address) || this.#statedCounts.has(address)) continue;
      this.#leases.set(address, lease);
      this.#addresses.set(lease.id, address);
      return;
    }
  }
}
