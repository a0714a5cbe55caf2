export const isWildcard = (host: string): boolean => host.startsWith('*');

/** Whether every name that `host` stands for is one that `pattern` stands for. */
export function hostWithin(host: string, pattern: string): boolean {
  if (!isWildcard(pattern)) return host === pattern;
  return (isWildcard(host) ? host.slice(1) : host).endsWith(pattern.slice(1));
}
