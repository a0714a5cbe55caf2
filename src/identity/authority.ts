import { isIP } from 'node:net';
import { MIXER_IDENTITY } from '../mesh/mixer/address.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { type CaRecord, CaRoll, resumedCa } from './ca-roll.ts';
import { type CertificateRequest, createCertificate, DAY_SECONDS, type KeyPair, signRequest } from './certificate.ts';
import { CONTROL_PLANE_NAME, type Credential, claimOf } from './credential.ts';
import type { MeshCa } from './plugged-ca.ts';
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

function workloadRequest({ spiffeId, unit }: WorkloadSubject, lifetimeSeconds: number): CertificateRequest {
  return {
    subject: { OU: unit },
    names: [{ type: 'url', value: spiffeId }],
    uses: ['server', 'client'],
    lifetimeSeconds,
  };
}

/** How long proxies get to take one step of a change of CA, before the next is sent. */
const LONGEST_STEP_SECONDS = 10;

export class Authority {
  readonly workloadLifetimeSeconds: number;
  readonly roll: CaRoll;
  readonly #control: KeyPair;
  readonly #builtIn: MeshCa;

  /** Without `ca`, the built-in root signs workloads' certificates. With `record`, `changeCa` leads from that to `ca`. */
  constructor({ mesh, control }: Roots, workloadLifetimeSeconds = DAY_SECONDS, ca?: MeshCa, record?: CaRecord) {
    this.workloadLifetimeSeconds = workloadLifetimeSeconds;
    this.#control = control;
    this.#builtIn = { signer: mesh, chain: '', roots: [mesh.certificate] };
    const wanted = ca ?? this.#builtIn;
    this.roll = new CaRoll(
      record ? resumedCa(record, wanted, this.#builtIn) : wanted,
      Math.min(LONGEST_STEP_SECONDS, workloadLifetimeSeconds / 2),
    );
  }

  /** A watcher of the database that reads this hears when it changes. */
  get mesh(): MeshCa {
    return this.roll.current;
  }

  changeCa(next: MeshCa = this.#builtIn): void {
    this.roll.moveTo(next);
  }

  async workloadCertificate(subject: WorkloadSubject): Promise<KeyPair> {
    const { signer, chain } = this.mesh;
    const { certificate, key } = await createCertificate(
      workloadRequest(subject, this.workloadLifetimeSeconds),
      signer,
    );
    return { certificate: certificate + chain, key };
  }

  /** For a key that the workload keeps: its certificate, each one above it, and last all the roots together. */
  async certify(csr: string, subject: WorkloadSubject, wantedSeconds: number, serialStart?: string): Promise<string[]> {
    const { signer, chain, roots } = this.mesh;
    const lifetime = Math.min(wantedSeconds > 0 ? wantedSeconds : Infinity, this.workloadLifetimeSeconds);
    const certificate = await signRequest(csr, { ...workloadRequest(subject, lifetime), serialStart }, signer);
    return [certificate, ...chain.split(/(?=-----BEGIN)/).filter(Boolean), roots.join('')];
  }

  /** What an agent needs to trust the control plane, followed by the mesh's roots. */
  get agentRoots(): string {
    return [this.#control.certificate, ...this.mesh.roots].join('');
  }

  /** Lets a proxy connect as this identity and no other. */
  proxyCredential(identity: ProxyIdentity): Promise<Credential> {
    return credentialFrom(this.#control, 'client', [{ type: 'url', value: claimOf(identity) }], YEAR_SECONDS);
  }

  /** Lets a Mixer that runs alone follow the control plane. */
  mixerCredential(): Promise<Credential> {
    return credentialFrom(this.#control, 'client', [{ type: 'url', value: MIXER_IDENTITY }], 10 * YEAR_SECONDS);
  }
}

/** For the xDS port. It needs only the control plane's root, so it can be made while the input is being read. */
export function serverCredential(
  { control }: Roots,
  hosts: readonly string[] = [CONTROL_PLANE_NAME],
): Promise<Credential> {
  const names = hosts.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }) as const);
  return credentialFrom(control, 'server', names, 10 * YEAR_SECONDS);
}

async function credentialFrom(
  root: KeyPair,
  use: 'client' | 'server',
  names: CertificateRequest['names'],
  lifetimeSeconds: number,
): Promise<Credential> {
  const request = { subject: { CN: `xDS ${use}` }, names, uses: [use], lifetimeSeconds };
  return { ...(await createCertificate(request, root)), root: root.certificate };
}
