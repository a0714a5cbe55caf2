import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import type { ObjectId } from '../../base/diagnostic.ts';
import type { Change, Resource } from '../../resources/kinds.ts';
import type { Job, RehearsalSettings, Result } from './protocol.ts';

/** Below the webhook's timeout in the chart. */
const ANSWER_WITHIN_MS = 8000;
const GIVE_UP_MS = 60_000;
/** An idle thread is ended, for the memory of its copy of the mesh. */
const IDLE_MS = 5 * 60_000;
const MOST_WAITING = 64;

/** Rehearses on a thread of its own, so that no object, however costly, holds up a push. */
export class RehearsalThread {
  readonly #settings: RehearsalSettings;
  readonly #everything: () => Change[];
  readonly #unsent = new Map<ObjectId, Change>();
  #worker: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;
  #line: Promise<unknown> = Promise.resolve();
  #waiting = 0;

  constructor(settings: RehearsalSettings, everything: () => Change[]) {
    this.#settings = settings;
    this.#everything = everything;
  }

  follow(changes: readonly Change[]): void {
    if (this.#worker) for (const change of changes) this.#unsent.set(change.id, change);
  }

  /** Rejects if there is no answer in time. */
  judge(candidate: Resource): Promise<Result> {
    if (this.#waiting === MOST_WAITING) return Promise.reject(new Error('too many objects are waiting'));
    const deadline = AbortSignal.timeout(ANSWER_WITHIN_MS);
    this.#waiting++;
    const turn = this.#line.then(() => (deadline.aborted ? {} : this.#run(candidate))).finally(() => this.#waiting--);
    this.#line = turn.catch(() => {});
    return Promise.race([turn, once(deadline, 'abort').then(() => Promise.reject(new Error('that took too long')))]);
  }

  stop(): void {
    clearTimeout(this.#idle);
    void this.#worker?.terminate();
    this.#worker = undefined;
  }

  async #run(candidate: Resource): Promise<Result> {
    clearTimeout(this.#idle);
    const job: Job = { changes: this.#worker ? [...this.#unsent.values()] : this.#everything(), candidate };
    this.#unsent.clear();
    const program = createRequire(import.meta.url).resolve('glassmesh/validation-worker');
    this.#worker ??= new Worker(program, { workerData: this.#settings, execArgv: [] });
    this.#worker.postMessage(job);
    try {
      const [result] = await once(this.#worker, 'message', { signal: AbortSignal.timeout(GIVE_UP_MS) });
      this.#idle = setTimeout(() => this.stop(), IDLE_MS).unref();
      return result;
    } catch (cause) {
      this.stop();
      throw new Error('glassmesh failed on it', { cause });
    }
  }
}
