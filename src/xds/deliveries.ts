import { unique } from '../base/collections.ts';
import type { Connection, Delivery } from './connection.ts';

/** Proxies by what became of a change. Those that it did not concern are in no list. */
export interface Deliveries {
  readonly took: string[];
  readonly rejected: string[];
  readonly pending: string[];
}

const PATIENCE_MS = 10_000;

/** Collects the answers to one change. */
export class DeliveryTracker {
  /** Each with the way to stop waiting for it. */
  readonly #waiting = new Map<Connection, () => void>();
  readonly #ids: Record<Delivery, string[]> = { took: [], rejected: [], unaffected: [], disconnected: [] };
  #onAllAnswered: (() => void) | undefined;

  /** For a connection that has something new, before that is sent. */
  expect(connection: Connection): void {
    if (this.#waiting.has(connection)) return;
    const stop = connection.whenDelivered((delivery) => {
      this.#ids[delivery].push(connection.peer.identity.id);
      this.#waiting.delete(connection);
      if (!this.#waiting.size) this.#onAllAnswered?.();
    });
    this.#waiting.set(connection, stop);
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
    for (const stop of this.#waiting.values()) stop();
    return {
      took: unique(this.#ids.took),
      rejected: unique(this.#ids.rejected),
      pending: [...this.#waiting.keys()].map(({ peer }) => peer.identity.id),
    };
  }
}
