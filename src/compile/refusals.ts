import { compareText, unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { InputTable } from '../base/input.ts';
import { mayCheck } from '../mesh/mixer/rules.ts';
import { rootNamespace } from '../mesh/settings.ts';
import { idOf, type Refusal, type Resource, type ResourceOf } from '../resources/kinds.ts';
import { attaches, attachmentOf, type Selectable } from '../view/patch-selection.ts';
import { attachmentOfPolicy } from '../view/security/selection.ts';

const POLICY_KINDS = ['AuthorizationPolicy', 'PeerAuthentication', 'RequestAuthentication'] as const;

export const isPolicy = (resource: Resource): resource is ResourceOf<(typeof POLICY_KINDS)[number]> =>
  (POLICY_KINDS as readonly string[]).includes(resource.kind);

/** The objects whose latest version was refused. */
export const refusals = new InputTable<Refusal>((a, b) => compareText(idOf(a.partial), idOf(b.partial)));

const refusalsIn = refusals.index(({ partial }) =>
  partial.kind === 'EnvoyFilter' || partial.kind === 'rule' || isPolicy(partial) ? [partial.metadata.namespace] : [],
);

/** Whether an EnvoyFilter, a security policy or a check of Mixer's is for this proxy. No other kind is. */
export function selectsProxy(db: Database, resource: Resource | undefined, proxy: Selectable): boolean {
  if (resource?.kind === 'EnvoyFilter') return attaches(db, attachmentOf(resource), proxy);
  if (resource?.kind === 'rule')
    return [rootNamespace(db), proxy.namespace].includes(resource.metadata.namespace) && mayCheck(db, resource);
  return resource !== undefined && isPolicy(resource) && attaches(db, attachmentOfPolicy(resource), proxy);
}

/** The refused EnvoyFilters and policies that are for this proxy, by what could be read of them. */
export function refusalsFor(db: Database, proxy: Selectable): Refusal[] {
  return unique([rootNamespace(db), proxy.namespace])
    .flatMap((namespace) => refusalsIn(db, namespace))
    .filter(({ partial }) => selectsProxy(db, partial, proxy));
}
