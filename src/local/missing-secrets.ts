// The TLS Secrets that the input names but lacks.

import { unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import type { FieldPath, ObjectId } from '../base/diagnostic.ts';
import { tlsBlocksOf } from '../inspect/tls-blocks.ts';
import { selects } from '../mesh/labels.ts';
import { objects } from '../mesh/objects.ts';
import { idOf, objectId, type ResourceOf } from '../resources/kinds.ts';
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

export interface Missing {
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

function ruleReferences(rule: ResourceOf<'DestinationRule'>, proxies: readonly ProxyIdentity[]): Reference[] {
  const { host, workloadSelector } = rule.spec;
  const uses = tlsBlocksOf(rule).filter(({ tls }) => tls.credentialName);
  if (!uses.length) return [];
  // A sidecar takes a Secret only from a rule that selects it.
  const users = proxies.filter(({ role, namespace, labels }) =>
    workloadSelector
      ? namespace === rule.metadata.namespace && selects(workloadSelector.matchLabels, labels)
      : role === 'gateway',
  );
  return uses.map(({ tls, path }) => ({
    name: tls.credentialName,
    authoritySuffices: tls.mode === 'SIMPLE',
    users,
    hosts: [host ?? '*'],
    object: idOf(rule),
    path: [...path, 'credentialName'],
  }));
}

export const hasAuthority = (db: Database, namespace: string, name: string): boolean =>
  objects('Secret').named(db, namespace, `${name}-cacert`) !== undefined;

export function missingSecrets(db: Database, proxies: readonly ProxyIdentity[]): Map<ObjectId, Missing> {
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
