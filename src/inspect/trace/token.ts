// One JSON Web Token, checked as Envoy checks it. No message shows the token.
import { constants, createHmac, createPublicKey, type JsonWebKey, verify } from 'node:crypto';
import { isObject } from '../../envoy/json.ts';
import { usableKeys } from '../../envoy/jwks.ts';
import type { Envoy, JsonObject } from '../../envoy/types.ts';
import { NO_KEYS } from '../../generate/security/jwt.ts';
import { quote } from '../../resources/report.ts';

export type Provider = Envoy<'envoy.extensions.filters.http.jwt_authn.v3.JwtProvider'>;

export interface Flaw {
  readonly kind: 'missing' | 'issuer' | 'audience' | 'other';
  /** Follows "the token". */
  readonly flaw: string;
}

export interface Checked {
  readonly claims: JsonObject;
  /** The keys are not at hand, so the signature was taken on trust. */
  readonly isAssumed: boolean;
}

const CLOCK_SKEW_SECONDS = 60;
const KEY_TYPES: Readonly<Record<string, string>> = { RS: 'RSA', PS: 'RSA', ES: 'EC', Ed: 'OKP', HS: 'oct' };

function decode(part = ''): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(Buffer.from(part, 'base64url').toString());
    return isObject(value) ? (value as JsonObject) : undefined;
  } catch {
    return undefined;
  }
}

function isSignedBy(jwk: JsonWebKey, { alg, kid }: JsonObject, signed: string, signature: Buffer): boolean {
  const [, family = '', bits] = /^(?:(RS|PS|ES|HS)(256|384|512)|(?:EdDSA))$/.exec(String(alg)) ?? [];
  const isRightKey = jwk.kty === KEY_TYPES[alg === 'EdDSA' ? 'Ed' : family] && (jwk.alg ?? alg) === alg;
  if (!isRightKey || (kid && jwk.kid && kid !== jwk.kid)) return false;
  const digest = `sha${bits}`;
  if (family === 'HS')
    return createHmac(digest, Buffer.from(jwk.k ?? '', 'base64url'))
      .update(signed)
      .digest()
      .equals(signature);
  const key = createPublicKey({ key: jwk, format: 'jwk' });
  const padding = family === 'PS' ? constants.RSA_PKCS1_PSS_PADDING : undefined;
  return verify(bits ? digest : null, Buffer.from(signed), { key, padding, dsaEncoding: 'ieee-p1363' }, signature);
}

/** Envoy compares audiences without a scheme or a final slash. */
const plainAudience = (audience: unknown): string => String(audience).replace(/^https?:\/\/|\/$/g, '');

/** `now` is in seconds. */
export function checkToken(token: string, provider: Provider, now: number): Checked | Flaw {
  const parts = token.split('.');
  const [head, claims] = [decode(parts[0]), decode(parts[1])];
  if (parts.length !== 3 || !head || !claims) return { kind: 'other', flaw: 'is not a JWT' };
  const { issuer, audiences, clockSkewSeconds: skew = CLOCK_SKEW_SECONDS } = provider;
  const { iss, exp, nbf, aud = [] } = claims;
  if (issuer && iss !== issuer) return { kind: 'issuer', flaw: `is from ${quote(iss)}, which no rule here names` };
  if (typeof nbf === 'number' && now + skew < nbf) return { kind: 'other', flaw: 'is not valid yet' };
  if (typeof exp === 'number' && exp && now > exp + skew) return { kind: 'other', flaw: 'has expired' };
  if (audiences && ![aud].flat().some((own) => audiences.map(plainAudience).includes(plainAudience(own)))) {
    return { kind: 'audience', flaw: `is for ${quote(aud)}, and not for ${quote(audiences)}` };
  }
  const keys = provider.localJwks?.inlineString;
  if (!keys || keys === NO_KEYS) return { claims, isAssumed: true };
  const signature = Buffer.from(parts[2] ?? '', 'base64url');
  return usableKeys(keys).some((key) => isSignedBy(key, head, `${parts[0]}.${parts[1]}`, signature))
    ? { claims, isAssumed: false }
    : { kind: 'other', flaw: "is not signed by any of its issuer's keys" };
}
