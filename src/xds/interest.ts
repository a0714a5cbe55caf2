import type { Parts } from '../compile/proxy-config.ts';
import { LIMITS } from '../resources/limits.ts';
import { select } from './entry.ts';
import { GrpcError } from './grpc-stream.ts';
import { type Names, NO_NAMES, union, without } from './names.ts';
import type { Request } from './request.ts';
import type { XdsForm, XdsResource } from './resource-types.ts';

const WILDCARD = '*';
const ONLY_WILDCARD: Names = new Set([WILDCARD]);

/** Which resources of one type a proxy wants. */
export class Interest {
  wildcard = false;
  names = NO_NAMES;
  readonly #form: XdsForm;
  /** Until a client names something, naming nothing means everything. */
  #legacy: boolean;

  constructor(form: XdsForm, legacyWildcard: boolean) {
    this.#form = form;
    this.#legacy = legacyWildcard;
  }

  /** Returns the names that need an answer whether or not they change. */
  update(request: Request): Names {
    const { names: named, unsubscribe } = request;
    if (named.size || unsubscribe.size) this.#legacy = false;
    const asked = named.has(WILDCARD) ? without(named, ONLY_WILDCARD) : named;
    const before = this.names;
    const keepsWildcard = this.#form === 'delta' && this.wildcard && !unsubscribe.has(WILDCARD);
    this.wildcard = this.#legacy || keepsWildcard || named.has(WILDCARD);
    this.names = this.#form === 'sotw' ? asked : union(without(before, unsubscribe), asked);
    if (this.names.size > LIMITS.xdsNames) {
      throw new GrpcError('resourceExhausted', `a subscription may name at most ${LIMITS.xdsNames} resources`);
    }
    if (this.#form === 'sotw') return without(asked, before);
    // A client that drops a name cannot tell whether its wildcard still covers it, so it has to be told.
    return this.wildcard ? union(asked, without(before, this.names)) : asked;
  }

  covers(name: string): boolean {
    return this.wildcard || this.names.has(name);
  }

  within(parts: Parts<XdsResource>): Parts<XdsResource> {
    return this.wildcard ? parts : parts.map((list) => select(list, this.names));
  }
}
