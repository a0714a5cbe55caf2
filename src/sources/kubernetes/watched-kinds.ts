import { crds } from '../../../generated/istio-1.29/crds.ts';
import { EARLY_ROUTING_PLURALS, EARLY_VERSION } from '../../resources/early/routing.ts';
import { MIXER_PLURALS } from '../../resources/mixer/kinds.ts';
import type { Collection } from './collection.ts';

/** The types of the Secrets in which glassmesh keeps its own state. They are no input. */
export const STATE_TYPES = { ca: 'glassmesh/ca', accepted: 'glassmesh/accepted', report: 'glassmesh/report' } as const;

export interface WatchedKind extends Collection {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
}

export const isIstio = ({ apiVersion }: WatchedKind): boolean => apiVersion.includes('.istio.io/');

/** Without a namespace, the objects of all. */
export function pathOf({ apiVersion, plural }: Pick<WatchedKind, 'apiVersion' | 'plural'>, namespace?: string): string {
  return `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${plural}`;
}

const RARE_GROUP = /^(glassmesh\.io|elbv2\.k8s\.aws|config\.istio\.io)\//;

function watched(apiVersion: string, kind: string, plural: string, fieldSelector?: string): WatchedKind {
  const query = fieldSelector ? { fieldSelector } : undefined;
  return { apiVersion, kind, plural, path: pathOf({ apiVersion, plural }), query, isRare: RARE_GROUP.test(apiVersion) };
}

const UNREAD_SECRETS = [
  'helm.sh/release.v1',
  'kubernetes.io/service-account-token',
  'kubernetes.io/dockerconfigjson',
  ...Object.values(STATE_TYPES),
];

/** The CRDs of every Istio release serve the oldest version. All versions have one schema. */
const oldest = (versions: readonly string[]): string | undefined =>
  versions.find((version) => version.includes('alpha')) ?? versions.find((version) => version.includes('beta'));

/** `chart/templates/rbac.yaml` must let the control plane list and watch each of these. */
export const WATCHED_KINDS: readonly WatchedKind[] = [
  watched('v1', 'Namespace', 'namespaces'),
  watched('v1', 'Node', 'nodes'),
  watched('v1', 'ConfigMap', 'configmaps', 'metadata.name!=kube-root-ca.crt,metadata.name!=istio-ca-root-cert'),
  watched('v1', 'Secret', 'secrets', UNREAD_SECRETS.map((type) => `type!=${type}`).join()),
  watched('v1', 'Pod', 'pods'),
  watched('v1', 'Service', 'services'),
  watched('discovery.k8s.io/v1', 'EndpointSlice', 'endpointslices'),
  watched('networking.k8s.io/v1', 'Ingress', 'ingresses'),
  watched('networking.k8s.io/v1', 'IngressClass', 'ingressclasses'),
  watched('glassmesh.io/v1alpha1', 'IngressParameters', 'ingressparameters'),
  watched('glassmesh.io/v1alpha1', 'ClusterIngressParameters', 'clusteringressparameters'),
  watched('elbv2.k8s.aws/v1beta1', 'IngressClassParams', 'ingressclassparams'),
  ...Object.entries({ ...EARLY_ROUTING_PLURALS, ...MIXER_PLURALS }).map(([kind, plural]) =>
    watched(EARLY_VERSION, kind, plural),
  ),
  ...crds.map(({ group, versions, kind, plural }) => watched(`${group}/${oldest(versions)}`, kind, plural)),
];
