// What the rules about security policies share.
import { byIdentity } from '../../base/cached.ts';
import { groupBy, unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { FieldPath, ObjectId } from '../../base/diagnostic.ts';
import { rbacPolicy } from '../../generate/security/rule.ts';
import { isTcp } from '../../mesh/protocol.ts';
import { idOf, type ResourceOf } from '../../resources/kinds.ts';
import { gatewayLayout } from '../../view/gateway.ts';
import { gatewayListeners } from '../../view/listener/gateway.ts';
import { inboundViewOf } from '../../view/listener/inbound.ts';
import { portLimitsOf } from '../../view/listener/port-limits.ts';
import type { ResolvedProxy } from '../../view/proxy.ts';
import { type AccessPolicy, type AccessRule, accessPolicy } from '../../view/security/authorization.ts';
import { authorizationPoliciesFor } from '../../view/security/selection.ts';
import { judge } from '../trace/rbac-match.ts';
import type { Survey } from './survey.ts';

export interface PolicyUse {
  readonly object: ObjectId;
  readonly resource: ResourceOf<'AuthorizationPolicy'>;
  readonly policy: AccessPolicy;
  readonly proxies: readonly ResolvedProxy[];
}

/** The AuthorizationPolicies that select some proxy. */
export const policyUses = byIdentity(({ db, proxies }: Survey): readonly PolicyUse[] => {
  const pairs = proxies.flatMap((proxy) =>
    authorizationPoliciesFor(db, proxy).map((resource) => ({ resource, proxy })),
  );
  return [...groupBy(pairs, ({ resource }) => resource)].map(([resource, own]) => ({
    object: idOf(resource),
    resource,
    policy: accessPolicy(db, resource),
    proxies: own.map(({ proxy }) => proxy),
  }));
});

export const enforcedOn = (db: Database, proxy: ResolvedProxy): AccessPolicy[] =>
  authorizationPoliciesFor(db, proxy)
    .map((resource) => accessPolicy(db, resource))
    .filter(({ isDryRun, action }) => !isDryRun && action !== 'AUDIT');

/** A list of values that says something about the caller, under `from` or under `when`. */
export interface CallerCondition {
  readonly field: 'principals' | 'namespaces' | 'serviceAccounts' | 'token';
  readonly isNegated: boolean;
  readonly values: readonly string[];
  /** Within the rule. */
  readonly path: FieldPath;
}

const FIELDS: Readonly<Record<string, CallerCondition['field']>> = {
  principals: 'principals',
  namespaces: 'namespaces',
  serviceaccounts: 'serviceAccounts',
  requestprincipals: 'token',
  'source.principal': 'principals',
  'source.namespace': 'namespaces',
  'source.serviceAccount': 'serviceAccounts',
};

export function callerConditions({ from = [], when = [] }: AccessRule): CallerCondition[] {
  const lists = [
    ...from.flatMap(({ source = {} }, at) =>
      Object.entries(source).map(([name, values]) => ({
        field: FIELDS[name.replace(/^not/, '').toLowerCase()],
        values,
        path: ['from', at, 'source', name],
      })),
    ),
    ...when.flatMap((condition, at) =>
      (['values', 'notValues'] as const).map((name) => ({
        field: condition.key?.startsWith('request.auth.') ? ('token' as const) : FIELDS[condition.key ?? ''],
        values: condition[name],
        path: ['when', at, name],
      })),
    ),
  ];
  return lists.flatMap(({ field, values, path }) =>
    field && values ? [{ field, values, path, isNegated: String(path.at(-1)).startsWith('not') }] : [],
  );
}

const PLAIN_READING = { trustDomains: [], everySpelling: false };

/** Whether some request to this port can match a rule. */
export function reachesPort(rule: AccessRule, policy: AccessPolicy, port: number): boolean {
  const when = rule.when?.filter(({ key }) => key === 'destination.port');
  const { permissions } = rbacPolicy({ to: rule.to, when }, { ...policy, action: 'DENY' }, PLAIN_READING, 'tcp') ?? {};
  return judge({ orRules: { rules: permissions } }, { port }).holds !== false;
}

export const needsHttp = (rule: AccessRule, policy: AccessPolicy): boolean =>
  !rbacPolicy(rule, { ...policy, action: 'ALLOW' }, PLAIN_READING, 'tcp');

/** A port on which a proxy applies policies. */
export interface GuardedPort {
  readonly port: number;
  readonly isTcp: boolean;
  /** Whether callers have a certificate there. */
  readonly identity: 'always' | 'maybe' | 'never';
}

const IDENTITY = { STRICT: 'always', PERMISSIVE: 'maybe', DISABLE: 'never' } as const;

export function guardedPorts(db: Database, proxy: ResolvedProxy): GuardedPort[] {
  if (proxy.role === 'sidecar') {
    return inboundViewOf(db, proxy).ports.flatMap(({ served, targetPort, mtls }) =>
      served ? [{ port: targetPort, isTcp: isTcp(served.port.protocol), identity: IDENTITY[mtls] }] : [],
    );
  }
  return gatewayListeners(db, proxy.client, gatewayLayout(db, proxy).groups, portLimitsOf(db, proxy)).flatMap(
    ({ port, chains }) =>
      chains.flatMap((chain): GuardedPort[] => {
        const to = 'forward' in chain ? chain.forward.to : undefined;
        if (to && 'cluster' in to && to.bySni) return [];
        const mode = chain.tls?.mode ?? '';
        return [
          {
            port,
            isTcp: to !== undefined,
            identity: mode === 'OPTIONAL_MUTUAL' ? 'maybe' : mode.endsWith('MUTUAL') ? 'always' : 'never',
          },
        ];
      }),
  );
}

export function portsText(ports: readonly number[]): string {
  const all = unique(ports).sort((a, b) => a - b);
  return `port${all.length > 1 ? 's' : ''} ${all.join(', ')}`;
}
