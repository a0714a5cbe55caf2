// Finds out on real Envoy which request reaches which filter. A trace can only guess what lies behind a Lua filter.
import { unique } from '../../base/collections.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { idOf } from '../../resources/kinds.ts';
import type { EnvoyFilter } from '../../view/patch.ts';
import type { Model } from '../sandbox/model.ts';
import { beginObserving } from '../sandbox/observer.ts';
import { hasRun, type Reach, reachOf } from '../sandbox/reach.ts';
import { describeRequest, type Request } from '../sandbox/request.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Script } from '../sandbox/scripted-handlers.ts';
import { candidatesFor } from './candidates.ts';
import type { Skipped } from './result.ts';

/** A request, and what it met. */
export interface Sortie {
  readonly request: Request;
  readonly reaches: readonly Reach[];
  readonly succeeded: boolean;
  /** Set if it timed out, and so is of no use. */
  readonly stall?: string;
}

type Why = Omit<Skipped, 'object'>;

const MOST_PROXIES = 3;
const MOST_TRIED = 5;
/** Enough to take each branch of a 90/10 split. */
const REQUESTS_FOR_A_SPLIT = 100;
const SPLIT_MS = 5000;

export interface Orders {
  readonly request?: Request;
  /** Only these proxies count. */
  readonly proxies?: readonly string[];
  readonly scripts?: ReadonlyMap<string, Script>;
}

export class Scout {
  readonly #model: Model;
  readonly #sandbox: Sandbox;
  readonly #orders: Orders;
  readonly #sorties = new Map<string, Sortie>();

  constructor(model: Model, sandbox: Sandbox, orders: Orders) {
    this.#model = model;
    this.#sandbox = sandbox;
    this.#orders = orders;
  }

  /** A request on which the filter runs, or why there is none. One that was made already is as good as a new one. */
  async reachFilter(filter: EnvoyFilter): Promise<Sortie | Why> {
    const { rows, objects } = this.#model.explain(filter);
    const applied = rows.filter(({ outcome, proxy }) => outcome === 'applied' && this.#counts(proxy));
    const miss = rows.find(({ proxy }) => this.#counts(proxy))?.reason;
    if (!applied.length)
      return { idle: true, reason: `it changes no proxy: ${objects[0]?.idle ?? miss ?? 'it selects other proxies'}` };
    const proxies = unique(applied.map(({ proxy }) => proxy));
    return this.#search(proxies, [idOf(filter)], (reach) => hasRun(filter, reach));
  }

  reachProxies(proxies: readonly string[], objects: readonly ObjectId[]): Promise<Sortie | Why> {
    return this.#search(
      proxies.filter((proxy) => this.#counts(proxy)),
      objects,
      ({ proxy }) => proxies.includes(proxy),
    );
  }

  #counts(proxy: string): boolean {
    return this.#orders.proxies?.includes(proxy) ?? true;
  }

  async #search(
    proxies: readonly string[],
    objects: readonly ObjectId[],
    fits: (reach: Reach) => boolean,
  ): Promise<Sortie | Why> {
    const known = [...this.#sorties.values()].find(({ succeeded, reaches }) => succeeded && reaches.some(fits));
    if (known) return known;
    const { request: given } = this.#orders;
    let refused: Sortie | undefined;
    let stalled: Why | undefined;
    for (const proxy of proxies.slice(0, MOST_PROXIES)) {
      for (const request of given ? [given] : candidatesFor(this.#model, proxy, objects).slice(0, MOST_TRIED)) {
        const sortie = await this.#try(request);
        if (sortie.stall) stalled ??= { reason: `${describeRequest(request)}: ${sortie.stall}` };
        if (sortie.stall || !sortie.reaches.some(fits)) continue;
        if (sortie.succeeded) return sortie;
        refused ??= sortie;
      }
    }
    return (
      refused ??
      stalled ?? {
        reason: given
          ? `${describeRequest(given)} does not reach it`
          : 'no request that was tried reaches it; give one',
      }
    );
  }

  async #try(request: Request): Promise<Sortie> {
    const key = JSON.stringify(request);
    const known = this.#sorties.get(key);
    if (known) return known;
    const client = await this.#sandbox.clientFor(request, this.#model.wayOf(request));
    const observe = await beginObserving(this.#sandbox);
    this.#sandbox.backends.follow(this.#orders.scripts ?? new Map());
    const { results = [], destinations = [] } = this.#model.trace(request)?.outcome ?? {};
    const deadline = performance.now() + SPLIT_MS;
    let answer = await client.send();
    const count = results.length > 1 || destinations.length > 1 ? REQUESTS_FOR_A_SPLIT : 1;
    for (let sent = 1; sent < count && !answer.failure && performance.now() < deadline; sent++)
      answer = await client.send();
    client.close();
    const seen = (await observe()).filter(({ proxy, records }) => records.length && this.#counts(proxy));
    const reaches = seen.map((each) => reachOf(this.#model, each));
    const stall = answer.failure?.kind === 'timeout' ? answer.failure.message : undefined;
    const sortie = { request, reaches, stall, succeeded: !answer.failure && (answer.status ?? 200) < 400 };
    this.#sorties.set(key, sortie);
    return sortie;
  }
}
