export interface Throttled {
  /** Asks for a run. Many requests within the interval get one. */
  request(): void;
  /** Starts the run that is waiting, if any, without the rest of its wait. */
  hurry(): void;
  /** Ends it, after one last run if `flush` is set and one was due. */
  stop(flush?: boolean): Promise<void>;
}

/** Runs `work` a while after it is asked for, and never twice at once. */
export function throttled(intervalMs: number, work: () => Promise<void> | void): Throttled {
  let timer: NodeJS.Timeout | undefined;
  let running: Promise<void> = Promise.resolve();
  let isDue = false;
  let isStopped = false;
  const run = (): void => {
    clearTimeout(timer);
    timer = undefined;
    running = running.then(() => {
      isDue = false;
      return work();
    });
  };
  return {
    request: () => {
      if (isDue || isStopped) return;
      isDue = true;
      timer = setTimeout(run, intervalMs);
    },
    hurry: () => {
      if (timer && !isStopped) run();
    },
    stop: (flush) => {
      isStopped = true;
      clearTimeout(timer);
      if (flush && isDue) run();
      return running;
    },
  };
}
