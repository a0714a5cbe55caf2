import type { Database } from '../base/database.ts';
import type { Diagnostic, ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import { selfSignedCertificate } from '../identity/self-signed.ts';
import { objects } from '../mesh/objects.ts';
import type { Change } from '../resources/kinds.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { hasAuthority, type Missing, missingSecrets } from './missing-secrets.ts';

async function standIn(id: ObjectId, { name, namespace, hosts }: Missing, asAuthority: boolean): Promise<Change> {
  const { certificate, key } = await selfSignedCertificate(hosts);
  const data = {
    'tls.crt': btoa(certificate),
    'tls.key': btoa(key),
    ...(asAuthority && { 'ca.crt': btoa(certificate) }),
  };
  const resource = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name, namespace },
    type: 'kubernetes.io/tls',
    data,
  } as const;
  return { type: 'put', id, kind: 'Secret', resource };
}

/** Self-signed Secrets for those that the input names but lacks, as manifests kept in git usually do. */
export class StandInSecrets {
  /** The hosts of each stand-in in force. */
  readonly #hosts = new Map<ObjectId, readonly string[]>();

  /** The changes to apply along with those that `db` has just taken. `db` holds the user's objects alone. */
  async reconcile(
    db: Database,
    proxies: readonly ProxyIdentity[],
    report: (diagnostic: Diagnostic) => void,
  ): Promise<Change[]> {
    const missing = missingSecrets(db, proxies);
    const changes: Change[] = [];
    for (const id of this.#hosts.keys()) {
      if (missing.has(id)) continue;
      this.#hosts.delete(id);
      if (!objects('Secret').get(db, id)) changes.push({ type: 'delete', id, kind: 'Secret' });
    }
    for (const [id, secret] of missing) {
      const { name, namespace, hosts, first } = secret;
      report({
        code: 'stand-in-secret',
        severity: 'warning',
        message: `the Secret ${namespace}/${name} is not in the input, so a self-signed certificate stands in for it`,
        help: 'add the Secret to use your own certificate',
        object: first.object,
        path: first.path,
      });
      if (equal(this.#hosts.get(id), hosts)) continue;
      this.#hosts.set(id, hosts);
      changes.push(await standIn(id, secret, !hasAuthority(db, namespace, name)));
    }
    return changes;
  }
}
