import { groupBy } from '../../../base/collections.ts';
import { idOf } from '../../../resources/kinds.ts';
import type { AccessPolicy } from '../../../view/security/authorization.ts';
import { requestAuthenticationsFor } from '../../../view/security/selection.ts';
import { callerConditions, enforcedOn } from '../policies.ts';
import type { Rule } from '../rule.ts';
import { listIds, listOf } from '../words.ts';

const readsToken = ({ rules }: AccessPolicy): boolean =>
  rules.flatMap(callerConditions).some(({ field }) => field === 'token');

const allowsAll = ({ action, rules }: AccessPolicy): boolean =>
  action === 'ALLOW' && rules.some(({ from, to, when }) => !from && !to && !when);

/** An external authorizer may be what asks for the token. */
function mayRequireToken(policies: readonly AccessPolicy[]): boolean {
  const isOpen = policies.some(allowsAll);
  return policies.some(
    (each) => each.action === 'CUSTOM' || (readsToken(each) && !(isOpen && each.action === 'ALLOW')),
  );
}

export const tokenNotRequired: Rule = {
  code: 'token-not-required',
  severity: 'warning',
  explanation: `A RequestAuthentication refuses bad tokens, but lets a request without a token by. Only an AuthorizationPolicy
    requires one, and none does on any workload that it selects. Add a policy with requestPrincipals.`,
  *check({ db, proxies }) {
    const pairs = proxies.flatMap((proxy) =>
      requestAuthenticationsFor(db, proxy).map((resource) => ({ resource, proxy })),
    );
    for (const [resource, own] of groupBy(pairs, ({ resource }) => resource)) {
      const { jwtRules } = resource.spec;
      if (!jwtRules || own.some(({ proxy }) => mayRequireToken(enforcedOn(db, proxy)))) continue;
      const policies = enforcedOn(db, own[0].proxy);
      const open = policies.some(readsToken) ? policies.find(allowsAll) : undefined;
      const why = open
        ? `AuthorizationPolicy/${open.namespace}/${open.name} allows every request`
        : 'no AuthorizationPolicy requires one';
      yield {
        object: idOf(resource),
        path: ['spec', 'jwtRules'],
        message: `${idOf(resource)} checks the JWTs of ${listOf(
          jwtRules.map(({ issuer = 'any issuer' }) => issuer),
          3,
        )} on ${listIds(own.map(({ proxy }) => proxy))}, but a request without a token passes: ${why}`,
        help: open
          ? 'remove the rule {} from that policy'
          : 'add an AuthorizationPolicy for the same pods that allows only from.source.requestPrincipals: ["*"]',
      };
    }
  },
};
