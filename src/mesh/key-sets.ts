// The keys of token issuers that are not written in a policy. A server fetches them; to the compiler they are an input.
import { InputTable } from '../base/input.ts';
import type { Istio } from '../resources/istio.ts';

type JwtRule = Istio<'istio.security.v1beta1.JWTRule'>;

export interface KeySource {
  readonly url: string;
  /** `url` is an OpenID configuration, which says where the keys are. */
  readonly isDiscovery: boolean;
}

/** Each JSON Web Key Set that was fetched, by the `url` of its source. */
export const keySets = new InputTable<string>();

export function keySourceOf({ jwks, jwksUri, issuer = '' }: JwtRule): KeySource | undefined {
  if (jwks) return undefined;
  if (jwksUri) return { url: jwksUri, isDiscovery: false };
  return { url: `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`, isDiscovery: true };
}
