import { unique } from '../base/collections.ts';
import type { Connection, Delivery, DeliveryListener } from './connection.ts';

/** Proxies by what became of a change. Those that it did not concern are in no list. */
export interface Deliveries {
  readonly took: string[];
  readonly rejected: string[];
  readonly pending: string[];
}

const PATIENCE_MS = 10_000;

/** Collects the answers to one change. */
export class DeliveryTracker implements DeliveryListener {
  readonly #waiting = new Set<Connection>();
  readonly #ids: Record<Delivery, string[]> = { took: [], rejected: [], unaffected: [], disconnected: [] };
  #onAllAnswered: (() => void) | undefined;

  /** For a connection that has something new, before that is sent. */
  expect(connection: Connection): void {
    if (this.#waiting.has(connection)) return;
    this.#waiting.add(connection);
    connection.awaitDelivery(this);
  }

  delivered(connection: Connection, delivery: Delivery): void {
    this.#ids[delivery].push(connection.peer.identity.id);
    this.#waiting.delete(connection);
    if (!this.#waiting.size) this.#onAllAnswered?.();
  }

  /** Resolves when all that are expected have answered, or have had long enough. */
  async outcome(): Promise<Deliveries> {
    if (this.#waiting.size) {
      await new Promise<void>((resolve) => {
        const deadline = setTimeout(resolve, PATIENCE_MS);
        this.#onAllAnswered = () => {
          clearTimeout(deadline);
          resolve();
        };
      });
    }
    for (const connection of this.#waiting) connection.forget(this);
    return {
      took: unique(this.#ids.took),
      rejected: unique(this.#ids.rejected),
      pending: [...this.#waiting].map(({ peer }) => peer.identity.id),
    };
  }
}
