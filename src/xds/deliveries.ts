import { unique } from '../base/collections.ts';
import type { Alarms, Sleeper } from './alarms.ts';
import type { Connection, Delivery, DeliveryListener } from './connection.ts';

/** Proxies by what became of a change. Those that it did not concern are in no list. */
export interface Deliveries {
  readonly took: string[];
  readonly rejected: string[];
  readonly pending: string[];
}

const PATIENCE_MS = 10_000;

/** Collects the answers to one change. */
export class DeliveryTracker implements DeliveryListener, Sleeper {
  readonly #waiting = new Set<Connection>();
  readonly #ids: Record<Delivery, string[]> = { took: [], rejected: [], unaffected: [], disconnected: [] };
  readonly #alarms: Alarms;
  #resolve: ((deliveries: Deliveries) => void) | undefined;

  constructor(alarms: Alarms) {
    this.#alarms = alarms;
  }

  /** For a connection that has something new, before that is sent. */
  expect(connection: Connection): void {
    if (this.#waiting.has(connection)) return;
    this.#waiting.add(connection);
    connection.awaitDelivery(this);
  }

  delivered(connection: Connection, delivery: Delivery): void {
    this.#ids[delivery].push(connection.peer.identity.id);
    this.#waiting.delete(connection);
    if (!this.#waiting.size) this.wake();
  }

  /** Resolves when all that are expected have answered, or have had long enough. */
  outcome(): Promise<Deliveries> {
    return new Promise((resolve) => {
      this.#resolve = resolve;
      if (this.#waiting.size) this.#alarms.set(this, performance.now() + PATIENCE_MS);
      else this.wake();
    });
  }

  wake(): void {
    if (!this.#resolve) return;
    this.#alarms.clear(this);
    const pending: string[] = [];
    for (const connection of this.#waiting) {
      connection.forget(this);
      pending.push(connection.peer.identity.id);
    }
    this.#resolve({ took: unique(this.#ids.took), rejected: unique(this.#ids.rejected), pending });
  }
}
