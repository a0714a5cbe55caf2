// What Envoy rejects although verify/ passed it. Only Envoy can tell which suspect is at fault, so all are rolled back
// at once, and then let in again by halves, one half for each config that it accepts.
import type { ObjectId } from '../base/diagnostic.ts';
import type { ResourceType } from './fault.ts';
import type { History } from './history.ts';

export interface Rejection {
  readonly type: ResourceType;
  /** Envoy's own words. */
  readonly message: string;
}

export interface Ban extends Rejection {
  readonly id: ObjectId;
  /** The version that is banned. The ban ends when the object changes. */
  readonly revision: number;
  /** The revision to use instead. */
  readonly fallback: number;
}

/** The bans of one set of peers. */
export class Bans {
  /** Each was the only suspect of a rejection. */
  certain: readonly Ban[];
  /** For each type, the last offer that was made before a rejection was acted on. Its peers' answers are old news. */
  readonly answered: Partial<Record<ResourceType, number>> = {};
  #witness: object | undefined;
  #doubted: (readonly Ban[])[] = [];
  #sinceAccepted: readonly Ban[] = [];

  constructor(certain: readonly Ban[] = []) {
    this.certain = certain;
  }

  inForce(history: History): Ban[] {
    const stands = ({ id, revision }: Ban): boolean => history.latest(id)?.revision === revision;
    this.certain = this.certain.filter(stands);
    return [...this.certain, ...this.#doubted.flat().filter(stands)];
  }

  /** Whether a proxy's answers count. While suspects are being tried, only those of the one that rejected do. */
  heeds(proxy: object): boolean {
    return (this.#witness ?? proxy) === proxy;
  }

  /** With no suspect left, rolling back has not helped, and what was banned for it is let in again. */
  rejected(proxy: object, suspects: readonly Ban[]): void {
    // The last ban did not end the rejections, so it proves nothing.
    const unproven = this.certain.filter((ban) => this.#sinceAccepted.includes(ban));
    this.certain = this.certain.filter((ban) => !unproven.includes(ban));
    if (unproven.length) this.#doubted.push(unproven);
    if (suspects.length === 1) this.certain = [...this.certain, ...suspects];
    else if (suspects.length) this.#doubted.push(suspects);
    else this.#doubted = [];
    this.#sinceAccepted = suspects;
    this.#witness = suspects.length ? proxy : undefined;
  }

  /** Returns whether that lifted any ban. */
  accepted(proxy: object): boolean {
    if (!this.heeds(proxy)) return false;
    this.#sinceAccepted = [];
    const group = this.#doubted.pop();
    if (group && group.length > 1) this.#doubted.push(group.slice(Math.ceil(group.length / 2)));
    this.#witness = group && proxy;
    return group !== undefined;
  }

  /** Returns whether a trial was left unfinished, for a peer to take over. */
  left(proxy: object): boolean {
    if (this.#witness !== proxy) return false;
    this.#witness = undefined;
    return this.#doubted.length > 0;
  }
}
