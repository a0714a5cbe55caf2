import { setMaxListeners } from 'node:events';
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { Agent, request as secureRequest } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext } from 'node:tls';
import { equal } from '../../base/equal.ts';
import { GlassmeshError } from '../../base/error.ts';
import type { Credentials } from './exec-plugin.ts';
import { type Access, kubeconfigAccess, podAccess, type Warn } from './kubeconfig.ts';

export class ApiError extends GlassmeshError {
  /** The HTTP status, or 0 if there was no answer. */
  readonly status: number;
  readonly retryAfterMs: number | undefined;

  constructor(status: number, message: string, retryAfterMs?: number) {
    super(status ? 'cluster-refused' : 'cluster-unreachable', message);
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof ApiError && statuses.includes(error.status);

const asksForRetry = ({ status, retryAfterMs }: ApiError): boolean =>
  status === 429 || (status >= 500 && retryAfterMs !== undefined);

interface CallOptions {
  readonly signal?: AbortSignal;
  /** How long the server may be silent. */
  readonly patienceMs?: number;
  /** Asks for no more of an object, or of each in a list, than its metadata. */
  readonly metadataOf?: 'object' | 'list' | undefined;
}

interface Session {
  readonly credentials: Credentials;
  readonly ca: string | undefined;
  readonly agent: Agent;
}

/** The API server gives up on a request after a minute. */
const PATIENCE_MS = 65_000;
const CREDENTIALS_LAST_MS = 60_000;
const KEEPALIVE_MS = 15_000;
/** Each watch has a connection, and the first of these makes a handshake several times cheaper than OpenSSL's may. */
const CURVES = 'X25519:P-256:P-384:P-521';
const METADATA_TYPES = {
  object: 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1',
  list: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1',
};
const MOST_RETRIES = 10;
const LONGEST_BACKOFF_MS = 4000;

const textOf = async (response: IncomingMessage): Promise<string> => Buffer.concat(await response.toArray()).toString();

/** JSON calls to an API server. */
export class KubeApi {
  readonly #access: Access;
  #session: Promise<Session> | undefined;
  #lastSession: Session | undefined;
  #sessionEnds = 0;
  #wasRefused = false;

  constructor(access: Access) {
    this.#access = access;
  }

  /** Where kubectl would put an object that names none. */
  get namespace(): string | undefined {
    return this.#access.namespace;
  }

  /** A PATCH is a JSON merge patch. When the server says that it is too busy, this waits for as long as it asks. */
  async call<Value>(method: string, path: string, body?: unknown, options: CallOptions = {}): Promise<Value> {
    for (let retries = 0; ; retries++) {
      try {
        return JSON.parse(await textOf(await this.open(method, path, body, options)));
      } catch (error) {
        if (!(error instanceof GlassmeshError)) throw this.#unreachable(error);
        if (!(error instanceof ApiError) || !asksForRetry(error) || retries === MOST_RETRIES) throw error;
        const wait = error.retryAfterMs ?? Math.min(250 * 2 ** retries, LONGEST_BACKOFF_MS);
        // A caller that cannot wait so long gets the refusal.
        await sleep(wait, undefined, { signal: options.signal }).catch(() => Promise.reject(error));
      }
    }
  }

  find<Value>(path: string, options?: CallOptions): Promise<Value | undefined> {
    return this.call<Value>('GET', path, undefined, options).catch((error) =>
      hasStatus(error, 404) ? undefined : Promise.reject(error),
    );
  }

  /** A successful answer, before its body has arrived. */
  async open(method: string, path: string, body: unknown, options: CallOptions): Promise<IncomingMessage> {
    // Many calls at once may share a signal, which Node would take for a leak.
    if (options.signal) setMaxListeners(0, options.signal);
    const { server } = this.#access;
    const { credentials, agent } = await this.#currentSession();
    const isSecure = server.protocol === 'https:';
    const send = (resolve: (response: IncomingMessage) => void, reject: (cause: Error) => void): void => {
      const request = (isSecure ? secureRequest : plainRequest)(server, {
        method,
        path: server.pathname.replace(/\/$/, '') + path,
        agent: isSecure ? agent : undefined,
        signal: options.signal,
        timeout: options.patienceMs ?? PATIENCE_MS,
        headers: {
          'user-agent': 'glassmesh',
          accept: options.metadataOf ? METADATA_TYPES[options.metadataOf] : 'application/json',
          'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
          ...(isSecure && credentials.token && { authorization: `Bearer ${credentials.token}` }),
        },
      });
      let isAnswered = false;
      request.on('response', (response) => {
        isAnswered = true;
        resolve(response);
      });
      request.on('error', (cause: NodeJS.ErrnoException) => {
        // A load balancer drops idle connections. Each of our writes has a name or a version, so none can count twice.
        if (!isAnswered && request.reusedSocket && cause.code === 'ECONNRESET') send(resolve, reject);
        else reject(cause);
      });
      request.on('timeout', () => request.destroy(new Error('it does not answer')));
      request.end(body === undefined ? undefined : JSON.stringify(body));
    };
    const response = await new Promise(send).catch((cause) => Promise.reject(this.#unreachable(cause)));

    const { statusCode = 0, statusMessage, headers } = response;
    if (statusCode < 300) {
      response.socket?.setKeepAlive(true, KEEPALIVE_MS);
      return response;
    }
    if (statusCode === 401) this.#wasRefused = true;
    const reason = await textOf(response)
      .then((text): string | undefined => JSON.parse(text).message)
      .catch(() => undefined);
    const message = `the API server answered ${statusCode} to ${method} ${path.split('?')[0]}: ${reason ?? statusMessage}`;
    throw new ApiError(statusCode, message, Number(headers['retry-after']) * 1000 || undefined);
  }

  #unreachable(cause: unknown): ApiError {
    const { message, code } = cause as NodeJS.ErrnoException;
    return new ApiError(0, `cannot reach the API server at ${this.#access.server.origin}: ${message || code}`);
  }

  #currentSession(): Promise<Session> {
    if (!this.#session || this.#wasRefused || Date.now() > this.#sessionEnds) {
      const wasRefused = this.#wasRefused;
      this.#wasRefused = false;
      this.#sessionEnds = Date.now() + CREDENTIALS_LAST_MS;
      this.#session = this.#renew(wasRefused).catch((error) => {
        // A file may be missing while it is replaced, and a plugin's service may be away for a while.
        if (this.#lastSession && !wasRefused) return this.#lastSession;
        this.#sessionEnds = 0;
        this.#wasRefused ||= wasRefused;
        throw this.#lastSession ? new ApiError(401, error.message) : error;
      });
    }
    return this.#session;
  }

  async #renew(wasRefused: boolean): Promise<Session> {
    const { serverName, insecure } = this.#access;
    const credentials = await this.#access.credentials(wasRefused);
    const ca = this.#access.ca?.();
    const before = this.#lastSession;
    if (before && before.ca === ca && equal(before.credentials, credentials)) return before;
    try {
      const secureContext = createSecureContext({
        ca,
        cert: credentials.certificate,
        key: credentials.key,
        ecdhCurve: CURVES,
      });
      const tls = { secureContext, servername: serverName, rejectUnauthorized: !insecure };
      this.#lastSession = { credentials, ca, agent: new Agent({ ...tls, keepAlive: true }) };
      return this.#lastSession;
    } catch (cause) {
      const message = `the kubeconfig's certificate or key cannot be used: ${(cause as Error).message}`;
      throw new GlassmeshError('bad-kubeconfig', message);
    }
  }
}

/** Without a kubeconfig, as the pod that this runs in. */
export function connect(kubeconfig?: string, context?: string, warn?: Warn): KubeApi {
  return new KubeApi(kubeconfig === undefined ? podAccess() : kubeconfigAccess(kubeconfig, context, warn));
}
