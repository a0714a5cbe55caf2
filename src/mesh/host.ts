import { hostWithin, isWildcard } from '../resources/host.ts';

export {
  CLUSTER_DOMAIN,
  hostWithin,
  isWildcard,
  parseServiceHost,
  qualifyHost,
  serviceHost,
} from '../resources/host.ts';

/** Whether some name fits both. */
export function hostsOverlap(a: string, b: string): boolean {
  return hostWithin(a, b) || hostWithin(b, a);
}

/** The entry for `host` itself, or else for the longest wildcard that covers it. */
export function mostSpecific<Value>(host: string, find: (pattern: string) => Value | undefined): Value | undefined {
  let found = find(host);
  for (let at = isWildcard(host) ? 1 : 0; found === undefined && at <= host.length; at++) {
    found = find(`*${host.slice(at)}`);
  }
  return found;
}
