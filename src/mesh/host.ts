import { hostWithin, isWildcard } from '../resources/host.ts';

export { hostWithin, isWildcard };

/** The cluster's DNS suffix. */
export const CLUSTER_DOMAIN = 'cluster.local';

/** Whether some name fits both. */
export function hostsOverlap(a: string, b: string): boolean {
  return hostWithin(a, b) || hostWithin(b, a);
}

export function serviceHost(name: string, namespace: string): string {
  return `${name}.${namespace}.svc.${CLUSTER_DOMAIN}`;
}

/** A name without dots, in an object of `namespace`, means the Service of that name there. */
export function qualifyHost(host: string, namespace: string): string {
  return host === '*' || host.includes('.') || host.includes(':') ? host : serviceHost(host, namespace);
}

/** The entry for `host` itself, or else for the longest wildcard that covers it. */
export function mostSpecific<Value>(host: string, find: (pattern: string) => Value | undefined): Value | undefined {
  let found = find(host);
  for (let at = isWildcard(host) ? 1 : 0; found === undefined && at <= host.length; at++) {
    found = find(`*${host.slice(at)}`);
  }
  return found;
}
