import { chunkFilter } from '../base/chunks.ts';
import { unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { field, from } from '../base/origin.ts';
import { firewall, intern } from '../base/query.ts';
import { type Labels, pickLabels } from '../mesh/labels.ts';
import { objects } from '../mesh/objects.ts';
import { resolvesByDns, type Service } from '../mesh/service.ts';
import { meshSettings } from '../mesh/settings.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import { commonScope } from './common-view.ts';
import { type LocalitySetting, PREFERRED_LABELS, parsePriority } from './locality-policy.ts';
import type { ResolvedProxy } from './proxy.ts';
import { type Scope, scopeServices } from './scope.ts';

/** Where a client is, as far as that can change which endpoints it gets. */
export interface Place {
  readonly locality?: string;
  /** Only those that some `failoverPriority` compares. */
  readonly labels?: Labels;
  readonly node?: string;
  readonly network?: string;
  /** The only networks whose endpoints it wants, if it says. */
  readonly visibleNetworks?: readonly string[];
}

const priorityLabels = (setting: LocalitySetting | undefined): string[] =>
  setting?.failoverPriority?.map((item) => parsePriority(item).label) ?? [];

function rulePriorityLabels({ spec }: ResourceOf<'DestinationRule'>): string[] {
  return [spec, ...(spec.subsets ?? [])]
    .flatMap(({ trafficPolicy }) => [trafficPolicy, ...(trafficPolicy?.portLevelSettings ?? [])])
    .flatMap((policy) => priorityLabels(policy?.loadBalancer?.localityLbSetting));
}

const rulesWithPriorities = objects('DestinationRule').index((rule) => (rulePriorityLabels(rule).length ? [''] : []));

const sensitiveToPlace = chunkFilter(({ nodeLocal, prefer }: Service) => Boolean(nodeLocal || prefer));

const resolvedByDns = chunkFilter<Service>(resolvesByDns);

type Among = 'all' | 'resolved by DNS';

// Each thing that is left out of a place lets more proxies share their endpoints. The node would part nearly all.
const whatMatters = firewall('placeFacts', (db, scope: Scope, among: Among) => {
  const services = among === 'all' ? scopeServices(db, scope) : resolvedByDns(scopeServices(db, scope));
  if (among !== 'all' && !services.length) return undefined;
  const sensitive = sensitiveToPlace(services);
  return {
    node: sensitive.some(({ nodeLocal }) => nodeLocal),
    labels: unique([
      ...priorityLabels(meshSettings(db).localityLbSetting),
      ...rulesWithPriorities(db, '').flatMap(rulePriorityLabels),
      ...sensitive.flatMap(({ prefer }) => (prefer ? PREFERRED_LABELS[prefer] : [])),
    ]),
  };
});

/** A proxy's place with respect to some of the services that it sees. */
export function placeOf(db: Database, proxy: ResolvedProxy, among: Among): Place {
  const matters = whatMatters(db, commonScope(db, proxy.scope), among);
  if (!matters) return ANYWHERE;
  const { node, labels } = matters;
  const { NODE_NAME, NETWORK, REQUESTED_NETWORK_VIEW } = proxy.metadata;
  return intern(db, {
    ...from(field(proxy, 'locality'), { locality: proxy.locality }),
    ...from(field(proxy.labels, ...labels), { labels: pickLabels(proxy.labels, labels) }),
    node: node ? NODE_NAME : undefined,
    network: NETWORK || undefined,
    visibleNetworks: REQUESTED_NETWORK_VIEW ? REQUESTED_NETWORK_VIEW.split(',') : undefined,
  });
}

export const ANYWHERE: Place = {};

/** The part of a place that one cluster's endpoints depend on. For most, that is none of it. */
export function narrowPlace(place: Place, service: Service, setting: LocalitySetting | undefined): Place {
  if (!setting && !service.nodeLocal && !place.network && !place.visibleNetworks) return ANYWHERE;
  return {
    ...place,
    locality: setting && place.locality,
    labels: setting && pickLabels(place.labels ?? {}, priorityLabels(setting)),
    node: service.nodeLocal ? place.node : undefined,
  };
}
