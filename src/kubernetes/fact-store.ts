// The facts of compile/shared-record.ts in a cluster. Each is one key of a Secret, and is written by a merge patch.
import { hash } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { groupBy } from '../base/collections.ts';
import type { GlassmeshError } from '../base/error.ts';
import type { Facts } from '../compile/shared-record.ts';
import { hasStatus, type KubeApi } from '../sources/kubernetes/api.ts';
import { Reflector } from '../sources/kubernetes/reflector.ts';
import type { Report } from './retry.ts';
import {
  describeSecret,
  requireKnownFormat,
  SECRETS,
  type StateSecret,
  secretsOfType,
  stateSecret,
} from './state-secret.ts';

/** New texts by key. `undefined` removes one. */
export type FactEdits = ReadonlyMap<string, string | undefined>;

const PREFIX = 'glassmesh-accepted-';
const COMPRESS_FROM = 2048;
const GZIP_MARK = 0x1f;
const TOO_LARGE = [413, 422];

const slotOf = (key: string): string => hash('sha256', key).slice(0, 24);
/** Sixteen Secrets of up to 1 MiB each. */
const secretOf = (slot: string): string => PREFIX + slot[0];

/** The key, a line break and the text; gzipped if that is long. */
function pack(key: string, text: string): string {
  const bytes = Buffer.from(`${key}\n${text}`);
  return (bytes.length < COMPRESS_FROM ? bytes : gzipSync(bytes)).toString('base64');
}

function unpack(packed: string): [key: string, text: string] {
  const bytes = Buffer.from(packed, 'base64');
  const whole = (bytes[0] === GZIP_MARK ? gunzipSync(bytes) : bytes).toString();
  const end = whole.indexOf('\n');
  const text = whole.slice(end + 1);
  JSON.parse(text);
  return [whole.slice(0, end), text];
}

export class FactStore {
  /** Rejects if a later release wrote them. */
  readonly synced: Promise<void>;
  /** Hears the keys that came, changed or went. */
  onChange: (keys: readonly string[]) => void = () => {};
  readonly #api: KubeApi;
  readonly #report: Report;
  readonly #reflector: Reflector<StateSecret>;
  readonly #facts = new Map<string, string>();
  /** By Secret and slot. */
  readonly #stored = new Map<string, Map<string, { readonly packed: string; readonly key?: string }>>();
  #unreadable: GlassmeshError | undefined;

  constructor(api: KubeApi, report: Report) {
    this.#api = api;
    this.#report = report;
    this.#reflector = new Reflector(api, secretsOfType('accepted'), {
      read: (secret) => secret as StateSecret,
      put: (secret) => this.#take(secret),
      remove: (_, name) => this.#take({ metadata: { name } }),
      failed: ({ diagnostic }) => report({ ...diagnostic, severity: 'warning' }),
    });
    this.synced = this.#reflector.synced.then(() => this.#unreadable && Promise.reject(this.#unreadable));
  }

  get facts(): Facts {
    return this.#facts;
  }

  stop(): void {
    this.#reflector.stop();
  }

  async write(edits: FactEdits, signal: AbortSignal): Promise<void> {
    if (this.#unreadable) return;
    const entries = [...edits].map(([key, text]) => ({ key, slot: slotOf(key), packed: text && pack(key, text) }));
    const patchAll = async (name: string, some: typeof entries): Promise<void> => {
      try {
        await this.#patch(name, Object.fromEntries(some.map(({ slot, packed }) => [slot, packed ?? null])), signal);
      } catch (error) {
        if (!hasStatus(error, ...TOO_LARGE)) throw error;
        const half = some.length >> 1;
        if (half) for (const part of [some.slice(0, half), some.slice(half)]) await patchAll(name, part);
        else await this.#giveUp(name, some[0] as (typeof entries)[number], signal);
      }
    };
    await Promise.all([...groupBy(entries, ({ slot }) => secretOf(slot))].map(([name, some]) => patchAll(name, some)));
  }

  /** An older text must not stay in the place of one that does not fit. */
  async #giveUp(name: string, { key, slot }: { key: string; slot: string }, signal: AbortSignal): Promise<void> {
    const message = `"${key}" does not fit in ${describeSecret({ metadata: { name } })}, so other replicas and a restart will not know of it`;
    this.#report({ code: 'state-too-large', severity: 'warning', message, help: 'load large Lua or Wasm from a file' });
    await this.#patch(name, { [slot]: null }, signal);
  }

  async #patch(name: string, data: Readonly<Record<string, string | null>>, signal: AbortSignal): Promise<void> {
    if (!this.#stored.has(name)) {
      await this.#api
        .call('POST', SECRETS, stateSecret('accepted', name, undefined), { signal })
        .catch((error) => hasStatus(error, 409) || Promise.reject(error));
    }
    await this.#api.call('PATCH', `${SECRETS}/${name}`, { data }, { signal, metadataOf: 'object' });
  }

  #take(secret: StateSecret): void {
    const { metadata, data = {} } = secret;
    try {
      requireKnownFormat(secret);
    } catch (error) {
      this.#unreadable = error as GlassmeshError;
      this.#report(this.#unreadable.diagnostic);
      return;
    }
    const slots = this.#stored.get(metadata.name) ?? new Map();
    const changed: string[] = [];
    for (const [slot, { packed, key }] of slots) {
      if (data[slot] === packed) continue;
      slots.delete(slot);
      if (key && this.#facts.delete(key) && !data[slot]) changed.push(key);
    }
    for (const [slot, packed] of Object.entries(data)) {
      if (slots.has(slot)) continue;
      const key = this.#read(secret, packed);
      slots.set(slot, { packed, key });
      if (key) changed.push(key);
    }
    if (metadata.annotations) this.#stored.set(metadata.name, slots);
    else this.#stored.delete(metadata.name);
    if (changed.length) this.onChange(changed);
  }

  #read(secret: StateSecret, packed: string): string | undefined {
    try {
      const [key, text] = unpack(packed);
      this.#facts.set(key, text);
      return key;
    } catch {
      const message = `an entry of ${describeSecret(secret)} is damaged, and is ignored`;
      this.#report({ code: 'state-damaged', severity: 'warning', message });
      return undefined;
    }
  }
}
