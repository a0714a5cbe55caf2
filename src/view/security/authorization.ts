import { unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { intern, query, setting } from '../../base/query.ts';
import { targetOf } from '../../mesh/objects.ts';
import { meshSettings } from '../../mesh/settings.ts';
import type { Istio, IstioEnum } from '../../resources/istio.ts';
import type { ResourceOf } from '../../resources/kinds.ts';
import type { Selectable } from '../patch-selection.ts';
import { metadataFlag } from '../proxy.ts';
import { type Authorizer, authorizerNamed } from './authorizer.ts';
import { authorizationPoliciesFor, placement } from './selection.ts';

export type Action = IstioEnum<'istio.security.v1beta1.AuthorizationPolicy.Action'>;
export type AccessRule = Istio<'istio.security.v1beta1.Rule'>;

export interface AccessPolicy {
  readonly name: string;
  readonly namespace: string;
  readonly action: Action;
  readonly isDryRun: boolean;
  readonly rules: readonly AccessRule[];
}

/** How the whole mesh reads the values in a rule. */
export interface Reading {
  /** The mesh's own, and then its aliases. */
  readonly trustDomains: readonly string[];
  readonly everySpelling: boolean;
}

/** All that a proxy's authorization filters depend on. Workloads with the same policies share it. */
export interface Authorization {
  readonly policies: readonly AccessPolicy[];
  readonly reading: Reading;
  /** Whom the CUSTOM policies ask. Without one, what they match is denied. */
  readonly authorizer?: Authorizer;
}

const DRY_RUN = 'istio.io/dry-run';

const readingOf = setting('reading of rules', (db): Reading => {
  const mesh = meshSettings(db);
  return {
    ...from(field(mesh, 'trustDomain', 'trustDomainAliases'), {
      trustDomains: [mesh.trustDomain, ...(mesh.trustDomainAliases ?? [])],
    }),
    everySpelling: targetOf(db).everySpelling,
  };
});

export const accessPolicy = query('access policy', (_db, policy: ResourceOf<'AuthorizationPolicy'>): AccessPolicy => {
  const { metadata, spec } = policy;
  const { annotations = {} } = metadata;
  return from(placement(policy), {
    ...from(field(metadata, 'name', 'namespace'), { name: metadata.name, namespace: metadata.namespace }),
    ...from(field(spec, 'action'), { action: spec.action ?? 'ALLOW' }),
    ...from(field(annotations, DRY_RUN), { isDryRun: metadataFlag({ metadata: annotations }, DRY_RUN) }),
    ...from(field(spec, 'rules'), { rules: spec.rules ?? [] }),
  });
});

/** The providers that some policies name. A workload can have only one. */
export const providersOf = (policies: readonly ResourceOf<'AuthorizationPolicy'>[]): string[] =>
  unique(policies.flatMap(({ spec }) => spec.provider?.name ?? []));

export function authorizationOf(db: Database, proxy: Selectable): Authorization | undefined {
  const policies = authorizationPoliciesFor(db, proxy);
  if (!policies.length) return undefined;
  const [provider, rival] = providersOf(policies);
  const found = provider !== undefined && rival === undefined ? authorizerNamed(db, provider) : undefined;
  return intern(db, {
    policies: policies.map((policy) => accessPolicy(db, policy)),
    reading: readingOf(db),
    ...from(
      policies.map(({ spec }) => spec.provider),
      { authorizer: found && 'host' in found ? found : undefined },
    ),
  });
}
