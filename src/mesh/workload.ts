import { byText } from '../base/cached.ts';
import type { Database } from '../base/database.ts';
import { field, from, type Source } from '../base/origin.ts';
import { query } from '../base/query.ts';
import type { Istio } from '../resources/istio.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import { SYSTEM_NAMESPACE } from '../resources/kinds.ts';
import type { Labels } from './labels.ts';
import { objects } from './objects.ts';
import { meshSettings } from './settings.ts';
import { spiffeId } from './spiffe.ts';

type Pod = ResourceOf<'Pod'>;
export type WorkloadEntrySpec = Istio<'istio.networking.v1alpha3.WorkloadEntry'>;

/** What clients know of whatever is behind an endpoint. A string that is not known is empty. */
export interface Workload {
  /** The Deployment or the like, not the replica. */
  readonly name: string;
  readonly namespace: string;
  /** With the topology labels. */
  readonly labels: Labels;
  /** `region/zone/subzone`. */
  readonly locality: string;
  readonly network: string;
  readonly node: string;
  /** `istio` if it takes the mesh's mutual TLS. */
  readonly tlsMode: string;
  readonly identity: string;
  readonly weight?: number;
}

export const CLUSTER_ID = 'Kubernetes';

export const TOPOLOGY = {
  network: 'topology.istio.io/network',
  cluster: 'topology.istio.io/cluster',
  region: 'topology.kubernetes.io/region',
  zone: 'topology.kubernetes.io/zone',
  subzone: 'topology.istio.io/subzone',
  node: 'kubernetes.io/hostname',
} as const;

const TLS_MODE = 'security.istio.io/tlsMode';
const WORKLOAD_NAME = 'service.istio.io/workload-name';
const LOCALITY_LABELS = ['topology.istio.io/locality', 'istio-locality'] as const;
const OLD_REGION = 'failure-domain.beta.kubernetes.io/region';
const OLD_ZONE = 'failure-domain.beta.kubernetes.io/zone';

export function splitLocality(locality: string): [region: string, zone: string, subzone: string] {
  const [region = '', zone = '', subzone = ''] = locality.split('/');
  return [region, zone, subzone];
}

interface Place {
  readonly locality?: string;
  readonly node?: string;
  readonly network?: string;
  readonly cluster?: string;
}

/** Adds the labels that say where a workload runs, so that subsets and failover can select by them. */
export function withTopology(labels: Labels | undefined, place: Place): Labels {
  const [region, zone, subzone] = splitLocality(place.locality ?? '');
  const added: Record<string, string> = { [TOPOLOGY.cluster]: place.cluster || CLUSTER_ID };
  if (region) added[TOPOLOGY.region] = region;
  if (zone) added[TOPOLOGY.zone] = zone;
  if (subzone) added[TOPOLOGY.subzone] = subzone;
  if (place.node) added[TOPOLOGY.node] = place.node;
  if (place.network && !labels?.[TOPOLOGY.network]) added[TOPOLOGY.network] = place.network;
  return { ...labels, ...from(field(place, 'locality', 'node', 'network'), added) };
}

/** A label's value cannot hold a slash, so it may have dots in their place. */
function labelledLocality(labels: Labels | undefined): string {
  const text = labels?.[LOCALITY_LABELS[0]] ?? labels?.[LOCALITY_LABELS[1]] ?? '';
  return text.includes('/') ? text : text.replaceAll('.', '/');
}

function podLocality(db: Database, { metadata, spec }: Pod): Pick<Workload, 'locality'> {
  const labelled = labelledLocality(metadata.labels);
  if (labelled || !spec.nodeName) return from(field(metadata.labels, ...LOCALITY_LABELS), { locality: labelled });
  const labels = objects('Node').named(db, undefined, spec.nodeName)?.metadata.labels ?? {};
  const { region, zone, subzone } = TOPOLOGY;
  const levels = [labels[region] || labels[OLD_REGION], labels[zone] || labels[OLD_ZONE], labels[subzone]];
  return from([field(labels, region, zone, subzone, OLD_REGION, OLD_ZONE), field(spec, 'nodeName')], {
    locality: levels.some(Boolean) ? levels.join('/') : '',
  });
}

export function networkOf(db: Database, labels: Labels | undefined): string {
  const system = objects('Namespace').named(db, undefined, SYSTEM_NAMESPACE);
  return labels?.[TOPOLOGY.network] || system?.metadata.labels?.[TOPOLOGY.network] || '';
}

export const CANONICAL_NAME_LABELS = ['service.istio.io/canonical-name', 'app.kubernetes.io/name', 'app'];
export const CANONICAL_REVISION_LABELS = [
  'service.istio.io/canonical-revision',
  'app.kubernetes.io/version',
  'version',
];

function firstLabel(labels: Labels, keys: readonly string[]): string | undefined {
  for (const key of keys) if (labels[key] !== undefined) return labels[key];
  return undefined;
}

export const canonicalName = (labels: Labels, fallback: string): string =>
  firstLabel(labels, CANONICAL_NAME_LABELS) ?? fallback;

export const canonicalRevision = (labels: Labels): string => firstLabel(labels, CANONICAL_REVISION_LABELS) ?? 'latest';

/** The name of what a user deployed, worked out from the names that controllers give to what they make. */
export function deployedName({ name, generateName, labels, ownerReferences }: Pod['metadata']): string {
  const owner = generateName ? ownerReferences?.find(({ controller }) => controller) : undefined;
  switch (owner?.kind) {
    case 'ReplicaSet': {
      const hashes = [labels?.['pod-template-hash'], labels?.['rollouts-pod-template-hash']];
      const hash = hashes.find((each) => each && owner.name.endsWith(`-${each}`));
      return hash ? owner.name.slice(0, -hash.length - 1) : owner.name;
    }
    case 'ReplicationController':
      return labels?.deploymentconfig || owner.name;
    case 'Job':
      return owner.name.replace(/(?<=.)-\d{8,10}$/, '');
    default:
      return owner?.name || name;
  }
}

function identityOf(
  db: Database,
  namespace: string,
  account: string | undefined,
  source: Source,
): Pick<Workload, 'identity'> {
  return from([source, field(meshSettings(db), 'trustDomain')], {
    identity: account ? spiffeId(db, namespace, account) : '',
  });
}

export function podWorkload(db: Database, pod: Pod): Workload {
  const { metadata, spec } = pod;
  const { labels, namespace } = metadata;
  const place = {
    ...podLocality(db, pod),
    ...from(field(spec, 'nodeName'), { node: spec.nodeName ?? '' }),
    ...from(field(labels, TOPOLOGY.network), { network: networkOf(db, labels) }),
  };
  return {
    ...place,
    ...from([field(labels, WORKLOAD_NAME), field(metadata, 'name', 'ownerReferences')], {
      name: labels?.[WORKLOAD_NAME] ?? deployedName(metadata),
    }),
    ...from(field(metadata, 'namespace'), { namespace }),
    ...from(field(labels, TLS_MODE), { tlsMode: labels?.[TLS_MODE] ?? 'disabled' }),
    ...identityOf(db, namespace, spec.serviceAccountName ?? 'default', field(spec, 'serviceAccountName')),
    labels: withTopology(labels, place),
  };
}

/** An endpoint written inside a ServiceEntry. It has no name or namespace of its own. */
export function inlineWorkload(db: Database, spec: WorkloadEntrySpec, ownerNamespace: string): Workload {
  const { labels, serviceAccount } = spec;
  const place = {
    ...from([field(spec, 'locality'), field(labels, ...LOCALITY_LABELS)], {
      locality: spec.locality ?? labelledLocality(labels),
    }),
    ...from(field(spec, 'network'), { network: spec.network ?? '' }),
  };
  return {
    ...place,
    name: '',
    namespace: '',
    node: '',
    ...from([field(labels, TLS_MODE), field(spec, 'serviceAccount')], {
      tlsMode: labels?.[TLS_MODE] ?? (serviceAccount ? 'istio' : 'disabled'),
    }),
    ...identityOf(db, ownerNamespace, serviceAccount, field(spec, 'serviceAccount')),
    ...from(field(spec, 'weight'), { weight: spec.weight }),
    labels: withTopology(labels, place),
  };
}

export const entryLabels = ({ metadata, spec }: ResourceOf<'WorkloadEntry'>): Labels => ({
  ...spec.labels,
  ...metadata.labels,
});

export const entryWorkload = query('entryWorkload', (db, entry: ResourceOf<'WorkloadEntry'>): Workload => {
  const { metadata, spec } = entry;
  const { name, namespace, labels, annotations } = metadata;
  return {
    ...inlineWorkload(db, { ...spec, labels: entryLabels(entry) }, namespace),
    ...from([field(metadata, 'name'), field(labels, WORKLOAD_NAME)], {
      name: annotations?.['istio.io/autoRegistrationGroup'] ?? labels?.[WORKLOAD_NAME] ?? name,
    }),
    ...from(field(metadata, 'namespace'), { namespace }),
  };
});

/** For an address about which nothing else is known. */
export const unknownWorkload = byText((network): Workload => {
  const labels = withTopology({}, { network });
  return { name: '', namespace: '', labels, locality: '', network, node: '', tlsMode: 'disabled', identity: '' };
});

/** `workload:namespace:app:version`, the subject of a workload's certificate. */
export function unitOf({ name, namespace, labels }: Pick<Workload, 'name' | 'namespace' | 'labels'>): string {
  const parts = [name, namespace, canonicalName(labels, name), canonicalRevision(labels)];
  // Authorization rules match the subject too, so a slash in it could pass for another namespace.
  return parts.map((part) => part.replace(/[^\w.-]/g, '_')).join(':');
}
