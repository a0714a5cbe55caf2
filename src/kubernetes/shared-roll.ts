import { GlassmeshError } from '../base/error.ts';
import { Tracked } from '../base/reactions.ts';
import type { CaRecord } from '../identity/ca-roll.ts';
import { hasStatus, type KubeApi } from '../sources/kubernetes/api.ts';
import { Reflector } from '../sources/kubernetes/reflector.ts';
import type { Report } from './retry.ts';
import { describeSecret, requireKnownFormat, SECRETS, type StateSecret, stateSecret } from './state-secret.ts';

const NAME = 'glassmesh-ca-roll';
const KEY = 'record.json';
const PATIENCE_MS = 5000;

function recordIn(secret: StateSecret): CaRecord {
  requireKnownFormat(secret);
  try {
    const record: CaRecord = JSON.parse(atob(secret.data?.[KEY] ?? ''));
    if ([record.certificate, record.chain, ...record.roots].every((pem) => typeof pem === 'string')) return record;
  } catch {
    // The parser's message quotes the text, which may be a key.
  }
  throw new GlassmeshError('state-damaged', `${describeSecret(secret)} is damaged`, {
    help: 'delete it. A change of CA that is under way then skips its overlap',
  });
}

/** The step that a cluster's change of CA has reached. */
export class SharedRoll {
  readonly kept = new Tracked<CaRecord | undefined>(undefined);
  /** Rejects if it is damaged, or a later release wrote it. */
  readonly synced: Promise<void>;
  readonly #api: KubeApi;
  readonly #reflector: Reflector<StateSecret>;
  #unreadable: GlassmeshError | undefined;

  constructor(api: KubeApi, report: Report) {
    this.#api = api;
    const collection = { path: SECRETS, query: { fieldSelector: `metadata.name=${NAME}` } };
    this.#reflector = new Reflector(api, collection, {
      read: (secret) => secret as StateSecret,
      put: (secret) => this.#take(secret),
      remove: () => this.#take(undefined),
      failed: ({ diagnostic }) => report({ ...diagnostic, severity: 'warning' }),
    });
    this.synced = this.#reflector.synced.then(() => this.#unreadable && Promise.reject(this.#unreadable));
  }

  stop(): void {
    this.#reflector.stop();
  }

  async write(record: CaRecord): Promise<void> {
    if (this.#unreadable) throw this.#unreadable;
    const [data, signal] = [{ [KEY]: btoa(JSON.stringify(record)) }, AbortSignal.timeout(PATIENCE_MS)];
    try {
      await this.#api.call('POST', SECRETS, stateSecret('ca', NAME, data), { signal });
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      await this.#api.call('PATCH', `${SECRETS}/${NAME}`, { data }, { signal });
    }
  }

  #take(secret: StateSecret | undefined): void {
    try {
      this.kept.value = secret && recordIn(secret);
      this.#unreadable = undefined;
    } catch (error) {
      if (!(error instanceof GlassmeshError)) throw error;
      this.#unreadable = error;
    }
  }
}
