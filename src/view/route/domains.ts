import { CLUSTER_DOMAIN } from '../../mesh/host.ts';
import { isIp } from '../../mesh/ip.ts';
import type { Service } from '../../mesh/service.ts';

/** An IPv6 address takes brackets in a Host header. */
export const asDomain = (host: string): string => (host.includes(':') ? `[${host}]` : host);

export const hostPort = (host: string, port: number): string => `${asDomain(host)}:${port}`;

/** The other names by which a pod of `namespace` reaches `host`: the absolute one, and those of its DNS search path. */
export function alternativeNames(host: string, namespace: string): string[] {
  const absolute = isIp(host) ? [] : [`${host}.`];
  if (!host.endsWith(`.svc.${CLUSTER_DOMAIN}`)) return absolute;
  const qualified = host.slice(0, host.indexOf('.svc.'));
  const dot = qualified.indexOf('.');
  if (dot < 0) return absolute;
  return qualified.slice(dot + 1) === namespace
    ? [...absolute, qualified.slice(0, dot), `${qualified}.svc`, qualified]
    : [...absolute, qualified, `${qualified}.svc`];
}

export interface Domains {
  readonly all: readonly string[];
  /** The guessed ones, which give way to a service that really has that name. */
  readonly guessed: readonly string[];
}

/** Every Host header that means this service. With `port`, each also comes with that port. */
export function domainsOf(service: Service, addresses: readonly string[], namespace: string, port?: number): Domains {
  const spell = (names: readonly string[]): string[] =>
    port === undefined ? names.map(asDomain) : names.flatMap((name) => [asDomain(name), hostPort(name, port)]);
  const hosts = [service.host, ...(service.aliases ?? []).map(({ host }) => host)];
  const guesses = hosts.map((host) => spell(alternativeNames(host, namespace)));
  const names = hosts.flatMap((host, at) => [...spell([host]), ...(guesses[at] ?? [])]);
  const isHeadless = service.resolution === 'passthrough' && service.registry === 'kubernetes';
  return {
    all: [...names, ...(isHeadless ? names.map((name) => `*.${name}`) : []), ...spell(addresses)],
    guessed: guesses.flat(),
  };
}
