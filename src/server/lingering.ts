const LINGER_MS = 10_000;
const MOST_KEPT = 256;

/** Keeps the compiled config of proxies that just left, since one whose stream broke is back within seconds. */
export class Lingering {
  readonly #leaving = new Set<() => void>();

  keep(release: () => void): void {
    const end = (): void => {
      clearTimeout(timer);
      this.#leaving.delete(end);
      release();
    };
    const timer = setTimeout(end, LINGER_MS).unref();
    this.#leaving.add(end);
    if (this.#leaving.size > MOST_KEPT) this.#leaving.values().next().value?.();
  }
}
