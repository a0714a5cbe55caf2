import { X509Certificate } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSigningRequest, type KeyPair } from '../identity/certificate.ts';
import { CREATE_CERTIFICATE, encodeCertificateAsk, parseChain } from '../xds/certificate-service.ts';
import type { ControlClient } from './control-client.ts';
import { type Trust, WATCH_TRUST } from './protocol.ts';

export interface Held {
  readonly pair: KeyPair;
  readonly trust: Trust;
}

/** Replicas may be a moment apart in a change of CA, and a clock may be wrong. Neither may cause a flood. */
const BETWEEN_RENEWALS_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function isAsItShouldBe({ pair, trust }: Held): boolean {
  const certificate = new X509Certificate(pair.certificate);
  return (
    certificate.subjectAltName === `URI:${trust.spiffeId}` &&
    certificate.subject === `OU=${trust.unit}` &&
    certificate.verify(new X509Certificate(trust.signer).publicKey)
  );
}

/** A workload's certificate, on a key that is made here. It is renewed at half its life, and when the CA changes. */
export class CertificateKeeper extends EventEmitter<{ change: [Held]; due: [] }> {
  readonly #control: ControlClient;
  readonly #stop: AbortSignal;
  #pair: KeyPair | undefined;
  #trust: Trust | undefined;
  #isOld = true;

  constructor(control: ControlClient, stop: AbortSignal) {
    super();
    this.#control = control;
    this.#stop = stop;
    // One for each secret that Envoy asks for.
    this.setMaxListeners(0);
    void this.#follow();
    void this.#keepRenewing();
  }

  get held(): Held | undefined {
    return this.#pair && this.#trust && { pair: this.#pair, trust: this.#trust };
  }

  async #follow(): Promise<void> {
    while (!this.#stop.aborted) {
      await this.#control.persist('reach the control plane', async () => {
        let hasHeard = false;
        try {
          for await (const message of this.#control.stream(WATCH_TRUST, new Uint8Array())) {
            hasHeard = true;
            this.#trust = JSON.parse(String(message));
            this.#announce();
            this.emit('due');
          }
        } catch (error) {
          if (!hasHeard) throw error;
        }
      });
      await this.#pause();
    }
  }

  async #keepRenewing(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    while (!this.#stop.aborted) {
      const { held } = this;
      if (!this.#trust || (held && !this.#isOld && isAsItShouldBe(held))) {
        await once(this, 'due');
        continue;
      }
      const { csr, key } = await createSigningRequest();
      const chain = await this.#control.persist('get a certificate', async () =>
        parseChain(await this.#control.call(CREATE_CERTIFICATE, encodeCertificateAsk(csr))),
      );
      this.#pair = { certificate: chain.slice(0, -1).join(''), key };
      this.#control.certificate = this.#pair;
      this.#isOld = false;
      this.#announce();
      // A little early, by chance, so that proxies that started together do not all renew together.
      const life = Date.parse(new X509Certificate(this.#pair.certificate).validTo) - Date.now();
      clearTimeout(timer);
      timer = setTimeout(() => this.#age(), Math.min(life * (0.5 - 0.02 * Math.random()), LONGEST_TIMER_MS)).unref();
      await this.#pause();
    }
  }

  #age(): void {
    this.#isOld = true;
    this.emit('due');
  }

  #announce(): void {
    const { held } = this;
    if (held) this.emit('change', held);
  }

  #pause(): Promise<void> {
    return sleep(BETWEEN_RENEWALS_MS, undefined, { ref: false });
  }
}
