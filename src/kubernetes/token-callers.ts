import { hash } from 'node:crypto';
import { type Caller, podMark } from '../identity/caller.ts';
import { TOKEN_AUDIENCE } from '../lower/injection/layout.ts';
import { LIMITS } from '../resources/limits.ts';
import { ApiError, type KubeApi } from '../sources/kubernetes/api.ts';
import { reviewToken, type User } from './token-review.ts';

interface Review {
  readonly caller: Caller;
  readonly at: number;
}

/** An agent makes several calls as it starts. */
const FRESH_MS = 10_000;
const MOST_REMEMBERED = 20_000;

function callerOf({ username, extra }: User): Caller | undefined {
  const [, namespace, serviceAccount] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(username) ?? [];
  if (!namespace || !serviceAccount) return undefined;
  const pod = extra?.['authentication.kubernetes.io/pod-name']?.[0];
  return { namespace, serviceAccount, proof: 'token', pod, mark: pod && podMark(pod) };
}

/** What the token says of itself, in milliseconds. Only a review makes that true. */
function expiryOf(token: string): number {
  try {
    return Number(JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()).exp) * 1000;
  } catch {
    return Number.NaN;
  }
}

/** Service account tokens, reviewed by the API server. While that is away, a token that passed counts until it expires. */
export class TokenCallers {
  readonly #api: KubeApi;
  readonly #passed = new Map<string, Review>();
  readonly #running = new Map<string, Promise<Caller | undefined>>();

  constructor(api: KubeApi) {
    this.#api = api;
  }

  /** Throws an ApiError if it cannot be told now. */
  async callerOf(token: string): Promise<Caller | undefined> {
    if (!(expiryOf(token) > Date.now())) return undefined;
    const key = hash('sha256', token);
    const known = this.#passed.get(key);
    if (known && performance.now() - known.at < FRESH_MS) return known.caller;
    try {
      return await (this.#running.get(key) ?? this.#review(key, token));
    } catch (error) {
      if (known && error instanceof ApiError) return known.caller;
      throw error;
    }
  }

  #review(key: string, token: string): Promise<Caller | undefined> {
    // Strangers must not be able to flood the API server through this.
    if (this.#running.size >= LIMITS.tokenReviews) throw new ApiError(429, 'too many tokens are being reviewed');
    const review = reviewToken(this.#api, token, [TOKEN_AUDIENCE])
      .then((user) => {
        const caller = user && callerOf(user);
        this.#passed.delete(key);
        if (caller) this.#passed.set(key, { caller, at: performance.now() });
        if (this.#passed.size > MOST_REMEMBERED) this.#passed.delete(this.#passed.keys().next().value as string);
        return caller;
      })
      .finally(() => this.#running.delete(key));
    this.#running.set(key, review);
    return review;
  }
}
