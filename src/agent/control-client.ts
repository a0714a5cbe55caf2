import { readFileSync } from 'node:fs';
import { connect } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect as connectTls } from 'node:tls';
import type { HostPort } from '../base/address.ts';
import type { KeyPair } from '../identity/certificate.ts';
import { DISCOVERY_NAME } from '../lower/injection/layout.ts';
import { WORKLOAD_HEADER } from '../xds/certificate-service.ts';
import { callGrpc, onlyResponse } from '../xds/grpc-call.ts';

export interface ControlOptions {
  readonly server: HostPort;
  /** The name of the Pod or the WorkloadEntry. */
  readonly workload: string;
  readonly rootFile: string;
  readonly tokenFile: string;
  readonly log: (line: string) => void;
}

const CALL_PATIENCE_MS = 15_000;
const KEEPALIVE_MS = 30_000;
const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 3000;

/** Calls the control plane. It reads its files for each call, since the kubelet replaces them. */
export class ControlClient {
  /** Once there is one, it is shown too. It still counts when the token has expired or cannot be reviewed. */
  certificate: KeyPair | undefined;
  readonly #options: ControlOptions;
  readonly #stop: AbortSignal;

  constructor(options: ControlOptions, stop: AbortSignal) {
    this.#options = options;
    this.#stop = stop;
  }

  stream(path: string, request: Uint8Array, signal = this.#stop): AsyncGenerator<Buffer> {
    const { server, workload, rootFile } = this.#options;
    const token = this.#token();
    const { certificate: cert, key } = this.certificate ?? {};
    const tls = { ...server, servername: DISCOVERY_NAME, ca: readFileSync(rootFile), cert, key, ALPNProtocols: ['h2'] };
    const session = connect(`https://${DISCOVERY_NAME}`, {
      createConnection: () => connectTls(tls).setKeepAlive(true, KEEPALIVE_MS),
    });
    const headers = { [WORKLOAD_HEADER]: workload, ...(token && { authorization: `Bearer ${token}` }) };
    return callGrpc(session, { path, headers, request, signal });
  }

  async call(path: string, request: Uint8Array): Promise<Buffer> {
    const ending = new AbortController();
    const end = (): void => ending.abort(new Error('it does not answer'));
    const patience = setTimeout(end, CALL_PATIENCE_MS);
    this.#stop.addEventListener('abort', end);
    try {
      return await onlyResponse(this.stream(path, request, ending.signal));
    } finally {
      clearTimeout(patience);
      this.#stop.removeEventListener('abort', end);
    }
  }

  /** Tries until it works, and says once what is in the way. Never settles if the agent stops first. */
  async persist<Value>(purpose: string, attempt: () => Promise<Value>): Promise<Value> {
    let said: string | undefined;
    for (let delay = FIRST_RETRY_MS; !this.#stop.aborted; delay = Math.min(delay * 2, LAST_RETRY_MS)) {
      try {
        return await attempt();
      } catch (error) {
        const { message, code } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
        const reason = message || code;
        if (reason !== said && !this.#stop.aborted)
          this.#options.log(`cannot ${purpose}, and will try again: ${reason}`);
        said = reason;
        // By chance, so that the agents of a replica that has ended do not all come back at once.
        await sleep(delay * (0.5 + Math.random() / 2), undefined, { signal: this.#stop }).catch(() => {});
      }
    }
    return new Promise(() => {});
  }

  #token(): string | undefined {
    try {
      return readFileSync(this.#options.tokenFile, 'utf8').trim();
    } catch (error) {
      if (this.certificate) return undefined;
      throw error;
    }
  }
}
