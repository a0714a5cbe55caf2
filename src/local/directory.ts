// A connection takes one of the answers of the cluster's DNS and of kube-proxy, at random.
import type { HostPort } from '../base/address.ts';
import type { Database } from '../base/database.ts';
import { behind, lookUp } from '../mesh/directory.ts';

const anyOf = <Item>(items: readonly Item[]): Item | undefined => items[Math.floor(Math.random() * items.length)];

/** What a name means to a pod of `namespace`: an address, or the name that is left to look up outside the cluster. */
export function resolveInCluster(db: Database, name: string, namespace: string): string {
  return anyOf(lookUp(db, name, namespace)) as string;
}

/** One ready endpoint, if `destination` is a Service's address. Any other destination stays as it is. */
export function balance(db: Database, destination: HostPort): HostPort {
  const found = behind(db, destination);
  if (!found) return destination;
  const { name, namespace } = found.service.metadata;
  const endpoint = anyOf(found.endpoints);
  if (!endpoint) throw new Error(`Service ${name}.${namespace} has no ready endpoint for port ${destination.port}`);
  return endpoint;
}
