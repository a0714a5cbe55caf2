import { createPrivateFolder, type PrivateFolder } from '../../agent/private-folder.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import type { Inputs } from '../../sources/files.ts';
import type { MeshEvent } from '../events.ts';
import { LocalMesh } from '../local-mesh.ts';
import type { LocalMeshOptions } from '../local-mesh-options.ts';
import { Outside } from '../outside.ts';
import type { RunningPod } from '../running-pod.ts';
import { socketParent } from '../socket-parent.ts';
import { Backends, StandInOutside } from './backends.ts';
import { Client } from './client.ts';
import type { Request } from './request.ts';

export interface SandboxOptions extends Pick<LocalMeshOptions, 'adapter'> {
  readonly inputs: Inputs;
  readonly envoy: string;
  /** Whether Envoys record what requests meet, and log at `info`. That costs CPU. */
  readonly observed?: boolean;
  /** Whether `glassmesh/address` is honoured. Otherwise the echo answers in every pod. */
  readonly applications?: boolean;
  readonly allowCommands?: boolean;
  readonly allowNetwork?: boolean;
  readonly onDiagnostic?: (diagnostic: Diagnostic) => void;
}

const MOST_PODS = 200;

/** A mesh for one test file or one measurement. A pod starts when a request needs it. */
export class Sandbox {
  readonly backends = new Backends();
  /** How processes died, by pod. Whoever reports them clears it. */
  readonly deaths = new Map<string, string>();
  readonly #mesh: LocalMesh;
  readonly #folder: PrivateFolder;
  /** Each is waited for only once. */
  readonly #givenUp = new Set<string>();

  private constructor(options: SandboxOptions, folder: PrivateFolder) {
    const { inputs, envoy, observed, applications, allowCommands = false, allowNetwork, onDiagnostic } = options;
    const outside = allowNetwork ? new Outside() : new StandInOutside(this.backends);
    const emit = (event: MeshEvent): void => {
      if (event.type === 'diagnostic') onDiagnostic?.(event.diagnostic);
      if (event.type === 'died' && !this.deaths.has(event.pod))
        this.deaths.set(
          event.pod,
          `the ${event.program} of ${event.pod} ended with ${event.cause}\n${event.output}`.trim(),
        );
    };
    this.#folder = folder;
    this.#mesh = new LocalMesh({
      inputs,
      envoy,
      allowCommands,
      outside,
      emit,
      adapter: options.adapter,
      envoyLogLevel: observed ? 'info' : 'error',
      xds: 'delta',
      maxPods: MOST_PODS,
      ports: [],
      privateFolder: folder.path,
      logFolder: folder.path,
      onDemand: true,
      probeOf: observed ? (pod) => this.fileOf(pod, 'probe') : undefined,
      intercept: (pod, address) =>
        this.backends.open(pod, applications && address ? { address, dial: () => outside.dial(address) } : undefined),
    });
  }

  static async open(options: SandboxOptions): Promise<Sandbox> {
    const folder = await createPrivateFolder(socketParent()).catch((cause) => {
      throw new GlassmeshError('folder-unwritable', `cannot write to ${socketParent()}: ${cause.message}`, { cause });
    });
    const sandbox = new Sandbox(options, folder);
    await sandbox.#mesh.start().catch(async (error) => {
      await sandbox.close();
      throw error;
    });
    return sandbox;
  }

  /** Those that have been started. */
  get pods(): readonly RunningPod[] {
    return this.#mesh.pods;
  }

  withheldFrom(pod: string): readonly string[] {
    return this.#mesh.withheldFrom(pod);
  }

  fileOf(pod: string, kind: 'probe' | 'envoy'): string {
    return `${this.#folder.path}/${pod}.${kind}.log`;
  }

  /** Starts these pods side by side. Resolves to them once they serve, or one of them will not. */
  wake(ids: readonly string[]): Promise<RunningPod[]> {
    return this.#mesh.wake(ids, () => ids.some((id) => this.deaths.has(id) || this.#givenUp.has(id)));
  }

  /** Starts the pods on a request's way, and gives a client for it. */
  async clientFor(request: Request, way: readonly string[]): Promise<Client> {
    const pods = await this.wake(way);
    const late = pods.find(({ ready }) => !ready);
    const from = pods.find(({ plan }) => plan.id === request.from);
    if (from && !late) return new Client(from, request);
    const id = late?.plan.id ?? request.from;
    this.#givenUp.add(id);
    const awaited = (await late?.proxy?.awaited())?.join(', ');
    const note = this.deaths.get(id) ?? (awaited && `its Envoy waits for ${awaited}`);
    throw new GlassmeshError('pod-not-serving', `${id} did not start to serve`, { note });
  }

  /** Waits for the pods that connections have woken. */
  async settle(): Promise<void> {
    await this.#mesh.wake(
      this.pods.map(({ plan }) => plan.id),
      () => this.deaths.size > 0,
    );
  }

  async close(): Promise<void> {
    await this.#mesh.close();
    await this.backends.close();
    await this.#folder.remove();
  }
}
