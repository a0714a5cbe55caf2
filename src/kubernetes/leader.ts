import { SYSTEM_NAMESPACE } from '../resources/kinds.ts';
import { hasStatus, type KubeApi } from '../sources/kubernetes/api.ts';
import { type Report, rest, warnOf } from './retry.ts';

interface Lease {
  readonly metadata: { readonly name: string; readonly resourceVersion?: string };
  readonly spec: {
    readonly holderIdentity?: string;
    readonly leaseDurationSeconds?: number;
    readonly acquireTime?: string;
    readonly renewTime?: string;
  };
}

const LEASES = `/apis/coordination.k8s.io/v1/namespaces/${SYSTEM_NAMESPACE}/leases`;
const NAME = 'glassmesh';
const PATH = `${LEASES}/${NAME}`;
const LEASE_SECONDS = 15;
/** A leader that cannot renew stops well before another may start. */
const GIVE_UP_MS = 10_000;
const RENEW_MS = 5000;
const PATIENCE_MS = 3000;
const POLL_MS = 1000;

const microTime = (): string => new Date().toISOString().replace('Z', '000Z');

/** Elects one replica through a Lease. It compares no clocks: a lease ends when it has not been seen to change. */
export class Election {
  readonly #api: KubeApi;
  readonly #replica: string;
  readonly #report: Report;
  readonly #jobs: ((term: AbortSignal) => void)[] = [];
  readonly #stopping = new AbortController();
  readonly #running: Promise<void>;
  #held: Lease | undefined;
  #seen: { readonly version: string | undefined; readonly at: number } | undefined;
  #term: AbortController | undefined;
  #deadline: NodeJS.Timeout | undefined;

  constructor(api: KubeApi, replica: string, report: Report) {
    this.#api = api;
    this.#replica = replica;
    this.#report = report;
    this.#running = this.#run();
  }

  get isLeading(): boolean {
    return this.#term !== undefined;
  }

  /** Starts `job` each time that this replica becomes the leader. Its signal is aborted when that ends. */
  whileLeading(job: (term: AbortSignal) => void): void {
    this.#jobs.push(job);
    if (this.#term) job(this.#term.signal);
  }

  /** Hands the lease back, so that the next leader need not wait for it to end. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#running;
    this.#stepDown();
    if (!this.#held) return;
    const signal = AbortSignal.timeout(PATIENCE_MS);
    await this.#api.call('PUT', PATH, { ...this.#held, spec: {} }, { signal }).catch(() => {});
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      const began = performance.now();
      try {
        this.#held = await this.#claim(AbortSignal.timeout(PATIENCE_MS));
        if (this.#held) this.#lead(began);
        else this.#stepDown();
      } catch (error) {
        this.#held = undefined;
        if (!hasStatus(error, 404, 409)) warnOf(error, this.#report);
      }
      await rest(this.#held ? RENEW_MS : POLL_MS, signal);
    }
  }

  async #claim(signal: AbortSignal): Promise<Lease | undefined> {
    const lease = this.#held ?? (await this.#api.find<Lease>(PATH, { signal }));
    const isMine = lease?.spec.holderIdentity === this.#replica;
    if (lease?.spec.holderIdentity && !isMine && !this.#hasEnded(lease)) return undefined;
    const spec = {
      holderIdentity: this.#replica,
      leaseDurationSeconds: LEASE_SECONDS,
      acquireTime: isMine ? lease.spec.acquireTime : microTime(),
      renewTime: microTime(),
    };
    if (lease) return this.#api.call('PUT', PATH, { ...lease, spec }, { signal });
    return this.#api.call('POST', LEASES, { metadata: { name: NAME }, spec }, { signal });
  }

  #hasEnded({ metadata: { resourceVersion: version }, spec }: Lease): boolean {
    if (!this.#seen || this.#seen.version !== version) this.#seen = { version, at: performance.now() };
    return performance.now() - this.#seen.at > (spec.leaseDurationSeconds ?? LEASE_SECONDS) * 1000;
  }

  #lead(renewedAt: number): void {
    clearTimeout(this.#deadline);
    this.#deadline = setTimeout(() => this.#stepDown(), renewedAt + GIVE_UP_MS - performance.now());
    if (this.#term || this.#stopping.signal.aborted) return;
    const term = new AbortController();
    this.#term = term;
    for (const job of this.#jobs) job(term.signal);
  }

  #stepDown(): void {
    clearTimeout(this.#deadline);
    this.#term?.abort();
    this.#term = undefined;
  }
}
