import { present } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { field, fieldOfEach, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy, Filter, HttpFilter } from '../../envoy/types.ts';
import type { TokenRule } from '../../view/security/authentication.ts';
import type { AccessPolicy, Action, Authorization, Reading } from '../../view/security/authorization.ts';
import { CUSTOM_STAT_PREFIX, httpAuthorizer, tcpAuthorizer } from './external.ts';
import { jwtFilter } from './jwt.ts';
import { type Layer, MATCHES_NOTHING, type RbacPolicy, rbacPolicy } from './rule.ts';
import { NO_AUTHORIZER_SUFFIX, ruleName } from './rule-name.ts';

type Rbac = Envoy<'envoy.config.rbac.v3.RBAC'>;
type RbacConfig = Pick<
  Envoy<'envoy.extensions.filters.http.rbac.v3.RBAC'>,
  'rules' | 'shadowRules' | 'shadowRulesStatPrefix'
>;

/** A filter of either layer. */
type Step = Pick<Filter & HttpFilter, 'name' | 'typedConfig'>;

const RBAC_FILTER = { http: 'envoy.filters.http.rbac', tcp: 'envoy.filters.network.rbac' };
const ENVOY_ACTION = { ALLOW: undefined, DENY: 'DENY', AUDIT: 'LOG', CUSTOM: 'DENY' } as const;
/** By the action of the rules in dry run. istiod names ALLOW where there are none. */
const DRY_RUN_STAT_PREFIX: Partial<Record<Action, string>> = {
  ALLOW: 'istio_dry_run_allow_',
  DENY: 'istio_dry_run_deny_',
};

const namedRules = query(
  'RBAC policies',
  (_db, policy: AccessPolicy, reading: Reading, layer: Layer): readonly (readonly [string, RbacPolicy])[] => {
    const made = policy.rules.length
      ? policy.rules.map((rule) => rbacPolicy(rule, policy, reading, layer))
      : [MATCHES_NOTHING];
    return present(made.map((each, at) => each && ([ruleName(policy, at), from(policy, each)] as const)));
  },
);

function rulesOf(
  db: Database,
  policies: readonly AccessPolicy[],
  reading: Reading,
  layer: Layer,
  suffix = '',
): Rbac | undefined {
  const [first] = policies;
  if (!first) return undefined;
  const named = policies.flatMap((policy) => namedRules(db, policy, reading, layer));
  return {
    ...from(fieldOfEach(policies, 'action'), { action: ENVOY_ACTION[first.action] }),
    policies: named.length ? Object.fromEntries(named.map(([name, each]) => [name + suffix, each])) : undefined,
  };
}

function rbacFilter(config: RbacConfig, policies: readonly AccessPolicy[], layer: Layer): Step {
  return from(policies, {
    name: RBAC_FILTER[layer],
    typedConfig:
      layer === 'http'
        ? any('envoy.extensions.filters.http.rbac.v3.RBAC', config)
        : any('envoy.extensions.filters.network.rbac.v3.RBAC', { ...config, statPrefix: 'tcp.' }),
  });
}

/** The filter for the policies of one action, which must all have the same. */
const localFilter = query(
  'RBAC filter',
  (db, policies: readonly AccessPolicy[], reading: Reading, layer: Layer): Step => {
    const tried = policies.filter(({ isDryRun }) => isDryRun);
    const config = {
      rules: rulesOf(
        db,
        policies.filter(({ isDryRun }) => !isDryRun),
        reading,
        layer,
      ),
      shadowRules: rulesOf(db, tried, reading, layer),
      shadowRulesStatPrefix: DRY_RUN_STAT_PREFIX[tried[0]?.action ?? 'ALLOW'],
    };
    return rbacFilter(config, policies, layer);
  },
);

function localFilters(db: Database, { policies, reading }: Authorization, layer: Layer): Step[] {
  return (['AUDIT', 'DENY', 'ALLOW'] as const)
    .map((action) => policies.filter((policy) => policy.action === action))
    .flatMap((own) => (own.length ? localFilter(db, own, reading, layer) : []));
}

function customFilters(db: Database, authorization: Authorization, layer: Layer): Step[] {
  const { reading, authorizer } = authorization;
  const policies = authorization.policies.filter(({ action }) => action === 'CUSTOM');
  // An HTTP service cannot be asked about a connection.
  if (!policies.length || (layer === 'tcp' && authorizer?.protocol === 'http')) return [];
  const rules = rulesOf(db, policies, reading, layer, authorizer ? '' : NO_AUTHORIZER_SUFFIX);
  const filters = authorizer
    ? [
        rbacFilter({ shadowRules: rules, shadowRulesStatPrefix: CUSTOM_STAT_PREFIX }, policies, layer),
        from(policies, (layer === 'http' ? httpAuthorizer : tcpAuthorizer)(authorizer, RBAC_FILTER[layer])),
      ]
    : [rbacFilter({ rules }, policies, layer)];
  return from(field(authorization, 'authorizer'), filters);
}

/** In Envoy's order: the external service, the token check, then audit, deny and allow. */
export function httpSecurityFilters(
  db: Database,
  authorization: Authorization | undefined,
  tokenRules: readonly TokenRule[] | undefined,
  isGateway: boolean,
): HttpFilter[] {
  const tokens = tokenRules ? [jwtFilter(db, tokenRules, isGateway)] : [];
  if (!authorization) return tokens;
  return [...customFilters(db, authorization, 'http'), ...tokens, ...localFilters(db, authorization, 'http')];
}

export function tcpSecurityFilters(db: Database, authorization: Authorization | undefined): Filter[] {
  return authorization ? [...customFilters(db, authorization, 'tcp'), ...localFilters(db, authorization, 'tcp')] : [];
}
