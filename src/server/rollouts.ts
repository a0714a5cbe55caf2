import { setImmediate } from 'node:timers/promises';
import type { ObjectId } from '../base/diagnostic.ts';
import type { Compiler } from '../compile/compiler.ts';
import type { Change } from '../resources/kinds.ts';
import type { Deliveries } from '../xds/deliveries.ts';
import type { XdsServer } from '../xds/server.ts';
import type { ChangeLog } from './change-log.ts';
import type { PlaneMetrics } from './metrics.ts';
import type { MixerHost } from './mixer/host.ts';

export interface Rollout extends Deliveries {
  readonly milliseconds: number;
}

export interface Step {
  /** The user's own objects behind the changes, for the history. */
  readonly edited?: readonly ObjectId[];
  /** Runs first, as a part of the same change. */
  readonly prepare?: () => void;
}

interface Surroundings {
  readonly compiler: Compiler;
  readonly server: XdsServer;
  readonly log: ChangeLog;
  readonly metrics: PlaneMetrics;
  readonly mixer: MixerHost;
}

/** Takes a change through the compiler to the proxies, and finds out what became of it. */
export class Rollouts {
  readonly #around: Surroundings;

  constructor(around: Surroundings) {
    this.#around = around;
  }

  apply(changes: readonly Change[], since: number | undefined, step: Step = {}): Promise<Rollout> {
    const { compiler, log, mixer } = this.#around;
    const { edited = changes.map(({ id }) => id), prepare } = step;
    const change = (): void => {
      prepare?.();
      compiler.apply(changes);
    };
    return mixer.before(changes, () =>
      log.record(changes, edited, (onCompiled) => this.track(change, since, onCompiled)),
    );
  }

  async track(change: () => void, since = performance.now(), onCompiled?: () => void): Promise<Rollout> {
    const { compiler, server, metrics, mixer } = this.#around;
    const deliveries = await server.track(() => compiler.rollOut(change, setImmediate).finally(onCompiled));
    const rollout = { ...deliveries, milliseconds: performance.now() - since };
    metrics.pushed(rollout, rollout.milliseconds);
    if (mixer.replicas.length) await mixer.settled();
    return rollout;
  }
}
