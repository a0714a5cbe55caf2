// The two secrets of the mesh's mutual TLS, by the names that Istio's config gives them.
import type { Secret } from '../envoy/types.ts';
import type { KeyPair } from './certificate.ts';

export const OWN_CERTIFICATE = 'default';
export const MESH_ROOT = 'ROOTCA';

export function certificateSecret({ certificate, key }: KeyPair): Secret {
  const tlsCertificate = { certificateChain: { inlineString: certificate }, privateKey: { inlineString: key } };
  return { name: OWN_CERTIFICATE, tlsCertificate };
}

export function rootsSecret(roots: string): Secret {
  return { name: MESH_ROOT, validationContext: { trustedCa: { inlineString: roots } } };
}
