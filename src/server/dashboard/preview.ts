import { setImmediate as nextTurn } from 'node:timers/promises';
import { Registry } from 'prom-client';
import type { ObjectId } from '../../base/diagnostic.ts';
import { equal } from '../../base/equal.ts';
import type { Compiled, Compiler, Watch } from '../../compile/compiler.ts';
import type { Change } from '../../resources/kinds.ts';
import type { Inputs } from '../../sources/files.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import type { AdminSubject } from '../admin.ts';
import { ChangeLog } from '../change-log.ts';
import { ANY_LOCAL_PORT } from '../listen.ts';

interface Followed {
  readonly identity: ProxyIdentity;
  readonly hear: (compiled: Compiled | undefined) => void;
  readonly watch?: Watch;
}

/** The page gets its answers between these. */
const SLICE_MS = 20;
const TROUBLE_LASTS_MS = 15_000;

/**
 * A mesh that is compiled but not served, for the admin API to answer about. Each proxy is followed as if it were
 * connected, which gives the history its diffs. None accepts anything, so what is withheld is as on a cold start.
 */
export class Preview {
  readonly #compiler: Compiler;
  readonly #log = new ChangeLog((origin) => this.#inputs.place(origin));
  readonly #followed = new Map<string, Followed>();
  #inputs: Inputs;
  #replaced = 0;
  #moved = new Set<string>();
  #trouble: { readonly message: string; readonly until: number } | undefined;

  constructor(compiler: Compiler, inputs: Inputs) {
    this.#compiler = compiler;
    this.#inputs = inputs;
    compiler.apply(inputs.changes);
  }

  subject(mode: AdminSubject['mode']): AdminSubject {
    return {
      mode,
      compiler: this.#compiler,
      place: (origin) => this.#inputs.place(origin),
      locate: (diagnostic) => this.#inputs.locate(diagnostic),
      diagnostics: () => this.#inputs.diagnostics(),
      documentAt: (file, line) => this.#inputs.documentAt?.(file, line),
      edition: () => this.#replaced + (this.#inputs.edition?.() ?? 0),
      trouble: () => (this.#trouble && Date.now() < this.#trouble.until ? this.#trouble.message : undefined),
      history: this.#log,
      xds: () => ANY_LOCAL_PORT,
      metrics: new Registry(),
      statuses: () => [],
      secretsOf: () => [],
    };
  }

  /** Compiles every proxy, a few at a time. */
  async warm(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && !this.#follow(performance.now() + SLICE_MS)) await nextTurn();
  }

  /** `inputs` take the place of the earlier ones, if they are others. */
  async apply(changes: readonly Change[], edited: readonly ObjectId[], inputs = this.#inputs): Promise<void> {
    if (inputs !== this.#inputs) [this.#inputs, this.#replaced] = [inputs, this.#replaced + 1];
    if (!changes.length && !edited.length) return;
    this.#follow();
    const since = performance.now();
    await this.#log.record(changes, edited, async () => {
      this.#moved = new Set();
      this.#compiler.apply(changes);
      this.#follow();
      return { took: [...this.#moved], rejected: [], pending: [], milliseconds: performance.now() - since };
    });
  }

  /** For a failure that is tried again, and reported again if it lasts. */
  notice(message: string): void {
    this.#trouble = { message, until: Date.now() + TROUBLE_LASTS_MS };
  }

  #watch(identity: ProxyIdentity, hear: Followed['hear']): Watch | undefined {
    try {
      return this.#compiler.watch(identity, (compiled) => {
        this.#moved.add(identity.id);
        hear(compiled);
      });
    } catch {
      // One that cannot be compiled has no history. Its own view says why.
      return undefined;
    }
  }

  /** Returns whether it got to every proxy before the deadline. */
  #follow(deadline = Number.POSITIVE_INFINITY): boolean {
    const wanted = new Map(this.#compiler.proxies().map((identity) => [identity.id, identity]));
    for (const [id, { watch, hear }] of this.#followed) {
      if (wanted.has(id)) continue;
      watch?.stop();
      hear(undefined);
      this.#followed.delete(id);
    }
    for (const [id, identity] of wanted) {
      const before = this.#followed.get(id);
      if (equal(before?.identity, identity)) continue;
      if (performance.now() > deadline) return false;
      const hear = before?.hear ?? this.#log.follow(id);
      const watch = this.#watch(identity, hear);
      before?.watch?.stop();
      this.#followed.set(id, { identity, hear, watch });
    }
    return true;
  }
}
