import { hash } from 'node:crypto';
import type { ObjectId } from '../../base/diagnostic.ts';
import { hasStatus, type KubeApi } from '../../sources/kubernetes/api.ts';
import type { StatusHolder } from '../../sources/kubernetes/cluster-objects.ts';
import { pathOf } from '../../sources/kubernetes/watched-kinds.ts';
import { type Report, rest, warnOf } from '../retry.ts';

/** What an object lacks. */
export interface Due {
  readonly holder: StatusHolder;
  /** A merge patch. */
  readonly status?: object;
  /** Each cause, which is the message unless stated, is announced once for one generation of the object. */
  readonly events: readonly { readonly reason: string; readonly message: string; readonly cause?: string }[];
}

/** Ten writes a second. */
const PACE_MS = 100;
const RETRY_MS = 2000;
const MOST_REMEMBERED = 10_000;

/** Writes status and Events, one at a time. What is due is worked out when an object's turn comes, so it is never stale. */
export class StatusWriter {
  readonly #api: KubeApi;
  readonly #dueFor: (id: ObjectId) => Due | undefined;
  readonly #report: Report;
  readonly #term: AbortSignal;
  readonly #queue = new Set<ObjectId>();
  readonly #announced = new Set<string>();
  #isWorking = false;

  constructor(api: KubeApi, dueFor: (id: ObjectId) => Due | undefined, report: Report, term: AbortSignal) {
    this.#api = api;
    this.#dueFor = dueFor;
    this.#report = report;
    this.#term = term;
  }

  check(ids: Iterable<ObjectId>): void {
    for (const id of ids) this.#queue.add(id);
    if (!this.#isWorking) void this.#work();
  }

  async #work(): Promise<void> {
    this.#isWorking = true;
    for (const id of this.#queue) {
      if (this.#term.aborted) break;
      this.#queue.delete(id);
      const due = this.#dueFor(id);
      try {
        if (due) await this.#write(due);
      } catch (error) {
        if (this.#term.aborted) break;
        warnOf(error, this.#report);
        this.#queue.add(id);
        await rest(RETRY_MS, this.#term);
      }
    }
    this.#isWorking = false;
  }

  async #write({ holder, status, events }: Due): Promise<void> {
    const { name, namespace, uid, resourceVersion, generation } = holder.metadata;
    if (status) {
      const path = `${pathOf(holder.kind, namespace)}/${name}/status`;
      await this.#send('PATCH', path, { metadata: { resourceVersion }, status });
    }
    for (const { reason, message, cause } of events) {
      // The same name whoever leads, so that a new leader repeats no Event.
      const digest = hash('sha256', `${uid} ${generation} ${cause ?? message}`).slice(0, 16);
      if (this.#announced.has(digest)) continue;
      const time = new Date().toISOString();
      const { apiVersion, kind } = holder.kind;
      await this.#send('POST', `/api/v1/namespaces/${namespace ?? 'default'}/events`, {
        metadata: { name: `${name.slice(0, 200).replace(/[.-]+$/, '')}.${digest}` },
        involvedObject: { apiVersion, kind, namespace, name, uid },
        type: 'Warning',
        reason,
        message,
        source: { component: 'glassmesh' },
        firstTimestamp: time,
        lastTimestamp: time,
        count: 1,
      }).catch((error) => {
        // Such as by a quota. Trying for ever would hold up the status of every other object.
        if (!hasStatus(error, 400, 403, 413, 422)) throw error;
        this.#report({ ...error.diagnostic, severity: 'warning', note: 'this Event is dropped' });
      });
      if (this.#announced.size > MOST_REMEMBERED) this.#announced.clear();
      this.#announced.add(digest);
    }
  }

  /** An object that changed or went meanwhile comes by again through the watch. */
  async #send(method: string, path: string, body: object): Promise<void> {
    await this.#api
      .call(method, path, body, { signal: this.#term, metadataOf: 'object' })
      .catch((error) => hasStatus(error, 404, 409) || Promise.reject(error));
    await rest(PACE_MS, this.#term);
  }
}
