import { valuesOf, WireMessage } from '../xds/wire.ts';
import type { LogEntry, Metric } from './api.ts';
import type { Engine, Program } from './engine.ts';
import { MIXER_LIMITS } from './limits.ts';
import type { Subject } from './program.ts';
import { messageOf } from './running-handler.ts';
import type { Tally } from './tally.ts';

/** So many entries are read before checks get a turn. */
const SLICE = 32;

const CUSTOM_TAGS = 22;

interface Batch {
  readonly ticket: string;
  readonly entries: Buffer[];
  readonly bytes: number;
}

/** Of an access log entry, only the tags count. Envoy writes `-` for what it does not know. */
function subjectOf(entry: Buffer): Subject {
  const tags = new Map<string, string>();
  for (const common of valuesOf(entry, 1)) {
    for (const tag of valuesOf(common, CUSTOM_TAGS).map((bytes) => new WireMessage(bytes))) {
      const value = tag.text(2);
      if (value && value !== '-') tags.set(tag.text(1), value);
    }
  }
  return { fact: (name) => tags.get(name) };
}

/** The reports that have arrived. They are read between checks, and dropped when there are too many. */
export class Reports {
  readonly #engine: Engine;
  readonly #tally: Tally;
  readonly #batches: Batch[] = [];
  #bytes = 0;

  constructor(engine: Engine, tally: Tally) {
    this.#engine = engine;
    this.#tally = tally;
  }

  add(ticket: string, list: Buffer): void {
    const entries = valuesOf(list, 1);
    if (this.#bytes + list.length > MIXER_LIMITS.unreadReportBytes) {
      this.#tally.report.dropped += entries.length;
      return;
    }
    this.#bytes += list.length;
    if (this.#batches.push({ ticket, entries, bytes: list.length }) === 1) setImmediate(this.#readSlice);
  }

  readonly #readSlice = (): void => {
    const { ticket, entries, bytes } = this.#batches[0] as Batch;
    for (const entry of entries.splice(0, SLICE)) {
      try {
        this.#dispatch(this.#engine.programFor(ticket, 'report'), subjectOf(entry));
      } catch {
        this.#tally.report.dropped++;
      }
    }
    if (!entries.length) {
      this.#batches.shift();
      this.#bytes -= bytes;
    }
    if (this.#batches.length) setImmediate(this.#readSlice);
  };

  /** Two rules that send one instance to one handler count a request once. */
  #dispatch(program: Program, subject: Subject): void {
    const sent = new Set<string>();
    for (const { rule, variants } of program.rules) {
      try {
        for (const { action, instance } of variants.find(({ matches }) => matches(subject))?.actions ?? []) {
          const pair = `${action.handler.id} ${action.instance.id}`;
          if (sent.has(pair)) continue;
          sent.add(pair);
          const isTaken = this.#engine.handlerOf(action).enqueue(instance(subject) as Metric | LogEntry);
          this.#tally.report[isTaken ? 'taken' : 'dropped']++;
        }
      } catch (error) {
        this.#tally.report.dropped++;
        this.#engine.warn(rule, `a request was not reported: ${messageOf(error)}`);
      }
    }
  }
}
