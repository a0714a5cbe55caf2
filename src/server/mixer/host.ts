import { formatHostPort } from '../../base/address.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import type { Compiler } from '../../compile/compiler.ts';
import type { Authority } from '../../identity/authority.ts';
import { BUILT_IN_NAME, MIXER_NAME } from '../../mesh/mixer/address.ts';
import { hasMixerRules } from '../../mesh/mixer/rules.ts';
import { objects } from '../../mesh/objects.ts';
import type { Update } from '../../mixer/policy.ts';
import { type Change, idOf, type Resource, SYSTEM_NAMESPACE } from '../../resources/kinds.ts';
import type { XdsServer } from '../../xds/server.ts';
import type { Dial } from '../dial.ts';
import { ANY_LOCAL_PORT, reachable } from '../listen.ts';
import { feed } from './feed.ts';
import { type ReplicaAddresses, WATCH_MIXER } from './protocol.ts';
import type { MixerThread } from './thread.ts';
import { serveWatch } from './watch.ts';

export interface MixerOptions {
  /** The files of custom adapters. */
  readonly adapter?: readonly string[];
  readonly mixerReplicas?: number;
}

interface HostOptions extends MixerOptions {
  readonly compiler: Compiler;
  readonly authority: Authority;
  /** Where its threads listen for proxies. On a cluster there are none. */
  readonly host: string | undefined;
  readonly dial?: Dial;
  report(diagnostic: Diagnostic): void;
  onFailure(error: unknown): void;
}

type Port = Pick<XdsServer, 'accept'>;

/** A control plane's part in Mixer. It starts threads only once a rule needs them. */
export class MixerHost {
  replicas: readonly ReplicaAddresses[] = [];
  readonly #options: HostOptions;
  #threads: readonly MixerThread[] = [];
  #isStarted = false;
  #isClosed = false;
  #line: Promise<unknown> | undefined;

  constructor(options: HostOptions) {
    this.#options = options;
  }

  /** After the first load. An adapter that cannot be loaded stops the start. */
  async start(): Promise<void> {
    if (this.#options.adapter?.length || this.#isNeededAfter([])) await this.#startThreads();
  }

  /** Runs `apply` at once, unless Mixer has to start first: no proxy may be told to call one that is not there. */
  before<Result>(changes: readonly Change[], apply: () => Promise<Result>): Promise<Result> {
    if (!this.#line && !this.#isNeededAfter(changes)) return apply();
    const turn = Promise.resolve(this.#line).then(async () => {
      if (this.#isNeededAfter(changes)) await this.#startThreads().catch((error) => this.#failed(error));
      if (this.#line === line) this.#line = undefined;
      return { result: apply() };
    });
    const line = turn.catch(() => {});
    this.#line = line;
    return turn.then(({ result }) => result);
  }

  /** Resolves when its threads have the latest policy. */
  settled(): Promise<unknown> {
    return Promise.all(this.#threads.map((thread) => thread.settled()));
  }

  /** The xDS port also serves the replicas that run alone. */
  beside(xds: Port): Port {
    return {
      accept: (http, headers, caller) =>
        headers[':path'] === WATCH_MIXER
          ? serveWatch(http, caller, this.#subscribe)
          : xds.accept(http, headers, caller),
    };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.#threads.map((thread) => thread.close()));
  }

  readonly #subscribe = (send: (update: Update) => void): (() => void) =>
    feed(this.#options.compiler.db, this.#options.authority, send, this.#options.onFailure);

  #failed(error: unknown): void {
    if (error instanceof GlassmeshError) this.#options.report(error.diagnostic);
    else this.#options.onFailure(error);
  }

  #isNeededAfter(changes: readonly Change[]): boolean {
    const { compiler, host } = this.#options;
    if (this.#isStarted || host === undefined) return false;
    const id = `ConfigMap/${SYSTEM_NAMESPACE}/${MIXER_NAME}`;
    if (!changes.some(({ kind }) => kind === 'rule') && !hasMixerRules(compiler.db)) return false;
    const change = changes.findLast((each) => each.id === id);
    return change ? change.type === 'delete' : !objects('ConfigMap').get(compiler.db, id);
  }

  async #startThreads(): Promise<void> {
    const { compiler, adapter = [], mixerReplicas = 1, host = ANY_LOCAL_PORT.host, dial, report } = this.#options;
    this.#isStarted = true;
    const { MixerThread } = await import('./thread.ts');
    if (this.#isClosed) return;
    const options = {
      adapters: adapter,
      grpc: { host, port: 0 },
      metrics: ANY_LOCAL_PORT,
      dial,
      report,
      subscribe: this.#subscribe,
    };
    this.#threads = Array.from({ length: mixerReplicas }, () => new MixerThread(options));
    this.replicas = await Promise.all(this.#threads.map(({ addresses }) => addresses));
    const resource: Resource = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: BUILT_IN_NAME, namespace: SYSTEM_NAMESPACE },
      data: { addresses: this.replicas.map(({ grpc }) => formatHostPort(reachable(grpc))).join() },
    };
    compiler.apply([{ type: 'put', id: idOf(resource), kind: 'ConfigMap', resource }]);
  }
}
