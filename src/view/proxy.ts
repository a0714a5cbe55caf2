import type { Database } from '../base/database.ts';
import { condition, field, from } from '../base/origin.ts';
import { intern, query } from '../base/query.ts';
import { isIpv6 } from '../mesh/ip.ts';
import { type Labels, selects } from '../mesh/labels.ts';
import { objects } from '../mesh/objects.ts';
import type { ServiceTarget } from '../mesh/service.ts';
import { registryLabelsOf, serviceTargetsOf } from '../mesh/service-targets.ts';
import { rootNamespace } from '../mesh/settings.ts';
import { withTopology } from '../mesh/workload.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import { type Client, clientLabels, type IpFamily } from './client.ts';
import { egressOf } from './egress.ts';
import type { ProxyIdentity } from './identity.ts';
import { type ProxySettings, settingsOf } from './proxy-config.ts';
import type { Scope } from './scope.ts';

/** A proxy's identity with all that the mesh adds to it. Only `view/` looks inside. */
export interface ResolvedProxy extends ProxyIdentity {
  /** `region/zone/subzone`, or empty. */
  readonly locality: string;
  readonly family: IpFamily;
  readonly config: ProxySettings;
  readonly targets: readonly ServiceTarget[];
  readonly sidecar?: ResourceOf<'Sidecar'>;
  readonly scope: Scope;
  readonly client: Client;
}

const LOCALITY_LABELS = ['topology.kubernetes.io/region', 'topology.kubernetes.io/zone', 'topology.istio.io/subzone'];

export function metadataFlag({ metadata }: Pick<ProxyIdentity, 'metadata'>, key: string): boolean {
  return /^(1|t|T|true|True|TRUE)$/.test(metadata[key] ?? '');
}

export function interceptionMode({ metadata }: ResolvedProxy): 'REDIRECT' | 'TPROXY' | 'NONE' {
  const mode = metadata.INTERCEPTION_MODE;
  return mode === 'TPROXY' || mode === 'NONE' ? mode : 'REDIRECT';
}

function localityFrom(labels: Labels): string | undefined {
  if (LOCALITY_LABELS.some((key) => key in labels)) {
    return LOCALITY_LABELS.map((key) => labels[key] ?? '')
      .join('/')
      .replace(/(?<!\/)\/+$/, '');
  }
  return (labels['topology.istio.io/locality'] ?? labels['istio-locality'])?.replaceAll('.', '/');
}

function familyOf(ips: readonly string[]): IpFamily {
  if (!ips.some(isIpv6)) return 'ipv4';
  return ips.every(isIpv6) ? 'ipv6' : 'dual';
}

/** The oldest Sidecar that selects the workload, or else its namespace's default, or else the mesh's. */
function sidecarFor(db: Database, namespace: string, labels: Labels): ResourceOf<'Sidecar'> | undefined {
  const defaultOf = (owner: string): ResourceOf<'Sidecar'> | undefined =>
    objects('Sidecar')
      .inNamespace(db, owner)
      .find(({ spec }) => !spec.workloadSelector);
  return (
    objects('Sidecar')
      .inNamespace(db, namespace)
      .find(({ spec }) => spec.workloadSelector && selects(spec.workloadSelector.labels, labels)) ??
    defaultOf(namespace) ??
    defaultOf(rootNamespace(db))
  );
}

const sidecarScope = query(
  'sidecar scope',
  (db, namespace: string, sidecar: ResourceOf<'Sidecar'> | undefined): Scope =>
    intern(db, {
      namespace,
      egress: (sidecar?.spec.egress ?? [{ hosts: ['*/*'] }]).map((each) =>
        from(condition(field(sidecar?.spec, 'workloadSelector')), egressOf(each, namespace)),
      ),
    }),
);

export const resolveProxy = query('proxy', (db, identity: ProxyIdentity): ResolvedProxy => {
  const { name, namespace, ips, role } = identity;
  const ownLabels = registryLabelsOf(db, { namespace, name, ips }) ?? identity.labels;
  const { config, metadata } = settingsOf(db, identity, ownLabels);
  const locality = localityFrom(ownLabels) ?? identity.locality ?? '';
  const labels = withTopology(ownLabels, {
    locality,
    node: metadata.NODE_NAME,
    network: metadata.NETWORK,
    cluster: metadata.CLUSTER_ID,
  });
  const sidecar = role === 'sidecar' ? sidecarFor(db, namespace, labels) : undefined;
  const family = familyOf(ips);
  const client: Client = intern(db, {
    scope: role === 'sidecar' ? sidecarScope(db, namespace, sidecar) : { namespace },
    labels: clientLabels(db, labels),
    family,
    capturesDns: metadataFlag({ metadata }, 'DNS_CAPTURE'),
  });
  const targets = serviceTargetsOf(db, { namespace, name, ips, labels: identity.labels });
  return { ...identity, labels, metadata, locality, family, config, targets, sidecar, scope: client.scope, client };
});
