import type { Database } from '../base/database.ts';
import type { Diagnostic } from '../base/diagnostic.ts';
import { query } from '../base/query.ts';
import type { Secret } from '../envoy/types.ts';
import { objects } from '../mesh/objects.ts';
import { idOf, type ResourceOf } from '../resources/kinds.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { flawOfCa, flawOfPair } from './secret-flaws.ts';

/** A secret, or why the proxy does not get it. */
export type SecretAnswer = { readonly secret: Secret } | { readonly refusal: Diagnostic };

export type Requester = Pick<ProxyIdentity, 'namespace' | 'role'>;

const SCHEME = 'kubernetes://';
const CA_SUFFIX = '-cacert';

/** A generic Secret's keys come first, as in Istio. */
const SPELLINGS = [
  { certificate: 'cert', key: 'key', staple: undefined, ca: 'cacert', crl: 'crl' },
  { certificate: 'tls.crt', key: 'tls.key', staple: 'tls.ocsp-staple', ca: 'ca.crt', crl: 'ca.crl' },
] as const;

export function refused(code: string, message: string, details: Partial<Diagnostic> = {}): SecretAnswer {
  return { refusal: { code, severity: 'warning', message, ...details } };
}

/** The secret `kubernetes://[NAMESPACE/]NAME`. A proxy gets only its own namespace's, and only a gateway gets keys. */
export const storedSecret = query('storedSecret', (db: Database, proxy: Requester, name: string): SecretAnswer => {
  if (!name.startsWith(SCHEME))
    return refused('secret-refused', `"${name}" is not a kind of secret that glassmesh serves`);
  const [first = '', second] = name.slice(SCHEME.length).split('/');
  const [namespace, secretName] = second === undefined ? [proxy.namespace, first] : [first, second];
  const wantsCa = secretName.endsWith(CA_SUFFIX);
  if (namespace !== proxy.namespace) {
    return refused(
      'secret-refused',
      `a proxy in ${proxy.namespace} may not read the Secret ${namespace}/${secretName}`,
      {
        help: `put the Secret in ${proxy.namespace}, the namespace of the proxy`,
      },
    );
  }
  if (!wantsCa && proxy.role !== 'gateway') {
    return refused('secret-refused', `a sidecar may not read the key in the Secret ${namespace}/${secretName}`, {
      help: 'originate mutual TLS at an egress gateway, or mount the files and name them in clientCertificate and privateKey',
    });
  }
  const baseName = wantsCa ? secretName.slice(0, -CA_SUFFIX.length) : secretName;
  const stored = objects('Secret').named(db, namespace, secretName) ?? objects('Secret').named(db, namespace, baseName);
  if (stored) return wantsCa ? trustedCa(name, stored) : keyAndCertificate(name, stored);
  return refused('secret-missing', `a credentialName needs the Secret ${namespace}/${baseName}, which does not exist`, {
    help: `create it in ${namespace}, the namespace of the proxy`,
  });
});

function bytesOf({ data }: ResourceOf<'Secret'>, key: string | undefined): { inlineBytes: string } | undefined {
  const inlineBytes = key && data?.[key];
  return inlineBytes ? { inlineBytes } : undefined;
}

function keyAndCertificate(name: string, stored: ResourceOf<'Secret'>): SecretAnswer {
  for (const keys of SPELLINGS) {
    const [certificateChain, privateKey, ocspStaple] = [keys.certificate, keys.key, keys.staple].map((key) =>
      bytesOf(stored, key),
    );
    if (!certificateChain || !privateKey) continue;
    const flaw = flawOfPair(certificateChain.inlineBytes, privateKey.inlineBytes);
    return flaw
      ? unusable(stored, flaw)
      : { secret: { name, tlsCertificate: { certificateChain, privateKey, ocspStaple } } };
  }
  return incomplete(stored, '"tls.crt" and "tls.key", or "cert" and "key"');
}

function trustedCa(name: string, stored: ResourceOf<'Secret'>): SecretAnswer {
  for (const keys of SPELLINGS) {
    const trustedCa = bytesOf(stored, keys.ca);
    if (!trustedCa) continue;
    const flaw = flawOfCa(trustedCa.inlineBytes);
    return flaw
      ? unusable(stored, flaw)
      : { secret: { name, validationContext: { trustedCa, crl: bytesOf(stored, keys.crl) } } };
  }
  return incomplete(stored, '"ca.crt" or "cacert"');
}

function incomplete(stored: ResourceOf<'Secret'>, needed: string): SecretAnswer {
  const filled = Object.keys(stored.data ?? {}).filter((key) => bytesOf(stored, key));
  const found = filled.length ? filled.map((key) => JSON.stringify(key)).join(', ') : 'no data';
  return unusable(stored, `it needs ${needed}, but has ${found}`);
}

function unusable(stored: ResourceOf<'Secret'>, reason: string): SecretAnswer {
  return refused(
    'secret-unusable',
    `${stored.loweredFrom ? `a Secret of ${stored.loweredFrom.object}` : idOf(stored)} cannot be used: ${reason}`,
    {
      note: 'a proxy that has an earlier version of it keeps that',
      ...(stored.loweredFrom ?? { object: idOf(stored), path: ['metadata', 'name'] }),
    },
  );
}
