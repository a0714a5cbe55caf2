import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { sizeOf } from './file-size.ts';
import { type Program, startTethered } from './tethered-process.ts';

export interface Death {
  /** Such as `status 1`. */
  readonly cause: string;
  /** The last lines that it wrote. */
  readonly output: string;
  readonly restartsInMs: number;
}

export interface Supervised extends Program {
  isReady(): Promise<boolean>;
  onReady(): void;
  onDeath(death: Death): void;
}

const FIRST_DELAY_MS = 100;
const LONGEST_DELAY_MS = 10_000;
/** After a run this long, a death no longer counts as one of a series. */
const STEADY_MS = 10_000;
const OUTPUT_BYTES = 2000;
const OUTPUT_LINES = 5;

async function lastLines(file: string | undefined, since: number): Promise<string> {
  if (!file) return '';
  const start = Math.max(since, sizeOf(file) - OUTPUT_BYTES);
  const output = await text(createReadStream(file, { start })).catch(() => '');
  return output.trimEnd().split('\n').slice(-OUTPUT_LINES).join('\n');
}

/** Keeps one program running. It restarts one that dies, and waits longer after each death in a series. */
export class Supervisor {
  /** Of its latest run. */
  pid: number | undefined;
  readonly #program: Supervised;
  readonly #stopping = new AbortController();
  readonly #stopped: Promise<void>;
  #ready = false;

  constructor(program: Supervised) {
    this.#program = program;
    this.#stopped = this.#supervise();
  }

  get ready(): boolean {
    return this.#ready;
  }

  async stop(): Promise<void> {
    this.#ready = false;
    this.#stopping.abort();
    await this.#stopped;
  }

  async #supervise(): Promise<void> {
    const { signal } = this.#stopping;
    for (let delay = FIRST_DELAY_MS; !signal.aborted; delay = Math.min(delay * 2, LONGEST_DELAY_MS)) {
      const started = performance.now();
      const logged = sizeOf(this.#program.logFile);
      const cause = await this.#runOnce().catch((error: Error) => error.message);
      if (signal.aborted) return;
      if (performance.now() - started > STEADY_MS) delay = FIRST_DELAY_MS;
      this.#program.onDeath({ cause, output: await lastLines(this.#program.logFile, logged), restartsInMs: delay });
      await sleep(delay, undefined, { signal }).catch(() => {});
    }
  }

  async #runOnce(): Promise<string> {
    const { signal } = this.#stopping;
    const child = startTethered(this.#program);
    this.pid = child.pid;
    signal.addEventListener('abort', child.stop);
    let running = true;
    void this.#awaitReadiness(() => running && !signal.aborted);
    const cause = await child.ended;
    running = false;
    this.#ready = false;
    signal.removeEventListener('abort', child.stop);
    return cause;
  }

  async #awaitReadiness(isRunning: () => boolean): Promise<void> {
    for (let pause = 20; isRunning(); pause = Math.min(pause * 1.1, 500)) {
      await sleep(pause, undefined, { ref: false });
      if (!(await this.#program.isReady().catch(() => false)) || !isRunning()) continue;
      this.#ready = true;
      this.#program.onReady();
      return;
    }
  }
}
