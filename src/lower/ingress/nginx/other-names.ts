import { ingressHost } from '../../../resources/ingress-shapes.ts';
import type { Annotations } from '../annotations.ts';
import { FLAG, listOf } from '../formats.ts';
import { type Ingress, ruleHostsOf } from '../paths.ts';

/** A host that serves what the host `of` does, or redirects to it. A host with rules of its own does neither. */
export interface OtherName {
  readonly host: string;
  readonly of: string;
  readonly redirects: boolean;
}

const HOSTS = listOf({ wanted: 'a host name', parse: (text) => (ingressHost(text) ? undefined : text) }, /[,\s]/);

export function otherNamesOf(ingress: Ingress, annotations: Annotations): OtherName[] {
  const aliases = annotations.read('server-alias', HOSTS) ?? [];
  const redirects = annotations.read('from-to-www-redirect', FLAG);
  if (!aliases.length && !redirects) return [];
  const hosts = ruleHostsOf(ingress).filter((host) => host !== '*');
  const twinOf = (host: string): string => (host.startsWith('www.') ? host.slice(4) : `www.${host}`);
  return [
    ...hosts.slice(0, 1).flatMap((of) => aliases.map((host) => ({ host, of, redirects: false }))),
    ...hosts.flatMap((of) => (redirects && !of.startsWith('*') ? [{ host: twinOf(of), of, redirects }] : [])),
  ];
}
