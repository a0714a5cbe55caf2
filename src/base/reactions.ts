// Listeners hear of changes once the outermost batch is over, whichever databases it spans.
import { Observer, Source, settleFirewalls, untracked } from './graph.ts';

const due = new Set<() => void>();
let depth = 0;

export function batch(change: () => void): void {
  depth++;
  try {
    change();
  } finally {
    try {
      settleFirewalls();
      if (depth === 1) react();
    } finally {
      depth--;
    }
  }
}

/** A listener that throws does not keep the others from hearing. */
function react(): void {
  const errors: unknown[] = [];
  for (const reaction of due) {
    due.delete(reaction);
    try {
      reaction();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length) throw errors[0];
}

/** Calls `listener` with what `read` returns, now and whenever that is another value. Returns the way to stop. */
export function follow<Value>(read: () => Value, listener: (value: Value) => void): () => void {
  const tell = (): void => untracked(() => listener(observer.value as Value));
  const reaction = (): void => void (observer.refresh() && tell());
  const observer = new Observer(read, () => due.add(reaction));
  const stop = (): void => {
    due.delete(reaction);
    observer.detach();
  };
  try {
    batch(() => {
      observer.refresh();
      tell();
    });
  } catch (error) {
    stop();
    throw error;
  }
  return stop;
}

/** A value outside any database that watchers can follow. */
export class Tracked<Value> {
  readonly #source = new Source();
  #value: Value;

  constructor(value: Value) {
    this.#value = value;
  }

  get value(): Value {
    this.#source.read();
    return this.#value;
  }

  set value(value: Value) {
    if (value === this.#value) return;
    this.#value = value;
    batch(() => this.#source.touch());
  }

  peek(): Value {
    return this.#value;
  }
}
