import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';

/** Both in PEM. The certificate may be followed by those that lead from it to a root. */
export interface KeyPair {
  readonly certificate: string;
  readonly key: string;
}

export interface CertificateRequest {
  readonly subject: Readonly<Record<string, string>>;
  readonly names: readonly { readonly type: 'url' | 'dns' | 'ip'; readonly value: string }[];
  readonly uses: readonly ('server' | 'client' | 'signing')[];
  readonly lifetimeSeconds: number;
}

export interface SigningJob {
  readonly id: number;
  readonly request: CertificateRequest;
  readonly issuer?: KeyPair;
}

export type SigningResult = { readonly id: number } & ({ readonly pair: KeyPair } | { readonly error: unknown });

export const DAY_SECONDS = 24 * 60 * 60;

/** An idle thread is ended, for its memory. */
const IDLE_MS = 10_000;

/** A certificate costs milliseconds of CPU, so a thousand proxies that start together would stall the compiler. */
class SigningThread {
  readonly #waiting = new Map<number, { resolve(pair: KeyPair): void; reject(error: unknown): void }>();
  #worker: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;
  #lastId = 0;

  sign(request: CertificateRequest, issuer: KeyPair | undefined): Promise<KeyPair> {
    clearTimeout(this.#idle);
    this.#worker ??= this.#start();
    this.#worker.ref();
    const job: SigningJob = { id: ++this.#lastId, request, issuer };
    this.#worker.postMessage(job);
    return new Promise((resolve, reject) => this.#waiting.set(job.id, { resolve, reject }));
  }

  #start(): Worker {
    return new Worker(createRequire(import.meta.url).resolve('glassmesh/signing-worker'), { execArgv: [] })
      .on('message', (result: SigningResult) => this.#settle(result))
      .on('error', (error) => {
        this.#worker = undefined;
        for (const id of this.#waiting.keys()) this.#settle({ id, error });
      });
  }

  #settle(result: SigningResult): void {
    const job = this.#waiting.get(result.id);
    this.#waiting.delete(result.id);
    if ('pair' in result) job?.resolve(result.pair);
    else job?.reject(result.error);
    if (this.#waiting.size) return;
    this.#worker?.unref();
    this.#idle = setTimeout(() => {
      void this.#worker?.terminate();
      this.#worker = undefined;
    }, IDLE_MS).unref();
  }
}

const thread = new SigningThread();

/** A new key with its certificate, which signs itself if there is no issuer. */
export function createCertificate(request: CertificateRequest, issuer?: KeyPair): Promise<KeyPair> {
  return thread.sign(request, issuer);
}
