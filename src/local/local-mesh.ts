import { dirname, resolve } from 'node:path';
import { present, unique } from '../base/collections.ts';
import { Database } from '../base/database.ts';
import type { Diagnostic } from '../base/diagnostic.ts';
import { GlassmeshError } from '../base/error.ts';
import { Compiler } from '../compile/compiler.ts';
import type { Change, Kind } from '../resources/kinds.ts';
import { SYSTEM_NAMESPACE } from '../resources/kinds.ts';
import { type ControlPlane, type Rollout, startControlPlane } from '../server/control-plane.ts';
import type { Update } from '../sources/watch.ts';
import { AccessLogs } from './access-logs.ts';
import { checkPortChoices, Fleet } from './fleet.ts';
import type { LocalMeshOptions } from './local-mesh-options.ts';
import { type MeshState, meshState } from './mesh-state.ts';
import { type Attachment, type Caller, Network } from './network.ts';
import { Outside } from './outside.ts';
import { type PodPlan, planPods } from './pod-plan.ts';
import { recordChanges } from './record-changes.ts';
import type { RunningPod } from './running-pod.ts';
import { StandInSecrets } from './stand-in-secrets.ts';
import { waitUntil } from './wait-until.ts';

/** A change on its way to the proxies. */
interface Step {
  readonly replanned: boolean;
  readonly rollout: Promise<Rollout>;
  readonly started: readonly RunningPod[];
  readonly leaving: readonly RunningPod[];
}

/** Kinds that change no pod's plan and no bootstrap, so that editing a route costs nothing here. */
const ROUTING_KINDS = new Set<Kind>([
  'VirtualService',
  'DestinationRule',
  'RouteRule',
  'DestinationPolicy',
  'Gateway',
  'Secret',
]);
/** How long a change's report waits for the pods that it started. */
const START_MS = 10_000;
/** How long `wake` waits. Nothing can go on without its pods, so it is patient with a busy machine. */
const WAKE_MS = 30_000;

/** As in a cluster, it has no sidecar. */
const CONTROL_PLANE: Caller = { pod: { namespace: SYSTEM_NAMESPACE, ips: [] }, port: 15012 };

/** The whole mesh on this machine: a control plane, and every pod's Envoy and application. */
export class LocalMesh {
  /** The user's objects, as a cluster would hold them. */
  readonly db = new Database();
  readonly #options: LocalMeshOptions;
  readonly #compiler = new Compiler({ target: 'glassmesh' });
  readonly #outside: Outside;
  readonly #secrets = new StandInSecrets();
  readonly #network: Network;
  readonly #fleet: Fleet;
  readonly #accessLogs = new AccessLogs((event) => this.#options.emit(event));
  readonly #reported = new Set<string>();
  readonly #woken = new Set<string>();
  /** Of every pod, woken or not. */
  #plans: readonly PodPlan[] = [];
  #plane: ControlPlane | undefined;
  /** Starting, following a change and closing take turns. */
  #turn: Promise<unknown> = Promise.resolve();
  #hasFirstKeys = false;
  #closed = false;

  constructor(options: LocalMeshOptions) {
    this.#options = options;
    this.#outside = options.outside ?? new Outside();
    const network = new Network(this.db, this.#outside, (reason) =>
      this.#report({
        code: 'dial-refused',
        severity: 'warning',
        message: `not dialled on the real network: ${reason}`,
      }),
    );
    this.#network = network;
    const folderOf = (object: string): string | undefined => {
      const { file } = options.inputs.locate({ code: '', severity: 'info', message: '', object });
      return file && dirname(resolve(file));
    };
    this.#fleet = new Fleet({ ...options, network, folderOf }, options.privateFolder, options.ports);
  }

  get pods(): readonly RunningPod[] {
    return this.#fleet.pods;
  }

  /** Nothing until every Envoy serves, every command listens, and every token issuer has been asked for its keys. */
  get state(): MeshState | undefined {
    return this.#hasFirstKeys && this.pods.every(({ ready }) => ready) ? this.addresses : undefined;
  }

  get addresses(): MeshState {
    return meshState(this.#plane?.url ?? '', this.#options.logFolder, this.pods, this.#plane?.mixer.replicas);
  }

  /** Resolves when all processes are started, before they serve. */
  async start(): Promise<void> {
    await this.#inTurn(async () => {
      const { inputs, ports, emit, accessLog = [], logFolder } = this.#options;
      recordChanges(this.db, this.#outside, inputs.changes);
      const plans = this.#toRun(this.#plan());
      checkPortChoices(ports, plans);
      this.#accessLogs.show(accessLog, present(plans.map(({ proxy }) => proxy)), logFolder);
      await this.#fleet.follow(plans);
      const [failure] = await this.#fleet.openGatewayPorts();
      if (failure) throw failure;
      this.#locate();
      const plane = await startControlPlane({
        compiler: this.#compiler,
        changes: [...inputs.changes, ...(await this.#standIns())],
        inputs,
        adapter: this.#options.adapter,
        mixerReplicas: this.#options.mixerReplicas,
        certificateLifetimeSeconds: this.#options.certificateLifetime,
        dialInMesh: (destination) => this.#network.connect(CONTROL_PLANE, destination),
        profileInput: this.#options.profileInput,
        envoyAdmin: (id) => this.pods.find(({ plan }) => plan.id === id)?.proxy?.callAdmin,
        onEvent: (event) => event.type === 'diagnostic' && emit(event),
      });
      this.#plane = plane;
      await this.#runProxies(plane);
      void plane.firstKeys.then(() => {
        this.#hasFirstKeys = true;
        emit({ type: 'state' });
      });
    });
  }

  /** Resolves when the change is live and has been reported. Later changes do not wait for that. */
  async follow(update: Update): Promise<void> {
    const { files, edited } = update;
    const step = await this.#inTurn(async () => this.#plane && this.#apply(this.#plane, update));
    if (!step) return;
    const { started, leaving } = step;
    const rollout = await step.rollout;
    await this.#fleet.retire(leaving);
    if (step.replanned) await waitUntil(() => this.#closed || this.pods.every(({ ready }) => ready), START_MS);
    if (this.#closed) return;
    const ids = (pods: readonly RunningPod[]): string[] => unique(pods.map(({ plan }) => plan.id));
    if (step.replanned) this.#options.emit({ type: 'state' });
    this.#options.emit({ type: 'saved', files, edited, rollout, started: ids(started), stopped: ids(leaving) });
  }

  /** Starts those of these pods that do not run yet. Resolves to them all once they serve, or it gives up. */
  async wake(ids: readonly string[], isHopeless = (): boolean => false): Promise<RunningPod[]> {
    await this.#inTurn(async () => {
      if (!this.#plane || ids.every((id) => this.#woken.has(id))) return;
      for (const id of ids) this.#woken.add(id);
      // The input is as it was, so the plans and the pods that already run are too.
      const { added = [] } = await this.#replan(this.#plans);
      const prepare = (): void => this.#locate(added);
      void this.#plane.apply(await this.#standIns(), performance.now(), { edited: [], prepare });
      await this.#runProxies(this.#plane, added);
    });
    const pods = this.pods.filter(({ plan }) => ids.includes(plan.id));
    await waitUntil(
      () => this.#closed || isHopeless() || (this.#hasFirstKeys && pods.every(({ ready }) => ready)),
      WAKE_MS,
    );
    return pods;
  }

  /** The objects that a running proxy goes without, those that its Envoy rejected included. */
  withheldFrom(pod: string): readonly string[] {
    return this.#compiler.watched().find(({ identity }) => identity.id === pod)?.compiled.withheld ?? [];
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#accessLogs.close();
    await this.#turn;
    await this.#fleet.close();
    await this.#plane?.close();
  }

  #inTurn<Result>(step: () => Promise<Result>): Promise<Result | undefined> {
    const result = this.#turn.then(() => (this.#closed ? undefined : step()));
    this.#turn = result.catch(() => {});
    return result;
  }

  async #apply(plane: ControlPlane, { changes, edited, noticedAt }: Update): Promise<Step> {
    const replanned = changes.some(({ kind }) => !ROUTING_KINDS.has(kind));
    recordChanges(this.db, this.#outside, changes);
    const { added = [], leaving = [] } = replanned ? await this.#replan() : {};
    const all = [...changes, ...(await this.#standIns())];
    const rollout = plane.apply(all, noticedAt, { edited, prepare: replanned ? () => this.#locate() : undefined });
    const restarted = replanned ? await this.#runProxies(plane) : [];
    return { replanned, rollout, started: [...added, ...restarted], leaving };
  }

  async #replan(plans?: readonly PodPlan[]): Promise<{ added?: RunningPod[]; leaving?: RunningPod[] }> {
    try {
      const changed = await this.#fleet.follow(this.#toRun(plans ?? this.#plan()));
      for (const { diagnostic } of await this.#fleet.openGatewayPorts()) this.#report(diagnostic);
      return changed;
    } catch (error) {
      if (!(error instanceof GlassmeshError)) throw error;
      this.#report({ ...error.diagnostic, note: 'The pods that run stay as they are.' });
      return {};
    }
  }

  #plan(): readonly PodPlan[] {
    const { allowCommands, onDemand } = this.#options;
    this.#plans = planPods(this.db, allowCommands, (diagnostic) => this.#report(diagnostic));
    if (onDemand) this.#network.setDormant(this.#plans.map((plan) => this.#dormant(plan)));
    return this.#plans;
  }

  #toRun(all: readonly PodPlan[]): readonly PodPlan[] {
    const { maxPods, onDemand } = this.#options;
    const plans = onDemand ? all.filter(({ id }) => this.#woken.has(id)) : all;
    if (plans.length <= maxPods) return plans;
    throw new GlassmeshError(
      'too-many-pods',
      `the input has ${plans.length} pods, and \`up\` runs at most ${maxPods}`,
      {
        help: 'each Envoy takes about 20 MB; if the machine has room, raise --max-pods',
      },
    );
  }

  #dormant({ id, namespace, ips }: PodPlan): Attachment {
    const receive: Attachment['receive'] = async (flow) => {
      const [pod] = await this.wake([id]);
      if (!pod) throw new Error(`${id} could not be started`);
      return pod.receive(flow);
    };
    return { namespace, ips, receive };
  }

  #locate(pods = this.pods): void {
    for (const { plan, local } of pods)
      this.#compiler.setLocal(plan.id, {
        ...local,
        accessLog: this.#accessLogs.fileOf(plan.id),
        probe: this.#options.probeOf?.(plan.id),
      });
  }

  #standIns(): Promise<Change[]> {
    const proxies = present(this.pods.map(({ plan }) => plan.proxy));
    return this.#secrets.reconcile(this.db, proxies, (diagnostic) => this.#report(diagnostic));
  }

  #runProxies(plane: ControlPlane, pods = this.pods): Promise<RunningPod[]> {
    return this.#fleet.runProxies(pods, {
      compiler: this.#compiler,
      connection: (identity) => plane.bootstrapFor(identity, this.#options.xds),
    });
  }

  /** Each finding is reported once. */
  #report(diagnostic: Diagnostic): void {
    if (this.#reported.has(diagnostic.message)) return;
    this.#reported.add(diagnostic.message);
    this.#options.emit({ type: 'diagnostic', diagnostic: this.#options.inputs.locate(diagnostic) });
  }
}
