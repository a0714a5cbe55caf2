import { hasStatus, type KubeApi } from './api.ts';
import { Reflector } from './reflector.ts';

const CRDS = { path: '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', isMetadataOnly: true };

/** The names of a cluster's CRDs, so that a kind which it lacks need not be asked for again and again. */
export class DefinedKinds {
  readonly #names = new Set<string>();
  readonly #waiting = new Map<() => void, string>();
  readonly #reflector: Reflector<string>;
  #isUnknown = false;

  constructor(api: KubeApi, signal: AbortSignal) {
    this.#reflector = new Reflector(api, CRDS, {
      read: ({ metadata }) => metadata.name,
      put: (name) => {
        this.#names.add(name);
        this.#release();
      },
      remove: (_, name) => this.#names.delete(name),
      current: () => {
        this.#isUnknown = false;
      },
      // No warning: a user need not be allowed to see CRDs, and any other failure is met by the mesh's kinds too.
      failed: (error) => (hasStatus(error, 403) ? this.#stop() : this.#giveUp()),
    });
    signal.addEventListener('abort', () => this.#stop());
  }

  /** Resolves once there is a CRD of this name, or when that cannot be told. */
  mayHave(name: string): Promise<void> {
    return new Promise((resolve) => {
      this.#waiting.set(resolve, name);
      this.#release();
    });
  }

  #release(): void {
    for (const [resolve, name] of this.#waiting)
      if ((this.#isUnknown || this.#names.has(name)) && this.#waiting.delete(resolve)) resolve();
  }

  #giveUp(): void {
    this.#isUnknown = true;
    this.#release();
  }

  #stop(): void {
    this.#reflector.stop();
    this.#giveUp();
  }
}
