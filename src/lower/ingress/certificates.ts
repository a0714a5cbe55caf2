// Which certificate an Ingress has for each host. A gateway reads only its own namespace, so it is given copies.
import type { Database } from '../../base/database.ts';
import { field, type Origin, type Source } from '../../base/origin.ts';
import type { IngressTls } from '../../resources/ingress.ts';
import { idOf, type ResourceOf } from '../../resources/kinds.ts';
import { objects } from '../../resources/objects.ts';
import type { AlbSettings } from './alb/settings.ts';
import type { Served } from './classes.ts';
import { lowered } from './lowered.ts';
import { ANY_HOST, type Ingress, wildcardOver } from './paths.ts';

export interface Certificate {
  readonly secretName: string;
  /** Absent if the Ingress's namespace has none. The gateway's is then searched, as it is by istiod. */
  readonly secret?: ResourceOf<'Secret'>;
  /** The Ingress did not ask for TLS; its class offers it. */
  readonly isDefault?: boolean;
  readonly origin: Origin;
  readonly source: Source;
}

const KEYS = {
  certificate: ['tls.crt', 'tls.key', 'tls.ocsp-staple', 'cert', 'key'],
  authority: ['ca.crt', 'ca.crl'],
};

/** Under a name that no user's Secret can have, and with no more keys than its use needs. */
export function copyOf(
  secret: ResourceOf<'Secret'>,
  use: keyof typeof KEYS,
  namespace: string,
  origin: Origin,
): ResourceOf<'Secret'> {
  const { metadata, type, data = {} } = secret;
  const name = `ingress:${metadata.namespace}:${metadata.name}:${use === 'authority' ? 'client-cacert' : 'server'}`;
  const kept = Object.fromEntries(Object.entries(data).filter(([key]) => KEYS[use].includes(key)));
  return lowered('Secret', { name, namespace }, origin, { type, data: kept });
}

/** For the hosts that `spec.tls` names, and for those of `routed` that it covers. */
export function certificatesOf(
  db: Database,
  ingress: Ingress,
  { dialect, defaultCertificate }: Served,
  routed: readonly string[],
  alb: AlbSettings | undefined,
): Map<string, Certificate> {
  const { metadata, spec } = ingress;
  const object = idOf(ingress);
  const certificate = (written: string | undefined, path: Origin['path'], source: Source): Certificate => {
    // The other controllers have a certificate of their own for this, or find one in AWS.
    const secretName = written || defaultCertificate || `${metadata.name}-tls`;
    const secret =
      written || !defaultCertificate ? objects('Secret').named(db, metadata.namespace, secretName) : undefined;
    return { secretName, secret, origin: { object, path }, source };
  };
  const found = new Map<string, Certificate>();
  (spec.tls ?? []).forEach((entry: IngressTls, at) => {
    if (!entry.secretName && !dialect && !defaultCertificate) return;
    const own = certificate(entry.secretName, ['spec', 'tls', at, 'secretName'], field(entry, 'secretName', 'hosts'));
    for (const host of entry.hosts?.length ? entry.hosts : [ANY_HOST]) if (!found.has(host)) found.set(host, own);
  });
  const listens = alb?.listeners.some(({ isSecure }) => isSecure);
  const unnamed = listens
    ? ([...found.values()][0] ?? certificate(undefined, ['metadata', 'annotations'], alb?.source))
    : undefined;
  const offered = defaultCertificate ? { ...certificate(undefined, ['spec'], undefined), isDefault: true } : undefined;
  const named = new Map(found);
  for (const host of routed) {
    const covering =
      named.get(host) ?? named.get(wildcardOver(host) ?? ANY_HOST) ?? named.get(ANY_HOST) ?? unnamed ?? offered;
    if (covering) found.set(host, covering);
  }
  return found;
}
