import { randomUUID } from 'node:crypto';
import type { Grant } from '../api.ts';
import { MIXER_LIMITS } from '../limits.ts';
import type { Limit } from './quota-limits.ts';

interface Share {
  amount: number;
  readonly expires: number;
}

interface Counter {
  total: number;
  /** By step or by lease, the first to expire first. */
  readonly shares: Map<string | number, Share>;
}

const SWEEP_MS = 1000;

function expire(counter: Counter, now: number): void {
  for (const [key, { amount, expires }] of counter.shares) {
    if (expires > now) return;
    counter.total -= amount;
    counter.shares.delete(key);
  }
}

export const leaseOf = (id: string, counter: string): string => `${id} ${counter}`;

export function splitLease(lease: string): [id: string, counter: string] {
  const space = lease.indexOf(' ');
  return [lease.slice(0, space), lease.slice(space + 1)];
}

/** Quotas in this process's memory. */
export class Counters {
  readonly #counters = new Map<string, Counter>();
  readonly #onFull: () => void;
  #swept = 0;

  constructor(onFull: () => void) {
    this.#onFull = onFull;
  }

  /** All of the amount, or none. A step counts until its end has left the window, so no window ever holds too much. */
  allocate(limit: Limit, amount: number, now: number): Grant {
    const { maxAmount, windowMs, stepMs } = limit;
    const name = this.#nameFor(limit, now);
    const counter = this.#counters.get(name) ?? { total: 0, shares: new Map() };
    expire(counter, now);
    if (counter.total + amount > maxAmount) return { granted: false };
    const stepEnd = stepMs && (Math.floor(now / stepMs) + 1) * stepMs;
    const key = windowMs ? (stepEnd ?? 'window') : randomUUID();
    const share = counter.shares.get(key) ?? {
      amount: 0,
      expires: windowMs ? (stepEnd ?? now) + windowMs : now + MIXER_LIMITS.leaseMs,
    };
    share.amount += amount;
    counter.total += amount;
    counter.shares.set(key, share);
    this.#counters.set(name, counter);
    return { granted: true, lease: windowMs ? undefined : leaseOf(String(key), name) };
  }

  /** Returns whether the lease was one of its own. */
  release(lease: string): boolean {
    const [id, name] = splitLease(lease);
    const counter = this.#counters.get(name);
    const share = id === 'window' ? undefined : counter?.shares.get(id);
    if (!counter || !share) return false;
    counter.total -= share.amount;
    return counter.shares.delete(id);
  }

  /** When there is no room, newcomers share a counter. Dropping an old one would let a flood of them reset it. */
  #nameFor({ counter, maxAmount, windowMs }: Limit, now: number): string {
    const isFull = (): boolean => this.#counters.size >= MIXER_LIMITS.counters;
    if (!isFull() || this.#counters.has(counter)) return counter;
    if (now - this.#swept >= SWEEP_MS) {
      this.#swept = now;
      for (const [name, each] of this.#counters) {
        expire(each, now);
        if (!each.shares.size) this.#counters.delete(name);
      }
    }
    if (!isFull()) return counter;
    this.#onFull();
    return `${counter.split(' ', 1)} ${windowMs} ${maxAmount}`;
  }
}

export const FULL = `it has ${MIXER_LIMITS.counters} counters in use, so further sets of dimensions share one`;
