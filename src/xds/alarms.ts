export interface Sleeper {
  wake(): void;
}

/** Nearly every wait ends before its time, and a timer of its own would cost more than the push that it guards. */
export class Alarms {
  readonly #deadlines = new Map<Sleeper, number>();
  #timer: NodeJS.Timeout | undefined;
  #ringsAt = Infinity;

  /** `deadline` is a `performance.now()`. It takes the place of the sleeper's earlier one. */
  set(sleeper: Sleeper, deadline: number): void {
    this.#deadlines.set(sleeper, deadline);
    this.#ringBy(deadline);
  }

  clear(sleeper: Sleeper): void {
    this.#deadlines.delete(sleeper);
  }

  #ringBy(deadline: number): void {
    if (deadline >= this.#ringsAt) return;
    clearTimeout(this.#timer);
    this.#ringsAt = deadline;
    this.#timer = setTimeout(() => this.#ring(), Math.max(deadline - performance.now(), 0) + 1).unref();
  }

  #ring(): void {
    this.#ringsAt = Infinity;
    const now = performance.now();
    for (const [sleeper, deadline] of [...this.#deadlines]) {
      if (deadline > now) this.#ringBy(deadline);
      else if (this.#deadlines.delete(sleeper)) sleeper.wake();
    }
  }
}
