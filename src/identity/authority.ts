import type { ProxyIdentity } from '../view/identity.ts';
import { createCertificate, DAY_SECONDS, type Issuer, issuerOf, type KeyPair } from './certificate.ts';
import { CONTROL_PLANE_NAME, type Credential, claimOf } from './credential.ts';
import type { WorkloadSubject } from './workload-subject.ts';

/** Two roots, so that a workload's certificate opens no xDS stream and a proxy's credential calls no workload. */
export interface Roots {
  readonly mesh: KeyPair;
  readonly control: KeyPair;
}

const YEAR_SECONDS = 365 * DAY_SECONDS;

export async function createRoots(): Promise<Roots> {
  const root = (CN: string): Promise<KeyPair> =>
    createCertificate({
      subject: { O: 'glassmesh', CN },
      names: [],
      uses: ['signing'],
      lifetimeSeconds: 10 * YEAR_SECONDS,
    });
  const [mesh, control] = await Promise.all([root('Mesh root'), root('Control plane root')]);
  return { mesh, control };
}

export class Authority {
  /** What workloads trust, in PEM. */
  readonly meshRoot: string;
  readonly workloadLifetimeSeconds: number;
  readonly #controlRoot: string;
  readonly #issuers: Promise<Record<keyof Roots, Issuer>>;

  constructor({ mesh, control }: Roots, workloadLifetimeSeconds = DAY_SECONDS) {
    this.meshRoot = mesh.certificate;
    this.workloadLifetimeSeconds = workloadLifetimeSeconds;
    this.#controlRoot = control.certificate;
    this.#issuers = Promise.all([issuerOf(mesh), issuerOf(control)]).then(([mesh, control]) => ({ mesh, control }));
  }

  async workloadCertificate({ spiffeId, unit }: WorkloadSubject): Promise<KeyPair> {
    return createCertificate(
      {
        subject: { OU: unit },
        names: [{ type: 'url', value: spiffeId }],
        uses: ['server', 'client'],
        lifetimeSeconds: this.workloadLifetimeSeconds,
      },
      (await this.#issuers).mesh,
    );
  }

  /** Lets a proxy connect as this identity and no other. */
  proxyCredential(identity: ProxyIdentity): Promise<Credential> {
    return this.#credential('client', { type: 'url', value: claimOf(identity) }, YEAR_SECONDS);
  }

  serverCredential(): Promise<Credential> {
    return this.#credential('server', { type: 'dns', value: CONTROL_PLANE_NAME }, 10 * YEAR_SECONDS);
  }

  async #credential(
    use: 'client' | 'server',
    name: { type: 'url' | 'dns'; value: string },
    lifetimeSeconds: number,
  ): Promise<Credential> {
    const request = { subject: { CN: `xDS ${use}` }, names: [name], uses: [use], lifetimeSeconds };
    return { ...(await createCertificate(request, (await this.#issuers).control)), root: this.#controlRoot };
  }
}
