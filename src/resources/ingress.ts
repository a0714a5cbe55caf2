// Ingress and its classes. An old Ingress keeps its own fields, so that a path in it is still a path in the user's file.
import type { LabelSelector, StringMap } from './kubernetes.ts';

export interface IngressBackend {
  readonly service?: { readonly name: string; readonly port?: { readonly name?: string; readonly number?: number } };
  readonly resource?: { readonly apiGroup?: string; readonly kind: string; readonly name: string };
  /** In `v1beta1`. */
  readonly serviceName?: string;
  readonly servicePort?: number | string;
}

export interface IngressPath {
  readonly path?: string;
  readonly pathType: 'Exact' | 'Prefix' | 'ImplementationSpecific';
  readonly backend: IngressBackend;
}

export interface IngressRule {
  readonly host?: string;
  readonly http?: { readonly paths: readonly IngressPath[] };
}

export interface IngressTls {
  readonly hosts?: readonly string[];
  readonly secretName?: string;
}

export interface IngressSpec {
  readonly ingressClassName?: string;
  readonly defaultBackend?: IngressBackend;
  /** What `v1beta1` calls `defaultBackend`. */
  readonly backend?: IngressBackend;
  readonly tls?: readonly IngressTls[];
  readonly rules?: readonly IngressRule[];
}

export interface GatewayReference {
  readonly service: string;
  readonly namespace: string;
}

export interface IngressParametersSpec {
  readonly gateway?: GatewayReference;
  /** For Ingresses whose ALB scheme is `internal`. */
  readonly internalGateway?: GatewayReference;
  /** A Secret in the gateway's namespace. */
  readonly defaultCertificate?: string;
  /** For the Ingresses that do not have them. */
  readonly annotations?: StringMap;
}

export interface IngressBodies {
  Ingress: {
    readonly spec: IngressSpec;
    /** For one from a file, what an API server would have written into `ingressClassName`. */
    readonly admittedClass?: string;
    /** It holds the place of one that was refused, and refuses traffic. */
    readonly isStandIn?: boolean;
  };
  IngressClass: {
    readonly spec: {
      readonly controller: string;
      readonly parameters?: {
        readonly apiGroup?: string;
        readonly kind: string;
        readonly name: string;
        readonly scope: 'Cluster' | 'Namespace';
        readonly namespace?: string;
      };
    };
  };
  IngressParameters: { readonly spec?: IngressParametersSpec };
  ClusterIngressParameters: { readonly spec?: IngressParametersSpec };
  /** The AWS controller's parameters. */
  IngressClassParams: {
    readonly spec?: {
      readonly scheme?: string;
      readonly group?: { readonly name: string };
      readonly inboundCIDRs?: readonly string[];
      readonly prefixListsIDs?: readonly string[];
      readonly certificateArn?: readonly string[];
      readonly sslRedirectPort?: string;
      readonly wafv2AclArn?: string;
      readonly wafv2AclName?: string;
      readonly namespaceSelector?: LabelSelector;
    };
  };
}

export type IngressKind = keyof IngressBodies;

export const PARAMETERS_GROUP = 'glassmesh.io';
export const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';

/** The values of `apiVersion` under which each kind is read. Kubernetes 1.22 dropped all but the first. */
export const INGRESS_VERSIONS: Readonly<Record<IngressKind, readonly string[]>> = {
  Ingress: ['networking.k8s.io/v1', 'networking.k8s.io/v1beta1', 'extensions/v1beta1'],
  IngressClass: ['networking.k8s.io/v1', 'networking.k8s.io/v1beta1'],
  IngressParameters: [`${PARAMETERS_GROUP}/v1alpha1`],
  ClusterIngressParameters: [`${PARAMETERS_GROUP}/v1alpha1`],
  IngressClassParams: ['elbv2.k8s.aws/v1beta1'],
};

export const isIngressKind = (kind: string): kind is IngressKind => Object.hasOwn(INGRESS_VERSIONS, kind);

/** A Service's name, and its port by name or number. */
export interface ServicePortName {
  readonly name: string;
  readonly port: number | string;
}

export function serviceOfBackend({ service, serviceName, servicePort }: IngressBackend): ServicePortName | undefined {
  const name = service?.name ?? serviceName;
  return name ? { name, port: service?.port?.number || service?.port?.name || servicePort || 0 } : undefined;
}
