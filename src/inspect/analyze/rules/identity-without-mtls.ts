import { groupBy, present } from '../../../base/collections.ts';
import type { Database } from '../../../base/database.ts';
import { hasMixerRules } from '../../../mesh/mixer/rules.ts';
import { decidingPolicy } from '../../../mesh/peer-authentication.ts';
import { idOf } from '../../../resources/kinds.ts';
import type { ResolvedProxy } from '../../../view/proxy.ts';
import type { AccessPolicy, AccessRule } from '../../../view/security/authorization.ts';
import { tlsUses } from '../client-tls.ts';
import { checksForKnownCallers } from '../mixer.ts';
import {
  type CallerCondition,
  callerConditions,
  enforcedOn,
  guardedPorts,
  policyUses,
  portsText,
  reachesPort,
} from '../policies.ts';
import type { Finding, Rule } from '../rule.ts';
import type { Survey } from '../survey.ts';
import { listIds, listOf } from '../words.ts';

interface Place {
  readonly proxy: ResolvedProxy;
  readonly port: number;
}

const identityConditions = (rule: AccessRule): CallerCondition[] =>
  callerConditions(rule).filter(({ field }) => field !== 'token');

function needsIdentity(rule: AccessRule): boolean {
  const asks = (part: AccessRule): boolean => identityConditions(part).some(({ isNegated }) => !isNegated);
  return asks({ when: rule.when }) || (rule.from?.every((each) => asks({ from: [each] })) ?? false);
}

/** Whether the workload's policies keep out every caller without an identity anyway. */
function refusesAnonymous(db: Database, proxy: ResolvedProxy): boolean {
  const allows = enforcedOn(db, proxy).filter(({ action }) => action === 'ALLOW');
  return allows.length > 0 && allows.every(({ rules }) => rules.every(needsIdentity));
}

const placesText = (places: readonly Place[]): string =>
  `${portsText(places.map(({ port }) => port))} of ${listIds(places.map(({ proxy }) => proxy))}`;

function diagnose(
  survey: Survey,
  policy: AccessPolicy,
  rule: AccessRule,
  proxies: readonly ResolvedProxy[],
): Pick<Finding, 'message' | 'help'> | undefined {
  const { db } = survey;
  const places = proxies
    .flatMap((proxy) => guardedPorts(db, proxy).map((each) => ({ ...each, proxy })))
    .filter(({ port }) => reachesPort(rule, policy, port));
  const deciders = (some: readonly Place[]): string =>
    listOf(present(some.map(({ proxy, port }) => decidingPolicy(db, proxy.namespace, proxy.labels, port))).map(idOf));
  const plain = places.filter(({ identity, proxy }) => identity === 'never' && proxy.role === 'sidecar');
  if (plain.length) {
    return {
      message: `${deciders(plain)} turns mTLS off (DISABLE) on ${placesText(plain)}, and a caller in plaintext has no identity`,
      help: `set ${deciders(plain)} to STRICT, or match by ipBlocks or requestPrincipals`,
    };
  }
  if (places.length && places.every(({ identity }) => identity === 'never')) {
    return {
      message: `the clients of a gateway have none without mTLS, and ${placesText(places)} asks for no certificate`,
      help: 'match by remoteIpBlocks or requestPrincipals, or give the server the TLS mode MUTUAL or ISTIO_MUTUAL',
    };
  }
  const optional = places.filter(({ identity, proxy }) => identity === 'maybe' && proxy.role === 'sidecar');
  const downgrade = tlsUses(survey).find(
    (use) =>
      use.mode === 'DISABLE' && optional.some(({ proxy, port }) => proxy.id === use.server.id && port === use.port),
  );
  if (downgrade) {
    return {
      message: `${downgrade.object} (DISABLE) has callers send plaintext to ${placesText([{ proxy: downgrade.server, port: downgrade.port }])}, and then they have no identity`,
      help: `remove the tls block from ${downgrade.object}, so that they use mTLS`,
    };
  }
  const keepsOut = identityConditions(rule).some(({ isNegated }) => isNegated === (policy.action === 'ALLOW'));
  const open = keepsOut ? optional.filter(({ proxy }) => !refusesAnonymous(db, proxy)) : [];
  if (!open.length) return undefined;
  return {
    message: `mTLS is PERMISSIVE on ${placesText(open)}, so a caller that it keeps out gets in by sending plaintext, which has no identity`,
    help: deciders(open)
      ? `set ${deciders(open)} to STRICT`
      : 'add a PeerAuthentication with mtls.mode STRICT for those pods',
  };
}

function* mixerFindings({ db, proxies }: Survey): Generator<Finding> {
  const exposed = hasMixerRules(db)
    ? proxies.filter((proxy) => proxy.role === 'sidecar' && !refusesAnonymous(db, proxy))
    : [];
  const open = exposed.flatMap((proxy) =>
    guardedPorts(db, proxy)
      .filter(({ identity }) => identity === 'maybe' || identity === 'never')
      .flatMap(({ port }) => checksForKnownCallers(db, proxy, port).map((object) => ({ object, proxy, port }))),
  );
  for (const [object, places] of groupBy(open, (each) => each.object)) {
    yield {
      object,
      path: ['spec', 'match'],
      message: `${object} goes by the caller's identity or labels, but ${placesText(places)} takes plaintext, which has neither and so is not checked`,
      help: 'add a PeerAuthentication with mtls.mode STRICT for those pods',
    };
  }
}

export const identityWithoutMtls: Rule = {
  code: 'identity-without-mtls',
  severity: 'warning',
  explanation: `A rule asks for the caller's principal, namespace or service account, which only mutual TLS tells, on a port
    where traffic is or may be plaintext. Without mutual TLS the condition never matches. Under PERMISSIVE, a caller can step
    round a rule that keeps it out by sending plaintext. Make the port STRICT.`,
  *check(survey) {
    yield* mixerFindings(survey);
    for (const { object, policy, proxies } of policyUses(survey)) {
      if (policy.action === 'AUDIT') continue;
      for (const [at, rule] of policy.rules.entries()) {
        const [first] = identityConditions(rule);
        const found = first && diagnose(survey, policy, rule, proxies);
        if (!found) continue;
        const message = `rule ${at} of ${object} goes by the caller's identity (${first.field}), but ${found.message}`;
        yield { object, path: ['spec', 'rules', at, ...first.path], cause: found.message, message, help: found.help };
      }
    }
  },
};
