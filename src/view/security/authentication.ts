import { compareText } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { intern } from '../../base/query.ts';
import { keySets, keySourceOf } from '../../mesh/key-sets.ts';
import type { Istio } from '../../resources/istio.ts';
import type { Selectable } from '../patch-selection.ts';
import { placement, requestAuthenticationsFor } from './selection.ts';

export interface TokenRule {
  readonly spec: Istio<'istio.security.v1beta1.JWTRule'>;
  /** The issuer's keys, as written or as last fetched. */
  readonly keys?: string;
}

/** The kinds of token that a proxy checks, by issuer. */
export function tokenRulesOf(db: Database, proxy: Selectable): readonly TokenRule[] | undefined {
  const rules = requestAuthenticationsFor(db, proxy).flatMap((policy) =>
    (policy.spec.jwtRules ?? []).map((spec): TokenRule => {
      const source = keySourceOf(spec);
      const keys = source ? keySets.get(db, source.url) : spec.jwks;
      return { ...from([spec, placement(policy)], { spec }), ...from(field(spec, 'jwks', 'jwksUri'), { keys }) };
    }),
  );
  rules.sort((a, b) => compareText(a.spec.issuer ?? '', b.spec.issuer ?? ''));
  return rules.length ? intern(db, rules) : undefined;
}
