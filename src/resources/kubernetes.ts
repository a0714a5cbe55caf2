// Kubernetes' objects, trimmed to the fields that the mesh reads. A field that the API server defaults is required here.

export type StringMap = Readonly<Record<string, string>>;
type TransportProtocol = 'TCP' | 'UDP' | 'SCTP';
export type IpFamily = 'IPv4' | 'IPv6';

interface OwnerReference {
  readonly apiVersion?: string;
  readonly kind: string;
  readonly name: string;
  readonly controller?: boolean;
}

export interface Metadata {
  readonly name: string;
  readonly generateName?: string;
  readonly labels?: StringMap;
  readonly annotations?: StringMap;
  /** In UTC and whole seconds, so that text order is time order. */
  readonly creationTimestamp?: string;
  readonly deletionTimestamp?: string;
  readonly ownerReferences?: readonly OwnerReference[];
}

export interface ServicePort {
  readonly name?: string;
  readonly port: number;
  readonly targetPort: number | string;
  readonly nodePort?: number;
  readonly protocol: TransportProtocol;
  readonly appProtocol?: string;
}

export interface ServiceSpec {
  readonly type: 'ClusterIP' | 'NodePort' | 'LoadBalancer' | 'ExternalName';
  readonly ports?: readonly ServicePort[];
  readonly selector?: StringMap;
  /** `None` for a headless Service. */
  readonly clusterIP?: string;
  readonly clusterIPs?: readonly string[];
  readonly ipFamilies?: readonly IpFamily[];
  readonly ipFamilyPolicy?: 'SingleStack' | 'PreferDualStack' | 'RequireDualStack';
  readonly externalName?: string;
  readonly externalIPs?: readonly string[];
  readonly publishNotReadyAddresses?: boolean;
  readonly sessionAffinity?: 'None' | 'ClientIP';
  readonly internalTrafficPolicy?: 'Cluster' | 'Local';
  readonly externalTrafficPolicy?: 'Cluster' | 'Local';
  readonly trafficDistribution?: string;
}

export interface ServiceStatus {
  readonly loadBalancer?: { readonly ingress?: readonly { readonly ip?: string; readonly hostname?: string }[] };
}

export interface ContainerPort {
  readonly name?: string;
  readonly containerPort: number;
  readonly protocol: TransportProtocol;
}

export interface Container {
  readonly name: string;
  readonly image?: string;
  readonly args?: readonly string[];
  /** A variable that comes from `valueFrom` has no `value`. */
  readonly env?: readonly { readonly name: string; readonly value?: string }[];
  readonly ports?: readonly ContainerPort[];
  /** `Always` makes an init container a sidecar. */
  readonly restartPolicy?: string;
}

export interface PodSpec {
  readonly containers: readonly Container[];
  readonly initContainers?: readonly Container[];
  /** Absent for the account `default`. */
  readonly serviceAccountName?: string;
  readonly nodeName?: string;
  readonly hostname?: string;
  readonly subdomain?: string;
  readonly hostNetwork?: boolean;
}

export interface PodStatus {
  readonly phase?: string;
  readonly podIP?: string;
  /** Present whenever `podIP` is, and starts with it. */
  readonly podIPs?: readonly { readonly ip: string }[];
  readonly conditions?: readonly { readonly type: string; readonly status: string }[];
}

export interface LabelSelector {
  readonly matchLabels?: StringMap;
  readonly matchExpressions?: readonly {
    readonly key: string;
    readonly operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist';
    readonly values?: readonly string[];
  }[];
}

interface WorkloadSpec {
  readonly selector: LabelSelector;
  readonly template: { readonly metadata?: Pick<Metadata, 'labels' | 'annotations'>; readonly spec: PodSpec };
  /** A StatefulSet's headless Service. */
  readonly serviceName?: string;
}

export interface EndpointPort {
  readonly name?: string;
  readonly port?: number;
  readonly protocol: TransportProtocol;
  readonly appProtocol?: string;
}

interface TargetReference {
  readonly kind?: string;
  readonly name?: string;
  readonly namespace?: string;
}

interface EndpointAddress {
  readonly ip: string;
  readonly hostname?: string;
  readonly nodeName?: string;
  readonly targetRef?: TargetReference;
}

interface EndpointSubset {
  readonly addresses?: readonly EndpointAddress[];
  readonly notReadyAddresses?: readonly EndpointAddress[];
  readonly ports?: readonly EndpointPort[];
}

export interface SliceEndpoint {
  readonly addresses: readonly string[];
  /** An absent `ready` or `serving` means true. */
  readonly conditions?: { readonly ready?: boolean; readonly serving?: boolean; readonly terminating?: boolean };
  readonly hostname?: string;
  readonly nodeName?: string;
  readonly zone?: string;
  readonly targetRef?: TargetReference;
}

interface WorkloadBody {
  readonly spec: WorkloadSpec;
}

/** What each kind has besides `apiVersion`, `kind` and `metadata`. */
export interface KubernetesBodies {
  Namespace: object;
  Node: { readonly status?: { readonly addresses?: readonly { readonly type: string; readonly address: string }[] } };
  Pod: { readonly spec: PodSpec; readonly status?: PodStatus };
  Service: { readonly spec: ServiceSpec; readonly status?: ServiceStatus };
  Endpoints: { readonly subsets?: readonly EndpointSubset[] };
  EndpointSlice: {
    readonly addressType: IpFamily | 'FQDN';
    readonly endpoints?: readonly SliceEndpoint[];
    readonly ports?: readonly EndpointPort[];
  };
  /** `data` is in base64, with `stringData` merged in. */
  Secret: { readonly type: string; readonly data?: StringMap };
  ConfigMap: { readonly data?: StringMap };
  Deployment: WorkloadBody;
  StatefulSet: WorkloadBody;
  DaemonSet: WorkloadBody;
}
