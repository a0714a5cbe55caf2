import type { Database } from '../base/database.ts';
import type { Diagnostic } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import type { Secret } from '../envoy/types.ts';

import type { ProxyIdentity } from '../view/identity.ts';
import type { Authority } from './authority.ts';
import { fileSecret } from './file-secret.ts';
import { refused, type SecretAnswer, storedSecret } from './stored-secret.ts';
import { certificateSecret, MESH_ROOT, OWN_CERTIFICATE, rootsSecret } from './workload-secrets.ts';
import { type WorkloadSubject, workloadSubject } from './workload-subject.ts';

export interface SecretsListener {
  secrets(secrets: readonly Secret[], refusals: readonly Diagnostic[]): void;
  failed(error: unknown): void;
}

/** The secrets of one authenticated stream, kept current: its certificate is renewed at half its life. */
export class ProxySecrets {
  readonly #db: Database;
  readonly #authority: Authority;
  readonly #identity: ProxyIdentity;
  readonly #listener: SecretsListener;
  #stopWatching: (() => void) | undefined;
  #answers: readonly SecretAnswer[] = [];
  #workload: WorkloadSubject | undefined;
  #signer: string | undefined;
  #certificate: Secret | undefined;
  #renewal: NodeJS.Timeout | undefined;

  constructor(db: Database, authority: Authority, identity: ProxyIdentity, listener: SecretsListener) {
    this.#db = db;
    this.#authority = authority;
    this.#identity = identity;
    this.#listener = listener;
  }

  want(names: ReadonlySet<string>, namedByConfig: () => ReadonlySet<string>): void {
    const others = [...names].filter((name) => name !== OWN_CERTIFICATE);
    const named = others.some((name) => name.includes('://')) ? namedByConfig() : new Set<string>();
    const stopEarlier = this.#stopWatching;
    this.#stopWatching = this.#db.watch(
      () => ({
        answers: others.map((name) => this.#answer(name, named)),
        workload: names.has(OWN_CERTIFICATE)
          ? workloadSubject(this.#db, this.#identity.namespace, this.#identity.name)
          : undefined,
        signer: this.#authority.mesh.signer.certificate,
      }),
      ({ answers, workload, signer }) => {
        this.#answers = answers;
        if (!equal(workload, this.#workload) || signer !== this.#signer) this.#issue(workload && { ...workload });
        this.#signer = signer;
        this.#deliver();
      },
    );
    stopEarlier?.();
  }

  close(): void {
    this.#stopWatching?.();
    this.#issue(undefined);
  }

  #answer(name: string, named: ReadonlySet<string>): SecretAnswer {
    const { namespace, role } = this.#identity;
    const secret = name === MESH_ROOT ? rootsSecret(this.#authority.mesh.roots.join('')) : fileSecret(name);
    if (secret) return { secret };
    if (named.has(name)) return storedSecret(this.#db, { namespace, role }, name);
    // An honest proxy does this too, for as long as a listener that was replaced takes to drain.
    return refused('secret-not-named', `"${name}" is not in the config of the proxy that asked for it`, {
      severity: 'info',
    });
  }

  #issue(workload: WorkloadSubject | undefined): void {
    clearTimeout(this.#renewal);
    this.#workload = workload;
    if (!workload) {
      this.#certificate = undefined;
      return;
    }
    this.#authority.workloadCertificate(workload).then(
      (pair) => {
        if (this.#workload !== workload) return;
        this.#certificate = certificateSecret(pair);
        // A little early, by chance, so that proxies that started together do not all renew together.
        const renewAfter = this.#authority.workloadLifetimeSeconds * (0.5 - 0.02 * Math.random());
        this.#renewal = setTimeout(() => this.#issue(workload), renewAfter * 1000);
        this.#deliver();
      },
      (error) => this.#listener.failed(error),
    );
  }

  #deliver(): void {
    if (this.#workload && !this.#certificate) return;
    const secrets = this.#answers.flatMap((answer) => ('secret' in answer ? [answer.secret] : []));
    const refusals = this.#answers.flatMap((answer) => ('refusal' in answer ? [answer.refusal] : []));
    this.#listener.secrets(this.#certificate ? [this.#certificate, ...secrets] : secrets, refusals);
  }
}
