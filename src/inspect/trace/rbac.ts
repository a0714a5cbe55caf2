import { present } from '../../base/collections.ts';
import type { Envoy, JsonObject } from '../../envoy/types.ts';
import { CUSTOM_PREFIX, NO_AUTHORIZER_SUFFIX, parseRuleName } from '../../generate/security/rule-name.ts';
import type { Decision } from './filter.ts';
import type { Hop } from './hop.ts';
import { type Attempt, type Rbac, type Trial, tryPolicies } from './rbac-match.ts';

export type RbacConfig = Envoy<'envoy.extensions.filters.http.rbac.v3.RBAC'>;
export type Layer = 'http' | 'network';

const MISSES_SHOWN = 3;

export function attemptOf(hop: Hop, layer: Layer): Attempt {
  const { terminated, source, destination, sni } = hop;
  const request = layer === 'http' ? hop.request : undefined;
  return {
    principal: terminated?.principal ?? (terminated?.certificate && 'unknown'),
    subject: terminated?.subject,
    source,
    remote: request ? hop.remote : source,
    destination: destination.host,
    port: destination.port,
    sni,
    request,
    metadata: request ? request.metadata : hop.metadata,
  };
}

function titleOf({ name, policy }: Trial): string {
  const rule = parseRuleName(name);
  if (!rule) return `the policy ${JSON.stringify(name)}`;
  return policy.permissions?.[0]?.notRule?.any ? rule.object : `rule ${rule.index} of ${rule.object}`;
}

function whyNot(trial: Trial): string {
  if (trial.policy.permissions?.[0]?.notRule?.any) return `${titleOf(trial)} has no rules`;
  return `${titleOf(trial)} ${trial.isExcluded ? 'excludes' : 'does not take'} ${trial.fact.replace(/,$/, '')}`;
}

function enforce(rules: Rbac, attempt: Attempt, refusal: number): Decision {
  const { action = 'ALLOW' } = rules;
  const what = attempt.request ? 'the request' : 'the connection';
  const trials = tryPolicies(rules, attempt);
  const [match, doubt] = [true, undefined].map((holds) => trials.find((trial) => trial.holds === holds));
  if (match) {
    const verb = { ALLOW: 'allows', DENY: 'denies', LOG: 'audits' }[action];
    const cause = match.name.endsWith(NO_AUTHORIZER_SUFFIX) ? ', whose provider cannot be used' : '';
    return {
      says: `${verb} ${what} by ${titleOf(match)}${cause}`,
      source: match.policy,
      status: action === 'DENY' ? refusal : undefined,
    };
  }
  if (action === 'LOG') return {};
  if (doubt) {
    const says = `may deny ${what}: ${titleOf(doubt)} depends on ${doubt.fact}, which is not known`;
    return { says, source: [doubt.tests, doubt.policy], uncertain: true };
  }
  if (action === 'DENY') return { says: `has no DENY rule that matches ${what}` };
  const none = attempt.request ? 'it has no rule' : 'rules with HTTP conditions allow nothing on a TCP port';
  const more = trials.length > MISSES_SHOWN ? `; nor do ${trials.length - MISSES_SHOWN} more` : '';
  const shown = trials.slice(0, MISSES_SHOWN);
  return {
    says: `denies ${what}, since no ALLOW rule matches: ${shown.map(whyNot).join('; ') || none}${more}`,
    source: shown.map(({ tests, policy }) => [tests, policy]),
    status: refusal,
  };
}

/** Shadow rules enforce nothing, and leave their result for the filters after them. */
function rehearse(rules: Rbac, prefix: string, attempt: Attempt): Decision & { readonly marks: JsonObject } {
  const trials = tryPolicies(rules, attempt);
  const match = trials.find(({ holds }) => holds) ?? trials.find(({ holds }) => holds === undefined);
  const { says, source, status } = enforce(rules, attempt, 403);
  const marks = {
    [`${prefix}shadow_engine_result`]: status ? 'denied' : 'allowed',
    ...(match && { [`${prefix}shadow_effective_policy_id`]: match.name }),
  };
  if (!trials[0]?.name.startsWith(CUSTOM_PREFIX)) return { says: says && `in a dry run, ${says}`, source, marks };
  if (!match) return { says: 'has no CUSTOM rule that matches', marks };
  return {
    says: `${match.holds ? 'leaves' : 'may leave'} the decision to an external service by ${titleOf(match)}`,
    source,
    marks,
  };
}

export function decideRbac(hop: Hop, config: RbacConfig, layer: Layer): Decision | undefined {
  const { rules, shadowRules, shadowRulesStatPrefix = '' } = config;
  if (config.matcher)
    return { says: 'has a matcher that is not evaluated, and may refuse the request', uncertain: true };
  const attempt = attemptOf(hop, layer);
  const real = rules && enforce(rules, attempt, layer === 'http' ? 403 : hop.failure);
  const shadow = shadowRules && rehearse(shadowRules, shadowRulesStatPrefix, attempt);
  if (!shadow) return real;
  const name = `envoy.filters.${layer}.rbac`;
  const metadata = { ...attempt.metadata, [name]: { ...(attempt.metadata?.[name] as JsonObject), ...shadow.marks } };
  return {
    ...real,
    says: present([real?.says, shadow.says]).join('; ') || undefined,
    source: [real?.source, shadow.source],
    changes: attempt.request ? { request: { ...attempt.request, metadata } } : { metadata },
  };
}
