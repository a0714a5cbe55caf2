import type { Diagnostic } from '../base/diagnostic.ts';
import { findingKey } from '../base/diagnostic.ts';

/** What fails is tried again every few seconds. */
const QUIET_MS = 60_000;

/** The findings that hold now. Each is announced when it first appears, however many proxies have it. */
export class Findings {
  readonly #holders = new Map<string, number>();
  readonly #announce: (diagnostic: Diagnostic) => void;

  constructor(announce: (diagnostic: Diagnostic) => void) {
    this.#announce = announce;
  }

  /** Returns the way for one source to say what it finds from now on. */
  source(): (diagnostics: readonly Diagnostic[]) => void {
    let held: readonly Diagnostic[] = [];
    return (diagnostics) => {
      if (diagnostics === held) return;
      for (const diagnostic of diagnostics) if (this.#count(diagnostic, 1) === 1) this.#announce(diagnostic);
      for (const diagnostic of held) this.#count(diagnostic, -1);
      held = diagnostics;
    };
  }

  /** For something that happened. It is announced again only after a quiet time. */
  mention(diagnostic: Diagnostic): void {
    const finds = this.source();
    finds([diagnostic]);
    setTimeout(() => finds([]), QUIET_MS).unref();
  }

  #count(diagnostic: Diagnostic, change: number): number {
    const key = findingKey(diagnostic);
    const count = (this.#holders.get(key) ?? 0) + change;
    if (count) this.#holders.set(key, count);
    else this.#holders.delete(key);
    return count;
  }
}
