/** The cluster's DNS suffix. */
export const CLUSTER_DOMAIN = 'cluster.local';

export const isWildcard = (host: string): boolean => host.startsWith('*');

/** Whether every name that `host` stands for is one that `pattern` stands for. */
export function hostWithin(host: string, pattern: string): boolean {
  if (!isWildcard(pattern)) return host === pattern;
  return (isWildcard(host) ? host.slice(1) : host).endsWith(pattern.slice(1));
}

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
