import type { Diagnostic, ObjectId } from '../base/diagnostic.ts';
import type { Origin } from '../base/origin.ts';
import type { EarlyRoutingBodies, EarlyRoutingKind } from './early/routing.ts';
import type { IngressBodies, IngressKind } from './ingress.ts';
import type { Istio } from './istio.ts';
import type { KubernetesBodies, Metadata, PodStatus } from './kubernetes.ts';
import type { MixerBodies, MixerKind } from './mixer/kinds.ts';

/** The message that each Istio kind has as its `spec`. */
export const SPEC_TYPES = {
  DestinationRule: 'istio.networking.v1alpha3.DestinationRule',
  EnvoyFilter: 'istio.networking.v1alpha3.EnvoyFilter',
  Gateway: 'istio.networking.v1alpha3.Gateway',
  ProxyConfig: 'istio.networking.v1beta1.ProxyConfig',
  ServiceEntry: 'istio.networking.v1alpha3.ServiceEntry',
  Sidecar: 'istio.networking.v1alpha3.Sidecar',
  VirtualService: 'istio.networking.v1alpha3.VirtualService',
  WorkloadEntry: 'istio.networking.v1alpha3.WorkloadEntry',
  WorkloadGroup: 'istio.networking.v1alpha3.WorkloadGroup',
  AuthorizationPolicy: 'istio.security.v1beta1.AuthorizationPolicy',
  PeerAuthentication: 'istio.security.v1beta1.PeerAuthentication',
  RequestAuthentication: 'istio.security.v1beta1.RequestAuthentication',
  Telemetry: 'istio.telemetry.v1alpha1.Telemetry',
} as const;

export type IstioKind = keyof typeof SPEC_TYPES;
export type KubernetesKind = keyof KubernetesBodies;
export type Kind = IstioKind | KubernetesKind | IngressKind | EarlyRoutingKind | MixerKind;
export type WorkloadKind = 'Deployment' | 'StatefulSet' | 'DaemonSet';

const CLUSTER_KINDS = ['Namespace', 'Node', 'IngressClass', 'ClusterIngressParameters', 'IngressClassParams'] as const;
type ClusterKind = (typeof CLUSTER_KINDS)[number];

export const SYSTEM_NAMESPACE = 'istio-system';

export const isClusterScoped = (kind: string): boolean => (CLUSTER_KINDS as readonly string[]).includes(kind);

export type SpecOf<K extends IstioKind> = Istio<(typeof SPEC_TYPES)[K]>;

/** What istiod writes back. Applying a file drops it. */
interface Statuses {
  ServiceEntry: {
    readonly status?: { readonly addresses?: readonly { readonly value?: string; readonly host?: string }[] };
  };
  WorkloadEntry: { readonly status?: Pick<PodStatus, 'conditions'> };
}

type Bodies = KubernetesBodies &
  IngressBodies &
  EarlyRoutingBodies &
  MixerBodies &
  Statuses & { [K in IstioKind]: { readonly spec: SpecOf<K> } };

type Resources = {
  [K in Kind]: {
    readonly apiVersion: string;
    readonly kind: K;
    readonly metadata: Metadata & { readonly namespace: K extends ClusterKind ? undefined : string };
    /** For an object that the compiler made from an Ingress, or from one of early Istio. */
    readonly loweredFrom?: Origin;
  } & Bodies[K];
};

/**
 * An object in Kubernetes' shape, trimmed and with API defaults applied, so that the path to a field is its path in the
 * user's file. An Istio `spec` is canonical proto JSON, except for an EnvoyFilter's `patch.value`, which is as written.
 */
export type ResourceOf<K extends Kind> = Resources[K];
export type Resource = ResourceOf<Kind>;

export function objectId(kind: string, namespace: string | undefined, name: string): ObjectId {
  return namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;
}

export function idOf({ kind, metadata }: Resource): ObjectId {
  return objectId(kind, metadata.namespace, metadata.name);
}

export const isIstioKind = (kind: string): kind is IstioKind => Object.hasOwn(SPEC_TYPES, kind);

/** An object that the API server or Istio's webhook would not take. */
export interface Refusal {
  /** What could be read of it. Fields of the wrong type are missing, and no other rule need hold. */
  readonly partial: Resource;
  readonly errors: readonly Diagnostic[];
}

/** What a source tells the compiler. A `refuse` leaves the version in force as it is, until a `put` or a `delete`. */
export type Change =
  | { readonly type: 'put'; readonly id: ObjectId; readonly kind: Kind; readonly resource: Resource }
  | { readonly type: 'refuse'; readonly id: ObjectId; readonly kind: Kind; readonly refusal: Refusal }
  | { readonly type: 'delete'; readonly id: ObjectId; readonly kind: Kind };
