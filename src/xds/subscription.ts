import { unique } from '../base/collections.ts';
import type { Parts } from '../compile/proxy-config.ts';
import { difference } from './difference.ts';
import { countOf, entryOf, filterList, findResource, omit, select, versionOf } from './entry.ts';
import { Interest } from './interest.ts';
import { intersection, type Names, NO_NAMES, union } from './names.ts';
import { type FramedPush, type Push, pushOf } from './push.ts';
import type { Request } from './request.ts';
import { nameOf, type ResourceType, type XdsForm, type XdsResource } from './resource-types.ts';

type Resources = Parts<XdsResource>;

const MAX_REASON_LENGTH = 4000;

const NONE: readonly never[] = [];

/**
 * One type on one stream: what the proxy wants, what it has been sent, and what it said to that.
 * There is at most one unanswered push. A resource that disappears is only retired: the proxy keeps it until `release`.
 */
export class Subscription {
  readonly type: ResourceType;
  readonly interest: Interest;
  /** The proxy came with resources from an earlier stream. */
  readonly resumed: boolean;
  /** Envoy's reason for a rejection. It stands until the proxy has taken, or no longer needs, all of that response. */
  rejection: string | undefined;
  readonly #form: XdsForm;
  #known: Request['known'];
  #sent: Resources = NONE;
  #nonce = '';
  #unanswered: Push | undefined;
  #abandoned = false;
  #owed = NO_NAMES;
  #owesAll = false;
  /** No resource for a name that is known only from the proxy's own list. */
  readonly #retired = new Map<string, XdsResource | undefined>();
  #released: string[] = [];
  /** What was new in a rejected response. Envoy does not say how much of it was taken. */
  readonly #doubted = new Set<string>();
  #retryDoubted = false;

  constructor(form: XdsForm, type: ResourceType, first: Request) {
    this.#form = form;
    this.type = type;
    this.interest = new Interest(form, type.isRoot);
    this.resumed = first.known !== undefined;
    // A cluster may have been left warming when the last stream broke, and only endpoints end that.
    // One version for a type does not say whether the proxy has since dropped a resource, and now asks for it again.
    const isKnown = form === 'delta' ? type.kind !== 'endpoints' : type.isRoot;
    this.#known = isKnown ? first.known : undefined;
  }

  /** The proxy has yet to answer a push. */
  get waiting(): boolean {
    return this.#unanswered !== undefined && !this.#abandoned;
  }

  /** The same, even if nobody waits for that any longer. */
  get isUnanswered(): boolean {
    return this.#unanswered !== undefined;
  }

  /** The proxy has had, and has answered, all that it asked for. */
  get idle(): boolean {
    return !this.waiting && !this.#owesAll && !this.#owed.size && !this.#released.length && !this.#retryDoubted;
  }

  get hasRetired(): boolean {
    return this.#retired.size > 0;
  }

  isSettledAt(parts: Resources): boolean {
    return this.idle && this.#sent === parts;
  }

  /** Returns Envoy's reason, if this request rejects a push. */
  receive(request: Request): string | undefined {
    const isStale = this.#nonce !== '' && request.nonce !== '' && request.nonce !== this.#nonce;
    const isBareAnswer =
      this.#form === 'delta' && this.#nonce !== '' && !request.names.size && !request.unsubscribe.size;
    if (!isBareAnswer && (!isStale || this.#form === 'delta')) this.#resubscribe(request);
    const push = this.#unanswered;
    if (!push || request.nonce !== push.nonce) return undefined;
    this.#unanswered = undefined;
    if (request.error === undefined) {
      if (!this.#doubted.size) this.rejection = undefined;
      return undefined;
    }
    for (const resource of push.fresh.flat()) this.#doubted.add(nameOf(resource));
    this.rejection = request.error.slice(0, MAX_REASON_LENGTH) || 'no reason was given';
    return this.rejection;
  }

  /** Sends these again even if they are unchanged, where the proxy has subscribed to them. */
  resend(names: Names): void {
    this.#owed = union(this.#owed, intersection(names, this.interest.names));
  }

  /** Lets the proxy drop the retired resources. */
  release(): void {
    if (!this.#retired.size) return;
    this.#released = this.#released.concat([...this.#retired.keys()]);
    this.#retired.clear();
  }

  /** Stops waiting for an answer, so that the next push need not. */
  abandon(): void {
    this.#abandoned = true;
  }

  /** The push that brings the proxy to `parts`, if one is due. A name that `parts` lacks is looked for in `fallback`. */
  next(parts: Resources, fallback: Resources = NONE): FramedPush | undefined {
    if (this.waiting || this.isSettledAt(parts)) return undefined;
    const changed = this.#moveTo(parts);
    // Under steady change, there is nothing more to say than what changed.
    if (this.#form === 'delta' && this.idle && !this.#known && !this.hasRetired)
      return changed.length
        ? this.#push({ fresh: changed, resources: changed, removed: NONE, version: '' })
        : undefined;
    const owed = this.#takeOwed(changed.length > 0);
    const { found, missing } = this.#lookUp(owed, parts, fallback);
    const others = this.#owesAll ? parts : changed;
    const fresh = this.#unknown([...found, ...(owed.size ? others.map((list) => omit(list, owed)) : others)], parts);
    // Nothing depends on a listener or a secret being kept, and a new listener may need an old one's address.
    if (this.type.kind === 'listeners' || this.type.kind === 'secrets') this.release();
    const released = this.#released.filter((name) => !findResource(parts, name));
    const removed = unique([...released, ...missing]).filter((name) => !this.#retired.has(name));
    const wasAsked = this.#owesAll || owed.size > 0;
    const known = this.#known;
    this.#owesAll = false;
    this.#released = [];
    this.#known = undefined;
    if (!fresh.length && !removed.length && !wasAsked) return undefined;
    if (this.#form === 'delta') return this.#push({ fresh, resources: fresh, removed, version: '' });

    const state = [...this.interest.within(parts), [...this.#retired.values()].filter((kept) => kept !== undefined)];
    const version = versionOf(this.type, state);
    if (version === known || (!fresh.length && !this.type.isRoot)) return undefined;
    return this.#push({ fresh, resources: this.type.isRoot ? state : fresh, removed: NONE, version });
  }

  #resubscribe(request: Request): void {
    const { wildcard, names } = this.interest;
    this.#owed = union(this.#owed, this.interest.update(request));
    if (this.interest.wildcard === wildcard && this.interest.names === names) return;
    if (!this.interest.wildcard) this.#owed = intersection(this.#owed, this.interest.names);
    this.#owesAll = this.interest.wildcard && (this.#owesAll || !wildcard);
    for (const name of this.#retired.keys()) if (!this.interest.covers(name)) this.#retired.delete(name);
    for (const name of this.#doubted) if (!this.interest.covers(name)) this.#forgetDoubt(name);
  }

  /** Returns what changed among the wanted resources. */
  #moveTo(parts: Resources): Resources {
    const { changed, removed } = difference(this.type, this.#sent, parts);
    this.#sent = parts;
    const wanted = this.interest.within(changed).filter((list) => list.length);
    const lost = removed.filter((resource) => this.interest.covers(nameOf(resource)));
    for (const resource of lost) {
      // To keep a rejected resource would be to send it again.
      if (this.#forgetDoubt(nameOf(resource))) this.#released.push(nameOf(resource));
      else this.#retired.set(nameOf(resource), resource);
    }
    if (this.#retired.size || this.#doubted.size) {
      for (const name of wanted.flat().map(nameOf)) {
        this.#retired.delete(name);
        this.#doubted.delete(name);
      }
      if (wanted.length && this.#form === 'sotw' && this.type.isRoot) this.#doubted.clear();
      if (wanted.length || lost.length) this.#retryDoubted = this.#doubted.size > 0;
    }
    return wanted;
  }

  #forgetDoubt(name: string): boolean {
    const wasDoubted = this.#doubted.delete(name);
    if (wasDoubted && !this.#doubted.size) this.rejection = undefined;
    return wasDoubted;
  }

  /** The rest of a rejected response is tried again after each change, by itself, so that it cannot spoil the change. */
  #takeOwed(hasChanges: boolean): Names {
    let owed = this.#owed;
    this.#owed = NO_NAMES;
    if (this.#retryDoubted && !hasChanges) {
      owed = union(owed, new Set(this.#doubted));
      this.#doubted.clear();
      this.#retryDoubted = false;
    }
    return owed;
  }

  #lookUp(names: Names, parts: Resources, fallback: Resources): { found: Resources; missing: string[] } {
    const found = names.size ? parts.map((list) => select(list, names)) : [];
    if (countOf(found) === names.size) return { found, missing: [] };
    const kept: XdsResource[] = [];
    const missing: string[] = [];
    for (const name of names) {
      if (findResource(parts, name)) continue;
      const resource = this.#retired.get(name) ?? findResource(fallback, name);
      if (resource) this.#retired.set(name, resource);
      // This form cannot say that a resource does not exist, and a cluster warms until it has heard.
      const answer = resource ?? (this.#form === 'sotw' && this.type.kind === 'endpoints' && { clusterName: name });
      if (answer) kept.push(answer);
      else missing.push(name);
    }
    return { found: [...found, kept], missing };
  }

  /** Leaves out what the proxy said that it has, and retires what it has that no longer exists. */
  #unknown(resources: Resources, parts: Resources): Resources {
    const known = this.#known;
    if (typeof known !== 'object') return resources.filter((list) => list.length);
    for (const name of known.keys()) {
      if (this.interest.covers(name) && !findResource(parts, name)) this.#retired.set(name, undefined);
    }
    const isNew = (resource: XdsResource): boolean =>
      known.get(nameOf(resource)) !== entryOf(this.type, resource).version;
    return resources.map((list) => filterList(list, isNew)).filter((list) => list.length);
  }

  #push(content: Omit<Push, 'nonce'>): FramedPush {
    const made = pushOf(this.#form, this.type, content, this.#nonce);
    this.#nonce = made.push.nonce;
    this.#unanswered = made.push;
    this.#abandoned = false;
    return made;
  }
}
