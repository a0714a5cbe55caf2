import { writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { adminSocket, localizeBootstrap } from '../adapt/local-bootstrap.ts';
import type { LocalPod } from '../adapt/local-pod.ts';
import { completeBootstrap } from '../agent/bootstrap.ts';
import { askAdmin, awaitedResources, envoyArguments, hasRequestsInFlight, isServing } from '../agent/envoy-program.ts';
import type { MetricsOwner } from '../agent/metrics/exposition.ts';
import type { Supervisor } from '../agent/supervisor.ts';
import { withTelemetry } from '../agent/telemetry-bootstrap.ts';
import { formatHostPort } from '../base/address.ts';
import type { Diagnostic } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import { GlassmeshError } from '../base/error.ts';
import type { Compiler } from '../compile/compiler.ts';
import type { Bootstrap } from '../envoy/types.ts';
import { workloadSubject } from '../identity/workload-subject.ts';
import type { EnvoyAdmin } from '../server/log-levels.ts';
import { cannotWrite } from '../sources/write-file.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { resolveProxy } from '../view/proxy.ts';
import { type PodContext, supervise } from './pod-context.ts';
import { dial, type Listening, listenTcp, onLoopback, splice } from './sockets.ts';
import { serveStatus } from './status-server.ts';

/** Where a bootstrap's parts come from. */
export interface BootstrapSource {
  readonly compiler: Compiler;
  /** The part that connects to the control plane, with a new credential. */
  connection(identity: ProxyIdentity): Promise<Bootstrap>;
}

const DRAIN_MS = 5000;
const DRAIN_STEP_MS = 250;

const bootstrapRefused = (pod: string): Diagnostic => ({
  code: 'bootstrap-refused',
  severity: 'error',
  message: `the Envoy of ${pod} did not start with its new bootstrap, so it goes on with the old one`,
  help: 'mend the BOOTSTRAP patch or the `runtimeValues` that you changed last',
});

/** One pod's Envoy. Its ports belong to `up`, so they stay the same when it restarts. */
export class PodProxy {
  readonly admin: Listening;
  readonly status: Listening;
  readonly #context: PodContext;
  readonly #adminSocket: string;
  /** Shared with the status server, which outlives each Envoy. */
  readonly #owner: MetricsOwner;
  #running: { identity: ProxyIdentity; connection: Bootstrap; bootstrap: Bootstrap; envoy: Supervisor } | undefined;

  /** The last bootstrap with which Envoy served. It comes back if a new one does not start. */
  #proven: Bootstrap | undefined;
  #concurrency: number | undefined;

  private constructor(context: PodContext, path: string, admin: Listening, status: Listening, owner: MetricsOwner) {
    this.#owner = owner;
    this.#adminSocket = path;
    this.#context = context;
    this.admin = admin;
    this.status = status;
  }

  static async open(context: PodContext, socketFolder: string): Promise<PodProxy> {
    const path = adminSocket(socketFolder);
    const admin = await listenTcp(async (client) => splice(client, await dial({ path })));
    const owner = {};
    return new PodProxy(context, path, admin, await serveStatus(path, owner), owner);
  }

  get ready(): boolean {
    return this.#running?.envoy.ready ?? false;
  }

  get pid(): number | undefined {
    return this.#running?.envoy.pid;
  }

  /** Starts Envoy, or restarts it if its bootstrap would now be another. Returns whether it did. */
  async run(podIdentity: ProxyIdentity, local: LocalPod, source: BootstrapSource): Promise<boolean> {
    const { db } = source.compiler;
    const proxy = resolveProxy(db, podIdentity);
    const { locality, config, namespace, name, metadata } = proxy;
    Object.assign(this.#owner, {
      unit: workloadSubject(db, namespace, name)?.unit,
      istioVersion: metadata.ISTIO_VERSION,
    });
    const identity = { ...podIdentity, locality: locality || undefined };
    const before = this.#running;
    const connection =
      before && equal(before.identity, identity) ? before.connection : await source.connection(identity);
    const admin = { pipe: { path: this.#adminSocket } };
    const complete = withTelemetry(
      completeBootstrap(connection, { admin, runtimeValues: config.runtimeValues }),
      proxy,
    );
    const bootstrap = localizeBootstrap(source.compiler.bootstrap(identity, complete), local);
    if (equal(before?.bootstrap, bootstrap) && config.concurrency === this.#concurrency) return false;
    this.#concurrency = config.concurrency;

    await before?.envoy.stop();
    // An old bootstrap's credential is for the old identity.
    if (connection !== before?.connection) this.#proven = undefined;
    this.#running = { identity, connection, bootstrap, envoy: this.#start(identity.id, bootstrap, local) };
    return true;
  }

  readonly callAdmin: EnvoyAdmin = async (method, path) => {
    const answer = await askAdmin(this.#adminSocket, path, method).catch((cause) => {
      throw new GlassmeshError('proxy-unreachable', 'that Envoy is not running now', { cause });
    });
    const body = await text(answer);
    if (answer.statusCode === 200) return body;
    throw new GlassmeshError('proxy-unreachable', `Envoy answered ${answer.statusCode}: ${body.split('\n', 1)[0]}`);
  };

  awaited(): Promise<string[]> {
    return awaitedResources(this.#adminSocket).catch(() => []);
  }

  /** Gives the requests that are on their way a moment to finish. */
  async drain(): Promise<void> {
    for (let waited = 0; waited < DRAIN_MS; waited += DRAIN_STEP_MS) {
      await sleep(DRAIN_STEP_MS, undefined, { ref: false });
      if (!(await hasRequestsInFlight(this.#adminSocket).catch(() => false))) return;
    }
  }

  async close(): Promise<void> {
    this.admin.close();
    this.status.close();
    await this.#running?.envoy.stop();
  }

  #start(pod: string, wanted: Bootstrap, { socketFolder, switchPort }: LocalPod): Supervisor {
    const file = `${socketFolder}/bootstrap.json`;
    const use = (bootstrap: Bootstrap): Bootstrap => {
      try {
        writeFileSync(file, JSON.stringify(bootstrap), { mode: 0o600 });
      } catch (cause) {
        throw cannotWrite(file, cause, 'TMPDIR moves the folder that `up` works in');
      }
      return bootstrap;
    };
    let inUse = use(wanted);
    return supervise(
      this.#context,
      { pod, program: 'Envoy' },
      {
        command: this.#context.envoy,
        args: envoyArguments(file, this.#context.envoyLogLevel, { concurrency: this.#concurrency }),
        // Google's gRPC client has sockets and DNS of its own. This sends it through the switch like all else.
        env: { ...process.env, grpc_proxy: `http://${formatHostPort(onLoopback(switchPort))}`, no_grpc_proxy: '' },
        isReady: () => isServing(this.#adminSocket),
        onReady: () => {
          this.#proven = inUse;
        },
        onDeath: () => {
          if (!this.#proven || this.#proven === inUse) return;
          inUse = use(this.#proven);
          this.#context.emit({ type: 'diagnostic', diagnostic: bootstrapRefused(pod) });
        },
      },
    );
  }
}
