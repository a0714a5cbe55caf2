import { unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import type { Diagnostic, FieldPath, ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import { selfSignedCertificate } from '../identity/self-signed.ts';
import { selects } from '../mesh/labels.ts';
import { objects } from '../mesh/objects.ts';
import type { Istio } from '../resources/istio.ts';
import { type Change, idOf, objectId, type ResourceOf } from '../resources/kinds.ts';
import type { ProxyIdentity } from '../view/identity.ts';

/** One use of a TLS Secret. It is looked for in the namespace of each proxy that uses it. */
interface Reference {
  readonly name: string | undefined;
  readonly users: readonly ProxyIdentity[];
  readonly hosts: readonly string[];
  readonly object: ObjectId;
  readonly path: FieldPath;
  /** A client that only checks the server needs no more than `NAME-cacert`. */
  readonly authoritySuffices?: boolean;
}

interface ClientTls {
  readonly tls: Istio<'istio.networking.v1alpha3.ClientTLSSettings'> | undefined;
  readonly path: FieldPath;
}

interface Missing {
  readonly name: string;
  readonly namespace: string;
  readonly hosts: string[];
  readonly first: Reference;
}

function gatewayReferences(gateway: ResourceOf<'Gateway'>, proxies: readonly ProxyIdentity[]): Reference[] {
  const users = proxies.filter(({ role, labels }) => role === 'gateway' && selects(gateway.spec.selector, labels));
  return (gateway.spec.servers ?? []).flatMap(({ tls, hosts = [] }, at) => {
    if (tls?.mode !== 'SIMPLE' && tls?.mode !== 'MUTUAL' && tls?.mode !== 'OPTIONAL_MUTUAL') return [];
    const use = {
      users,
      hosts: hosts.map((host) => host.replace(/^.*\//, '')),
      object: gateway.loweredFrom?.object ?? idOf(gateway),
    };
    const path = ['spec', 'servers', at, 'tls'];
    return [
      { ...use, name: tls.credentialName, path: gateway.loweredFrom?.path ?? [...path, 'credentialName'] },
      ...(tls.credentialNames ?? []).map((name, index) => ({
        ...use,
        name,
        path: [...path, 'credentialNames', index],
      })),
    ];
  });
}

function inPolicy(policy: Istio<'istio.networking.v1alpha3.TrafficPolicy'> | undefined, path: FieldPath): ClientTls[] {
  const byPort = policy?.portLevelSettings ?? [];
  return [
    { tls: policy?.tls, path },
    ...byPort.map(({ tls }, at) => ({ tls, path: [...path, 'portLevelSettings', at] })),
  ];
}

function ruleReferences(rule: ResourceOf<'DestinationRule'>, proxies: readonly ProxyIdentity[]): Reference[] {
  const { host, workloadSelector, trafficPolicy, subsets = [] } = rule.spec;
  const uses = [
    ...inPolicy(trafficPolicy, ['spec', 'trafficPolicy']),
    ...subsets.flatMap((subset, at) => inPolicy(subset.trafficPolicy, ['spec', 'subsets', at, 'trafficPolicy'])),
  ].filter(({ tls }) => tls?.credentialName);
  if (!uses.length) return [];
  // A sidecar takes a Secret only from a rule that selects it.
  const users = proxies.filter(({ role, namespace, labels }) =>
    workloadSelector
      ? namespace === rule.metadata.namespace && selects(workloadSelector.matchLabels, labels)
      : role === 'gateway',
  );
  return uses.map(({ tls, path }) => ({
    name: tls?.credentialName,
    authoritySuffices: tls?.mode === 'SIMPLE',
    users,
    hosts: [host ?? '*'],
    object: idOf(rule),
    path: [...path, 'tls', 'credentialName'],
  }));
}

const hasAuthority = (db: Database, namespace: string, name: string): boolean =>
  objects('Secret').named(db, namespace, `${name}-cacert`) !== undefined;

function missingSecrets(db: Database, proxies: readonly ProxyIdentity[]): Map<ObjectId, Missing> {
  const references = [
    ...objects('Gateway')
      .all(db)
      .flatMap((gateway) => gatewayReferences(gateway, proxies)),
    ...objects('DestinationRule')
      .all(db)
      .flatMap((rule) => ruleReferences(rule, proxies)),
  ];
  const missing = new Map<ObjectId, Missing>();
  for (const reference of references) {
    const { name, users, hosts } = reference;
    // Such as `configmap://`, which is no Secret.
    if (!name || name.includes('/')) continue;
    for (const namespace of unique(users.map((user) => user.namespace))) {
      if (objects('Secret').named(db, namespace, name)) continue;
      if (reference.authoritySuffices && hasAuthority(db, namespace, name)) continue;
      const id = objectId('Secret', namespace, name);
      const known = missing.get(id) ?? { name, namespace, hosts: [], first: reference };
      missing.set(id, {
        ...known,
        hosts: unique([...known.hosts, ...hosts.map((host) => (host === '*' ? 'localhost' : host))]),
      });
    }
  }
  return missing;
}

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
