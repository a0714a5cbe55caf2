import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeApi } from './api.ts';
import { DefinedKinds } from './defined-kinds.ts';

interface ResourceList {
  readonly resources?: readonly { readonly name: string }[];
}

const POLL_MS = 4000;

/** Waits for CRDs. A cluster usually lacks dozens of our kinds, so one request asks for all of a group. */
export class Discovery {
  readonly #api: KubeApi;
  readonly #signal: AbortSignal;
  readonly #polls = new Map<string, Promise<ReadonlySet<string> | undefined>>();
  #defined: DefinedKinds | undefined;

  constructor(api: KubeApi, signal: AbortSignal) {
    this.#api = api;
    this.#signal = signal;
  }

  /** Resolves once the collection is there, or if that cannot be told. */
  async arrival(path: string, onMissing: () => void): Promise<void> {
    const { dir: group, base: plural } = posix.parse(path);
    for (let wait = 0; ; wait = POLL_MS) {
      const poll = this.#polls.get(group) ?? this.#pluralsIn(group, wait);
      this.#polls.set(group, poll);
      if ((await poll)?.has(plural) !== false) return;
      onMissing();
      if (this.#signal.aborted) return;
      this.#defined ??= new DefinedKinds(this.#api, this.#signal);
      await this.#defined.mayHave(`${plural}.${group.split('/')[2]}`);
    }
  }

  async #pluralsIn(group: string, waitMs: number): Promise<ReadonlySet<string> | undefined> {
    const signal = this.#signal;
    try {
      await sleep(waitMs, undefined, { signal });
      const list = await this.#api.find<ResourceList>(group, { signal });
      return new Set(list?.resources?.map(({ name }) => name));
    } catch {
      // Listing the collection meets the same failure, and reports it.
      return undefined;
    } finally {
      this.#polls.delete(group);
    }
  }
}
