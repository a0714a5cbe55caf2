import type { ProxyIdentity } from '../view/identity.ts';
import type { KeyPair } from './certificate.ts';

/** The name in the control plane's own certificate, whatever address it is reached at. */
export const CONTROL_PLANE_NAME = 'xds.glassmesh.invalid';

/** One end's certificate for xDS, with the root that the other end's must come from. */
export interface Credential extends KeyPair {
  readonly root: string;
}

/** All of an identity that decides whose config and whose keys a proxy gets. A credential is good for one claim. */
export function claimOf({ role, namespace, name, serviceAccount, ips }: ProxyIdentity): string {
  return `glassmesh://proxy/${[role, namespace, name, serviceAccount, ...ips].map(encodeURIComponent).join('/')}`;
}

/** `subjectAltNames` is of a verified client certificate, as Node's TLS gives it. */
export function provesIdentity(subjectAltNames: string, identity: ProxyIdentity): boolean {
  return subjectAltNames === `URI:${claimOf(identity)}`;
}
