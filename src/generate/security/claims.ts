import type { Envoy } from '../../envoy/types.ts';

type MetadataMatcher = Envoy<'envoy.type.matcher.v3.MetadataMatcher'>;
type ValueMatcher = Envoy<'envoy.type.matcher.v3.ValueMatcher'>;

export const JWT_FILTER = 'envoy.filters.http.jwt_authn';
/** Where in its dynamic metadata that filter leaves a token's claims. */
export const JWT_PAYLOAD = 'payload';

export function claimIs(claim: readonly string[], value: ValueMatcher): MetadataMatcher {
  return { filter: JWT_FILTER, path: [JWT_PAYLOAD, ...claim].map((key) => ({ key })), value };
}

/** The claim is such a value, or a list that has one. */
export function claimHas(claim: readonly string[], value: ValueMatcher): MetadataMatcher {
  return claimIs(claim, { orMatch: { valueMatchers: [{ listMatch: { oneOf: value } }, value] } });
}
