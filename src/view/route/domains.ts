import { CLUSTER_DOMAIN } from '../../mesh/host.ts';
import { isIp } from '../../mesh/ip.ts';
import type { Service } from '../../mesh/service.ts';

/** An IPv6 address takes brackets in a Host header. */
export const asDomain = (host: string): string => (host.includes(':') ? `[${host}]` : host);

export const hostPort = (host: string, port: number): string => `${asDomain(host)}:${port}`;

/** The names that the DNS search path completes to `host`: `near` in the host's own namespace, `far` anywhere. */
function searchNames(host: string): { readonly far: string[]; readonly near?: { namespace: string; name: string } } {
  const absolute = isIp(host) ? [] : [`${host}.`];
  if (!host.endsWith(`.svc.${CLUSTER_DOMAIN}`)) return { far: absolute };
  const qualified = host.slice(0, host.indexOf('.svc.'));
  const dot = qualified.indexOf('.');
  if (dot < 0) return { far: absolute };
  const near = { namespace: qualified.slice(dot + 1), name: qualified.slice(0, dot) };
  return { far: [...absolute, qualified, `${qualified}.svc`], near };
}

/** The other names by which a pod of `namespace` reaches `host`. */
export function alternativeNames(host: string, namespace: string): string[] {
  const { far, near } = searchNames(host);
  return near?.namespace === namespace ? [...far, near.name] : far;
}

/** A Host header that means a service. */
export interface Domain {
  readonly text: string;
  /** It gives way to a service that really has this name. */
  readonly guessed?: boolean;
  /** The only namespace in which it has that meaning. */
  readonly within?: string;
}

/** With `port`, each name also comes with that port. */
export function domainsOf(service: Service, addresses: readonly string[], port?: number): Domain[] {
  const spell = (name: string, guessed?: boolean, within?: string): Domain[] =>
    (port === undefined ? [asDomain(name)] : [asDomain(name), hostPort(name, port)]).map((text) => ({
      text,
      guessed,
      within,
    }));
  const names = [service, ...(service.aliases ?? [])].flatMap(({ host }) => {
    const { far, near } = searchNames(host);
    return [
      ...spell(host),
      ...far.flatMap((name) => spell(name, true)),
      ...(near ? spell(near.name, true, near.namespace) : []),
    ];
  });
  const isHeadless = service.resolution === 'passthrough' && service.registry === 'kubernetes';
  const pods = isHeadless ? names.map(({ text, within }) => ({ text: `*.${text}`, within })) : [];
  return [...names, ...pods, ...addresses.flatMap((address) => spell(address))];
}
