import { setMaxListeners } from 'node:events';
import { uniqueBy } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import type { Diagnostic, FieldPath, ObjectId } from '../base/diagnostic.ts';
import { query } from '../base/query.ts';
import { toSeconds } from '../envoy/duration.ts';
import { type KeySource, keySets, keySourceOf } from '../mesh/key-sets.ts';
import { objects } from '../mesh/objects.ts';
import { idOf } from '../resources/kinds.ts';
import { Findings } from './findings.ts';

const DEFAULT_TIMEOUT = '5s';
const LONGEST_TIMEOUT_MS = 30_000;
export const REFRESH_MS = 5 * 60_000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;

interface Wanted extends KeySource {
  readonly timeoutMs: number;
  readonly object: ObjectId;
  readonly path: FieldPath;
}

export interface KeySetOptions {
  readonly db: Database;
  readonly fetch: (source: KeySource, timeoutMs: number, stop: AbortSignal) => Promise<string>;
  /** Resolves when the proxies concerned have the keys. */
  readonly store: (url: string, keys: string | undefined) => Promise<unknown>;
  readonly report: (diagnostic: Diagnostic) => void;
}

const wantedKeySets = query('wanted key sets', (db): ReadonlyMap<string, Wanted> => {
  const all = objects('RequestAuthentication')
    .all(db)
    .flatMap((policy) =>
      (policy.spec.jwtRules ?? []).flatMap((rule, at): Wanted[] => {
        const source = keySourceOf(rule);
        const timeoutMs = Math.min(toSeconds(rule.timeout ?? DEFAULT_TIMEOUT) * 1000, LONGEST_TIMEOUT_MS);
        const path = ['spec', 'jwtRules', at, rule.jwksUri ? 'jwksUri' : 'issuer'];
        return source ? [{ ...source, timeoutMs, object: idOf(policy), path }] : [];
      }),
    );
  // Where rules share a source, an impatient one must not cost the others their keys.
  all.sort((a, b) => b.timeoutMs - a.timeoutMs);
  return new Map(uniqueBy(all, ({ url }) => url).map((each) => [each.url, each]));
});

function failure({ url, object, path }: Wanted, error: unknown, hasKeys: boolean): Diagnostic {
  const { message, code } = error as NodeJS.ErrnoException;
  const withoutSecrets = url.replace(/\/\/[^/]*@/, '//').replace(/\?.*/s, '');
  return {
    code: 'jwks-unavailable',
    severity: hasKeys ? 'warning' : 'error',
    message: `cannot fetch keys from ${withoutSecrets}: ${message || code}`,
    note: `${hasKeys ? 'the last keys stay in force' : 'this issuer’s tokens are refused'} until a later try succeeds`,
    help: 'mend the address, or write the keys in jwks',
    object,
    path,
  };
}

/** Fetches the key sets that RequestAuthentications name, once for all that name one, and keeps them fresh. */
export class KeySetKeeper {
  /** Each source of the first load has answered or failed once. */
  readonly started: Promise<unknown>;
  readonly #options: KeySetOptions;
  readonly #findings: Findings;
  readonly #followed = new Map<string, NodeJS.Timeout | undefined>();
  readonly #closing = new AbortController();
  readonly #stopWatching: () => void;
  #wanted: ReadonlyMap<string, Wanted> = new Map();

  constructor(options: KeySetOptions) {
    this.#options = options;
    this.#findings = new Findings(options.report);
    setMaxListeners(0, this.#closing.signal);
    let first: Promise<unknown> | undefined;
    this.#stopWatching = options.db.watch(
      () => wantedKeySets(options.db),
      (wanted) => {
        this.#wanted = wanted;
        const added = [...wanted.keys()].filter((url) => !this.#followed.has(url));
        const fetched = Promise.all(added.map((url) => this.#refresh(url, this.#findings.source(), FIRST_RETRY_MS)));
        first ??= fetched;
      },
    );
    this.started = Promise.resolve(first);
  }

  close(): void {
    this.#stopWatching();
    this.#closing.abort();
    for (const timer of this.#followed.values()) clearTimeout(timer);
  }

  // Keys that nothing wants last until their next refresh, so that undoing an edit refuses no token.
  async #refresh(url: string, finds: (diagnostics: readonly Diagnostic[]) => void, retryMs: number): Promise<unknown> {
    const { db, fetch, store } = this.#options;
    const wanted = this.#wanted.get(url);
    if (!wanted) {
      this.#followed.delete(url);
      finds([]);
      return store(url, undefined);
    }
    this.#followed.set(url, undefined);
    const { signal } = this.#closing;
    const result = await fetch(wanted, wanted.timeoutMs, signal).catch((error: unknown) => ({ error }));
    if (signal.aborted) return undefined;
    const isFetched = typeof result === 'string';
    const again = (): unknown =>
      this.#refresh(url, finds, isFetched ? FIRST_RETRY_MS : Math.min(retryMs * 2, LONGEST_RETRY_MS));
    this.#followed.set(url, setTimeout(again, isFetched ? REFRESH_MS : retryMs).unref());
    finds(isFetched ? [] : [failure(wanted, result.error, keySets.get(db, url) !== undefined)]);
    return isFetched && store(url, result);
  }
}
