import type { Database } from '../../base/database.ts';
import type { Authority } from '../../identity/authority.ts';
import type { MeshCa } from '../../identity/plugged-ca.ts';
import { MIXER_IDENTITY } from '../../mesh/mixer/address.ts';
import { policyOf, type Update } from '../../mixer/policy.ts';

/** The longest wait that a timer takes. */
const LONGEST_WAIT_MS = 2 ** 31 - 1;

/** Sends one replica the policy and a certificate, now and whenever they change. Returns the way to stop. */
export function feed(
  db: Database,
  authority: Authority,
  send: (update: Update) => void,
  onFailure: (error: unknown) => void,
): () => void {
  let renewal: NodeJS.Timeout | undefined;
  let latest = 0;
  async function certify(ca: MeshCa): Promise<void> {
    const turn = ++latest;
    clearTimeout(renewal);
    renewal = setTimeout(renew, Math.min(authority.workloadLifetimeSeconds * 500, LONGEST_WAIT_MS), ca).unref();
    const pair = await authority.workloadCertificate({ spiffeId: MIXER_IDENTITY, unit: 'mixer' });
    if (turn === latest) send({ credential: { ...pair, root: ca.roots.join('') } });
  }
  const renew = (ca: MeshCa): void => void certify(ca).catch(onFailure);
  const stops = [
    db.watch(
      () => policyOf(db),
      (policy) => send({ policy }),
    ),
    db.watch(() => authority.mesh, renew),
  ];
  return () => {
    latest++;
    clearTimeout(renewal);
    for (const stop of stops) stop();
  };
}
