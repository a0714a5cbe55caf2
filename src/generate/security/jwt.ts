import { unique } from '../../base/collections.ts';
import { field, fieldOfEach, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy, HttpFilter } from '../../envoy/types.ts';
import type { TokenRule } from '../../view/security/authentication.ts';
import { ANY_PATH } from '../route/match.ts';
import { JWT_FILTER, JWT_PAYLOAD } from './claims.ts';

type Provider = Envoy<'envoy.extensions.filters.http.jwt_authn.v3.JwtProvider'>;
type Requirement = Envoy<'envoy.extensions.filters.http.jwt_authn.v3.JwtRequirement'>;

const UNOWNED_MODULUS =
  '0xObjM0UvS_oaazjpEYlAbwctEJ4L8pH3OuTb7qth7gUwqet-EzQB4dgFdvSdMgrLnSncQGRjpEYz3F3viIbH-3EN3TxSlPNviHxeOdyiBVfumN8dMxbLvVJUpfNOnvmMxJcl-8NNjAwcOjk4otSALaYgYYyOPyvKtgVdrQr-FoubWX4yrjxW-MJ2-7OBeepUUNOsVwGV23YX03sVkkyvY3otRflkBcY3_HKpBxJl9wk2GyOShN4_PNUF9-vwfnvOXMbCDX-w4PTef4geeb_GiT40YCKHTKMSPVanGRn5GExIWmki-mmqh94-mPTJyBR74ShspL3BxPZitDL574T1w';

/** Envoy takes no empty key set. This is the key that istiod sends for want of any; its private half was discarded. */
export const NO_KEYS = JSON.stringify({ keys: [{ kty: 'RSA', e: 'AQAB', n: UNOWNED_MODULUS }] }, null, 2);

function provider(rule: TokenRule, reroutes: boolean): Provider {
  const { spec, keys = NO_KEYS } = rule;
  const spaceDelimitedClaims = unique(['permission', 'scope', ...(spec.spaceDelimitedClaims ?? [])]).sort();
  return from(field(rule, 'spec'), {
    ...from(field(spec, 'issuer'), { issuer: spec.issuer }),
    ...from(field(spec, 'audiences'), { audiences: spec.audiences }),
    ...from(field(rule, 'keys'), { localJwks: { inlineString: keys } }),
    ...from(field(spec, 'forwardOriginalToken'), { forward: spec.forwardOriginalToken }),
    fromHeaders: spec.fromHeaders?.map((header) => from(header, { name: header.name, valuePrefix: header.prefix })),
    ...from(field(spec, 'fromParams'), { fromParams: spec.fromParams }),
    ...from(field(spec, 'fromCookies'), { fromCookies: spec.fromCookies }),
    ...from(field(spec, 'outputPayloadToHeader'), { forwardPayloadHeader: spec.outputPayloadToHeader }),
    payloadInMetadata: JWT_PAYLOAD,
    ...from(field(spec, 'spaceDelimitedClaims'), { normalizePayloadInMetadata: { spaceDelimitedClaims } }),
    claimToHeaders: spec.outputClaimToHeaders?.map((copy) =>
      from(copy, { headerName: copy.header, claimName: copy.claim }),
    ),
    clearRouteCache: reroutes || undefined,
  });
}

/** No token is needed, but one that is sent must be good. Where providers read the same place, one of them suffices. */
function requirement(names: readonly string[]): Requirement {
  const good = names.map((providerName) => ({ providerName }));
  const goodOrMissing = good.map((each) => ({ requiresAny: { requirements: [each, { allowMissing: {} }] } }));
  const [only, second] = goodOrMissing;
  if (only && !second) return only;
  return { requiresAny: { requirements: [...good, { requiresAll: { requirements: goodOrMissing } }] } };
}

/** A gateway `reroutes` after the check, since its routes may match on claims. */
export const jwtFilter = query('JWT filter', (_db, rules: readonly TokenRule[], reroutes: boolean): HttpFilter => {
  const providers = Object.fromEntries(rules.map((rule, at) => [`origins-${at}`, provider(rule, reroutes)]));
  return from(fieldOfEach(rules, 'spec'), {
    name: JWT_FILTER,
    typedConfig: any('envoy.extensions.filters.http.jwt_authn.v3.JwtAuthentication', {
      providers,
      rules: [{ match: ANY_PATH, requires: requirement(Object.keys(providers)) }],
      bypassCorsPreflight: true,
    }),
  });
});
