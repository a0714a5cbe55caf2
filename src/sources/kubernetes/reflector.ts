import { GlassmeshError } from '../../base/error.ts';
import { ApiError, hasStatus, type KubeApi } from './api.ts';
import { type Collection, list, type Stored, urlOf } from './collection.ts';

export interface Sink<Item> {
  /** What to keep of an object. It changes nothing, since a list may be given up halfway. */
  read(object: Stored): Item;
  put(item: Item): void;
  remove(namespace: string | undefined, name: string): void;
  /** The sink has all that the server had, for the first time or after a failure. */
  current?(): void;
  /** Takes the place of listing, again and again, a collection that the server lacks. */
  arrival?(onMissing: () => void): Promise<void>;
  /** It will be tried again. */
  failed(error: GlassmeshError): void;
}

type WatchEvent =
  | { readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; readonly object: Stored }
  | { readonly type: 'ERROR'; readonly object: { readonly code: number; readonly message: string } };

type Stamp = Stored['metadata'];

const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 5000;
const WATCH_SECONDS = 300;
/** A watch does not say when it has caught up. By this time it has sent what was missed, or refused. */
const CATCH_UP_MS = 200;
/** A server that has just started may not know its CRDs yet, and must not be taken to have lost their objects. */
const MISSES_UNTIL_GONE = 5;

const keyOf = ({ namespace, name }: Stamp): string => `${namespace}/${name}`;
const stampOf = ({ metadata: { name, namespace, uid, resourceVersion } }: Stored): Stamp => ({
  name,
  namespace,
  uid,
  resourceVersion,
});

/** Keeps a sink up to date with one collection. A collection that the server does not have is empty, until it does. */
export class Reflector<Item> {
  /** Resolves after the first list. */
  readonly synced: Promise<void>;
  readonly #api: KubeApi;
  readonly #collection: Collection;
  readonly #sink: Sink<Item>;
  readonly #stopping = new AbortController();
  readonly #known = new Map<string, Stamp>();
  #resourceVersion: string | undefined;
  #isCurrent = false;
  #misses = 0;
  #mayBeMissing: boolean;
  #onSynced = (): void => {};
  #wake = (): void => {};

  constructor(api: KubeApi, collection: Collection, sink: Sink<Item>) {
    this.#api = api;
    this.#collection = collection;
    this.#sink = sink;
    this.#mayBeMissing = collection.isRare === true;
    this.synced = new Promise((resolve) => {
      this.#onSynced = resolve;
    });
    void this.#run();
  }

  get isCurrent(): boolean {
    return this.#isCurrent;
  }

  /** Cuts short its wait, if the server was away. */
  retryNow(): void {
    this.#wake();
  }

  stop(): void {
    this.#stopping.abort();
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    for (let delay = FIRST_RETRY_MS; !signal.aborted; delay = Math.min(delay * 2, LAST_RETRY_MS)) {
      if (this.#mayBeMissing) await this.#sink.arrival?.(() => this.#becomeCurrent());
      this.#mayBeMissing = false;
      const began = Date.now();
      let asked: number | undefined;
      try {
        if (this.#resourceVersion === undefined) await this.#list();
        await this.#watch();
      } catch (error) {
        if (signal.aborted) return;
        if (!(error instanceof GlassmeshError)) throw error;
        if (error instanceof ApiError) asked = error.retryAfterMs ?? (error.status === 429 ? delay : undefined);
        this.#onFailure(error);
      }
      if (Date.now() - began > LAST_RETRY_MS) delay = FIRST_RETRY_MS;
      await this.#rest(asked, delay * (0.5 + Math.random() / 2));
    }
  }

  #rest(asked: number | undefined, milliseconds: number): Promise<void> {
    const { signal } = this.#stopping;
    return new Promise((resolve) => {
      const end = (): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', end);
        resolve();
      };
      const timer = setTimeout(end, signal.aborted ? 0 : Math.max(asked ?? 0, milliseconds));
      signal.addEventListener('abort', end);
      this.#wake = asked === undefined ? end : () => {};
    });
  }

  #onFailure(error: GlassmeshError): void {
    // Only a list says when all that was missed has come. A server that merely refuses is spared one.
    if (!hasStatus(error, 401, 403, 429)) this.#resourceVersion = undefined;
    if (hasStatus(error, 404) && (!this.#known.size || ++this.#misses >= MISSES_UNTIL_GONE)) {
      this.#mayBeMissing = true;
      this.#removeAllBut(new Set());
      this.#becomeCurrent();
      return;
    }
    this.#isCurrent = false;
    if (!hasStatus(error, 410)) this.#sink.failed(error);
  }

  #becomeCurrent(): void {
    if (this.#isCurrent) return;
    this.#isCurrent = true;
    this.#sink.current?.();
    this.#onSynced();
  }

  async #list(): Promise<void> {
    const read = (object: Stored): { stamp: Stamp; item?: Item } => {
      const stamp = stampOf(object);
      const isSame = this.#known.get(keyOf(stamp))?.resourceVersion === stamp.resourceVersion;
      return isSame ? { stamp } : { stamp, item: this.#sink.read(object) };
    };
    const { items, resourceVersion } = await list(this.#api, this.#collection, read, this.#stopping.signal);
    if (this.#known.size) this.#removeAllBut(new Set(items.map(({ stamp }) => keyOf(stamp))));
    for (const { stamp, item } of items) if (item !== undefined) this.#put(stamp, item);
    this.#resourceVersion = resourceVersion;
    this.#misses = 0;
    this.#becomeCurrent();
  }

  async #watch(): Promise<void> {
    const seconds = Math.round(WATCH_SECONDS * (1 + Math.random()));
    const url = urlOf(this.#collection, {
      watch: 'true',
      allowWatchBookmarks: 'true',
      resourceVersion: this.#resourceVersion ?? '',
      timeoutSeconds: String(seconds),
    });
    const metadataOf = this.#collection.isMetadataOnly ? 'object' : undefined;
    const response = await this.#api.open('GET', url, undefined, { signal: this.#stopping.signal, metadataOf });
    // It may be silent for all of its time. A server that has not ended it by then is gone.
    response.setTimeout(0);
    const overdue = setTimeout(() => response.destroy(), (seconds + 10) * 1000);
    const catchingUp = setTimeout(() => this.#becomeCurrent(), CATCH_UP_MS);
    await new Promise<void>((resolve, reject) => {
      let rest = '';
      response.setEncoding('utf8').on('data', (chunk: string) => {
        const lines = chunk.split('\n');
        lines[0] = rest + lines[0];
        rest = lines.pop() ?? '';
        try {
          for (const line of lines) if (line) this.#take(JSON.parse(line));
        } catch (error) {
          reject(error instanceof SyntaxError ? new ApiError(0, 'a watch sent something that is not JSON') : error);
          response.destroy();
        }
      });
      // A watch that is cut is resumed like one that ends.
      response.on('error', () => {}).on('close', resolve);
    }).finally(() => {
      clearTimeout(catchingUp);
      clearTimeout(overdue);
    });
  }

  #take({ type, object }: WatchEvent): void {
    if (type === 'ERROR')
      throw new ApiError(object.code, `a watch of ${this.#collection.path} ended: ${object.message}`);
    if (type === 'DELETED') this.#remove(object.metadata);
    else if (type !== 'BOOKMARK') this.#put(stampOf(object), this.#sink.read(object));
    this.#resourceVersion = object.metadata.resourceVersion;
  }

  #put(stamp: Stamp, item: Item): void {
    const key = keyOf(stamp);
    if ((this.#known.get(key) ?? stamp).uid !== stamp.uid) this.#remove(stamp);
    this.#known.set(key, stamp);
    this.#sink.put(item);
  }

  #remove(stamp: Stamp): void {
    if (this.#known.delete(keyOf(stamp))) this.#sink.remove(stamp.namespace, stamp.name);
  }

  #removeAllBut(kept: ReadonlySet<string>): void {
    for (const [key, stamp] of this.#known) if (!kept.has(key)) this.#remove(stamp);
  }
}
