export const isWildcard = (host: string): boolean => host.startsWith('*');

/** Whether every name that `host` stands for is one that `pattern` stands for. */
export function hostWithin(host: string, pattern: string): boolean {
  if (!isWildcard(pattern)) return host === pattern;
  return (isWildcard(host) ? host.slice(1) : host).endsWith(pattern.slice(1));
}

/** The cluster's DNS suffix. */
export const CLUSTER_DOMAIN = 'cluster.local';
const SERVICE_SUFFIX = `.svc.${CLUSTER_DOMAIN}`;

export function serviceHost(name: string, namespace: string): string {
  return `${name}.${namespace}${SERVICE_SUFFIX}`;
}

/** A name without dots, in an object of `namespace`, means the Service of that name there. */
export function qualifyHost(host: string, namespace: string): string {
  return host === '*' || host.includes('.') || host.includes(':') ? host : serviceHost(host, namespace);
}

/** The name and namespace of the Kubernetes Service that would have this host. */
export function parseServiceHost(host: string): { readonly name: string; readonly namespace: string } | undefined {
  const dot = host.indexOf('.');
  const end = host.length - SERVICE_SUFFIX.length;
  if (host.indexOf('.', dot + 1) !== end || end < 0 || !host.endsWith(SERVICE_SUFFIX)) return undefined;
  return { name: host.slice(0, dot), namespace: host.slice(dot + 1, end) };
}

/** Whether a header's name is that of the request's host. */
export const isAuthority = (name: string): boolean => /^(host|:authority)$/i.test(name);
