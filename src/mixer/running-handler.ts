import type { Diagnostic } from '../base/diagnostic.ts';
import type { MixerHandler } from '../mesh/mixer/model.ts';
import type { Adapter, Context, Handler, LogEntry, Metric } from './api.ts';
import { MIXER_LIMITS } from './limits.ts';

/** What Mixer is given by whoever runs it. */
export interface Surroundings extends Pick<Context, 'now' | 'connect' | 'download'> {
  readonly adapters: readonly Adapter[];
  report(diagnostic: Diagnostic): void;
}

const RETRY_MS = 5000;
/** A fault that lasts is mentioned this often. */
const REMINDER_MS = 60_000;
const MOST_MENTIONS = 10;
const BATCH = 500;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function mentioner(object: string, { now, report }: Surroundings): (message: string) => void {
  let said = { until: 0, messages: new Set<string>() };
  return (message) => {
    if (now() >= said.until) said = { until: now() + REMINDER_MS, messages: new Set() };
    if (said.messages.has(message) || said.messages.size >= MOST_MENTIONS) return;
    said.messages.add(message);
    report({ code: 'mixer-fault', severity: 'warning', object, message: `${object}: ${message}` });
  };
}

/** One handler object, from its creation to its closing, with the reports that wait for it. */
export class RunningHandler {
  readonly spec: MixerHandler;
  readonly warn: (message: string) => void;
  readonly #surroundings: Surroundings;
  readonly #queue: (Metric | LogEntry)[] = [];
  #handler: Promise<Handler>;
  #retryAt = Infinity;
  #isReporting = false;

  constructor(spec: MixerHandler, surroundings: Surroundings) {
    this.spec = spec;
    this.warn = mentioner(spec.id, surroundings);
    this.#surroundings = surroundings;
    this.#handler = this.#create();
  }

  get handler(): Promise<Handler> {
    if (this.#surroundings.now() >= this.#retryAt) this.#handler = this.#create();
    return this.#handler;
  }

  /** Returns whether there was room. */
  enqueue(instance: Metric | LogEntry): boolean {
    if (this.#queue.length >= MIXER_LIMITS.queuedReports) return false;
    this.#queue.push(instance);
    if (!this.#isReporting) void this.#drain();
    return true;
  }

  async close(): Promise<void> {
    const handler = await this.#handler.catch(() => undefined);
    try {
      await handler?.close?.();
    } catch (error) {
      this.warn(`it failed to close: ${messageOf(error)}`);
    }
  }

  #create(): Promise<Handler> {
    const { adapters, now, connect, download } = this.#surroundings;
    const { adapter: wanted, params, name } = this.spec;
    const create = async (): Promise<Handler> => {
      const adapter = adapters.find((each) => each.name === wanted);
      if (!adapter) throw new Error(`the adapter ${wanted} is not loaded; name its file with --adapter`);
      return adapter.create(structuredClone(params), { name, now, connect, download, warn: this.warn });
    };
    this.#retryAt = Infinity;
    const created = create();
    created.catch((error) => {
      this.#retryAt = now() + RETRY_MS;
      this.warn(`it cannot start: ${messageOf(error)}`);
    });
    return created;
  }

  async #drain(): Promise<void> {
    this.#isReporting = true;
    while (this.#queue.length) {
      // Checks get their turn, and the batch fills.
      await new Promise(setImmediate);
      const batch = this.#queue.splice(0, BATCH);
      try {
        const handler = await this.handler;
        if (!handler.report) throw new Error('its adapter takes no reports');
        await handler.report(batch);
      } catch (error) {
        this.warn(`reports were lost: ${messageOf(error)}`);
      }
    }
    this.#isReporting = false;
  }
}
