import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { GlassmeshError } from '../base/error.ts';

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
  /** How its serial number starts, in hex. The rest is random. */
  readonly serialStart?: string;
}

/** Both in PEM. */
export interface SigningRequest {
  readonly csr: string;
  readonly key: string;
}

/** What the signing thread can do. */
export interface SigningTasks {
  createCertificate(request: CertificateRequest, issuer: KeyPair | undefined): Promise<KeyPair>;
  createSigningRequest(): Promise<SigningRequest>;
  signRequest(
    csr: string,
    request: CertificateRequest,
    issuer: KeyPair,
  ): Promise<{ readonly certificate: string } | { readonly flaw: string }>;
}

export interface SigningJob {
  readonly id: number;
  readonly task: keyof SigningTasks;
  readonly args: readonly unknown[];
}

export type SigningResult = { readonly id: number } & ({ readonly value: unknown } | { readonly error: unknown });

export const DAY_SECONDS = 24 * 60 * 60;

/**
 * An idle thread is ended, for its 20 MB. Starting one costs as much as a hundred certificates, so it waits the longer
 * the more it has been needed.
 */
const idleMsAfter = (jobs: number): number => Math.min(jobs * 300, 5 * 60_000);

/** A certificate costs milliseconds of CPU, so a thousand proxies that start together would stall the compiler. */
class SigningThread {
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(error: unknown): void }>();
  #worker: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;
  #lastId = 0;

  run<Task extends keyof SigningTasks>(
    task: Task,
    ...args: Parameters<SigningTasks[Task]>
  ): ReturnType<SigningTasks[Task]> {
    clearTimeout(this.#idle);
    this.#worker ??= this.#start();
    this.#worker.ref();
    const job: SigningJob = { id: ++this.#lastId, task, args };
    this.#worker.postMessage(job);
    const result = new Promise((resolve, reject) => this.#waiting.set(job.id, { resolve, reject }));
    return result as ReturnType<SigningTasks[Task]>;
  }

  prepare(): void {
    this.#worker ??= this.#start();
    if (!this.#waiting.size) this.#worker.unref();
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
    if ('value' in result) job?.resolve(result.value);
    else job?.reject(result.error);
    if (this.#waiting.size) return;
    this.#worker?.unref();
    this.#idle = setTimeout(() => {
      void this.#worker?.terminate();
      this.#worker = undefined;
    }, idleMsAfter(this.#lastId)).unref();
  }
}

const thread = new SigningThread();

/** For a program that is sure to sign soon: the thread loads its code while the program loads its own. */
export const prepareSigning = (): void => thread.prepare();

/** A new key with its certificate, which signs itself if there is no issuer. */
export function createCertificate(request: CertificateRequest, issuer?: KeyPair): Promise<KeyPair> {
  return thread.run('createCertificate', request, issuer);
}

/** A new key, with the request for a certificate on it. The request holds no name: the CA knows who is asking. */
export function createSigningRequest(): Promise<SigningRequest> {
  return thread.run('createSigningRequest');
}

/** A certificate for the key in `csr`. Nothing else is taken from it. */
export async function signRequest(csr: string, request: CertificateRequest, issuer: KeyPair): Promise<string> {
  const signed = await thread.run('signRequest', csr, request, issuer);
  if ('flaw' in signed) throw new GlassmeshError('bad-csr', `the signing request cannot be used: ${signed.flaw}`);
  return signed.certificate;
}
