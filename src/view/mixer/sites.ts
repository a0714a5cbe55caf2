import { nonEmpty, unique, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { intern, query } from '../../base/query.ts';
import type { MixerRule } from '../../mesh/mixer/model.ts';
import { factsOf, replicaOf, type WorkloadFacts } from '../../mesh/mixer/peers.ts';
import { hasMixerRules, mixerRulesFor } from '../../mesh/mixer/rules.ts';
import { objects } from '../../mesh/objects.ts';
import { spiffeId } from '../../mesh/spiffe.ts';
import type { ResolvedProxy } from '../proxy.ts';
import { ownKey, readsOfRule, type Site, type SiteService } from './site.ts';

/** All that a proxy's part in Mixer depends on. Workloads that the rules cannot tell apart share it. */
export interface MixerView {
  readonly rules: readonly MixerRule[];
  readonly namespace: string;
  readonly isGateway?: boolean;
  readonly own: Readonly<Record<Site['side'], WorkloadFacts>>;
  readonly services: readonly (SiteService & { readonly targetPort: number })[];
}

const readsOfRules = query('mixer reads', (_db, rules: readonly MixerRule[]) =>
  unique(rules.flatMap(readsOfRule)).sort(),
);

function ownFacts(db: Database, proxy: ResolvedProxy, keys: readonly string[]): WorkloadFacts {
  const { name, namespace, ips, labels, serviceAccount, metadata } = proxy;
  const member = objects('Pod').named(db, namespace, name) ?? objects('WorkloadEntry').named(db, namespace, name);
  const replica = member
    ? replicaOf(db, member)
    : { name, ips, workload: { name: metadata.WORKLOAD_NAME ?? name, namespace, labels } };
  const principal = spiffeId(db, namespace, serviceAccount).replace('spiffe://', '');
  const all: WorkloadFacts = { ...factsOf(db, replica, keys), principal, serviceAccount };
  return Object.fromEntries(keys.map((key) => [key, all[key]]));
}

export function mixerViewOf(db: Database, proxy: ResolvedProxy): MixerView | undefined {
  const rules = hasMixerRules(db) ? mixerRulesFor(db, proxy.namespace) : [];
  if (!rules.length) return undefined;
  const own = (side: Site['side']): WorkloadFacts =>
    ownFacts(db, proxy, unique(readsOfRules(db, rules).flatMap((name) => ownKey(name, { side }) ?? [])));
  return intern(db, {
    rules,
    namespace: proxy.namespace,
    isGateway: proxy.role === 'gateway' || undefined,
    own: { inbound: own('inbound'), outbound: own('outbound') },
    services: proxy.targets.map(({ service: { host, name, namespace }, targetPort }) => ({
      host,
      name,
      namespace,
      targetPort,
    })),
  });
}

/** `port` is the workload's own. Without one, an inbound site is for the ports that no service leads to. */
export function siteOf(view: MixerView, side: Site['side'], protocol: Site['protocol'], port?: number): Site {
  const { namespace, isGateway, own, services } = view;
  const site = { namespace, side, protocol, isGateway, own: own[side] };
  if (side === 'outbound') return site;
  const here = services.flatMap(({ targetPort, ...service }) => (targetPort === port ? service : []));
  return { ...site, port, services: nonEmpty(uniqueBy(here, ({ host }) => host)) };
}
