import { X509Certificate } from 'node:crypto';
import { unique } from '../base/collections.ts';
import { equal } from '../base/equal.ts';
import { batch, Tracked } from '../base/reactions.ts';
import type { MeshCa } from './plugged-ca.ts';

/** What proxies were last sent, for a control plane that starts later. A stored format. */
export interface CaRecord extends Omit<MeshCa, 'signer'> {
  readonly certificate: string;
  /** Only while a CA still signs that the input no longer has. */
  readonly key?: string;
}

type Steps = readonly [current: MeshCa, ...later: MeshCa[]];

/** Where a control plane starts. Its first step is as close to the record as the keys at hand allow. */
export function resumedCa({ certificate, key, chain, roots }: CaRecord, wanted: MeshCa, builtIn: MeshCa): MeshCa {
  const signer = key
    ? { certificate, key }
    : [wanted.signer, builtIn.signer].find((each) => each.certificate === certificate);
  const canSign = signer && Date.parse(new X509Certificate(certificate).validTo) > Date.now();
  return canSign ? { signer, chain, roots } : { ...wanted, roots: unique([...roots, ...wanted.roots]) };
}

/** Moves to another CA in three steps, so that no handshake fails: trust both, sign with the new, trust only the new. */
export class CaRoll {
  readonly #stepSeconds: number;
  readonly #steps: Tracked<Steps>;
  readonly #current: Tracked<MeshCa>;
  #nextStep: NodeJS.Timeout | undefined;
  #hasStarted = false;

  constructor(first: MeshCa, stepSeconds: number) {
    this.#steps = new Tracked<Steps>([first]);
    this.#current = new Tracked(first);
    this.#stepSeconds = stepSeconds;
  }

  /** A watcher of the database that reads this, or `record`, hears when it changes. */
  get current(): MeshCa {
    return this.#current.value;
  }

  get record(): CaRecord {
    const [{ signer, chain, roots }, next] = this.#steps.value;
    const isRetiring = next && !equal(signer, next.signer);
    return { certificate: signer.certificate, chain, roots, ...(isRetiring && { key: signer.key }) };
  }

  moveTo(next: MeshCa): void {
    const [current, pending] = this.#steps.peek();
    const roots = unique([...current.roots, ...next.roots]);
    // During a roll, and after a start, a workload may still hold a certificate from an earlier CA.
    const isDirect = this.#hasStarted && !pending && equal(current.signer, next.signer);
    const steps: Steps = isDirect ? [next] : [{ ...current, roots }, { ...next, roots }, next];
    this.#hasStarted = true;
    this.#take(steps.filter((step, at) => !equal(step, steps[at - 1])));
  }

  /** A replica that is further on will stop trusting the old CA in its own time, so this one must not lag. */
  catchUp({ certificate, roots }: CaRecord): void {
    const steps = this.#steps.peek();
    const at = steps.findIndex((step) => step.signer.certificate === certificate && equal(step.roots, roots));
    if (at > 0) this.#take(steps.slice(at));
  }

  #take([step, ...later]: readonly MeshCa[]): void {
    clearTimeout(this.#nextStep);
    if (!step) return;
    batch(() => {
      if (!equal(step, this.#current.peek())) this.#current.value = step;
      this.#steps.value = [this.#current.peek(), ...later];
    });
    if (later.length) this.#nextStep = setTimeout(() => this.#take(later), this.#stepSeconds * 1000).unref();
  }
}
