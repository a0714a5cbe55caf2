// Early Istio's routing kinds. An object of 0.1 keeps its own fields, so that a path in it is still a path in the user's file.
import type { StringMap } from '../kubernetes.ts';

interface ServiceParts {
  readonly name?: string;
  readonly namespace?: string;
  readonly domain?: string;
  /** The full name, in place of the three above. */
  readonly service?: string;
  readonly labels?: StringMap;
}

/** 0.1 has only the full name. */
export type ServiceName = ServiceParts | string;

interface TextMatch {
  readonly exact?: string;
  readonly prefix?: string;
  readonly regex?: string;
}

export type HeaderMatches = Readonly<Record<string, TextMatch>>;

interface RuleMatch {
  readonly source?: ServiceName;
  readonly request?: { readonly headers?: HeaderMatches };
  readonly tcp?: object;
  readonly udp?: object;
  /** In 0.1. */
  readonly sourceTags?: StringMap;
  readonly httpHeaders?: HeaderMatches;
}

export interface WeightedVersion {
  readonly destination?: ServiceName;
  readonly labels?: StringMap;
  /** What 0.1 calls `labels`. */
  readonly tags?: StringMap;
  readonly weight?: number;
}

interface Place {
  readonly uri?: string;
  readonly authority?: string;
}

export interface RouteRuleSpec {
  readonly destination: ServiceName;
  readonly precedence?: number;
  readonly match?: RuleMatch;
  readonly route?: readonly WeightedVersion[];
  readonly redirect?: Place;
  readonly rewrite?: Place;
  readonly httpReqTimeout?: { readonly simpleTimeout?: { readonly timeout: string } };
  readonly httpReqRetries?: { readonly simpleRetry?: { readonly attempts?: number; readonly perTryTimeout?: string } };
  readonly httpFault?: {
    readonly delay?: { readonly percent?: number; readonly fixedDelay?: string };
    readonly abort?: { readonly percent?: number; readonly httpStatus?: number; readonly grpcStatus?: string };
  };
  readonly mirror?: ServiceParts;
  readonly corsPolicy?: {
    readonly allowOrigin?: readonly string[];
    readonly allowMethods?: readonly string[];
    readonly allowHeaders?: readonly string[];
    readonly exposeHeaders?: readonly string[];
    readonly maxAge?: string;
    readonly allowCredentials?: boolean;
  };
  readonly appendHeaders?: StringMap;
}

export interface CircuitBreaker {
  readonly maxConnections?: number;
  readonly httpMaxPendingRequests?: number;
  readonly httpMaxRequests?: number;
  readonly httpMaxRequestsPerConnection?: number;
  readonly httpMaxRetries?: number;
  readonly httpConsecutiveErrors?: number;
  readonly httpDetectionInterval?: string;
  readonly sleepWindow?: string;
  readonly httpMaxEjectionPercent?: number;
}

export interface VersionPolicy {
  /** In 0.1, the version that it is for. */
  readonly tags?: StringMap;
  readonly loadBalancing?: { readonly name?: 'ROUND_ROBIN' | 'LEAST_CONN' | 'RANDOM' };
  readonly circuitBreaker?: { readonly simpleCb?: CircuitBreaker };
}

interface DestinationPolicySpec extends VersionPolicy {
  readonly destination: ServiceName;
  readonly source?: ServiceParts;
  /** In 0.1, one for each version. */
  readonly policy?: readonly VersionPolicy[];
}

export interface EgressRuleSpec {
  readonly destination: { readonly service: string };
  readonly ports: readonly { readonly port: number; readonly protocol: string }[];
  readonly useEgressProxy?: boolean;
}

export interface EarlyRoutingBodies {
  RouteRule: { readonly spec: RouteRuleSpec };
  DestinationPolicy: { readonly spec: DestinationPolicySpec };
  EgressRule: { readonly spec: EgressRuleSpec };
}

export type EarlyRoutingKind = keyof EarlyRoutingBodies;

export const EARLY_VERSION = 'config.istio.io/v1alpha2';

/** The values of `apiVersion` under which each kind is read. 0.2's own sample of a policy says `v1beta1`. */
export const EARLY_ROUTING_VERSIONS: Readonly<Record<EarlyRoutingKind, readonly string[]>> = {
  RouteRule: [EARLY_VERSION],
  DestinationPolicy: [EARLY_VERSION, 'config.istio.io/v1beta1'],
  EgressRule: [EARLY_VERSION],
};

export const EARLY_ROUTING_PLURALS: Readonly<Record<EarlyRoutingKind, string>> = {
  RouteRule: 'routerules',
  DestinationPolicy: 'destinationpolicies',
  EgressRule: 'egressrules',
};

export const isEarlyRoutingKind = (kind: string): kind is EarlyRoutingKind =>
  Object.hasOwn(EARLY_ROUTING_VERSIONS, kind);

/** Stands as the `apiVersion` of an object of Istio 0.1, which had none. */
export const FIRST_FORMAT = '0.1';

/** 0.1 had a `type` in place of `kind`. */
export const FIRST_FORMAT_KINDS: ReadonlyMap<unknown, EarlyRoutingKind> = new Map([
  ['route-rule', 'RouteRule'],
  ['destination-policy', 'DestinationPolicy'],
]);

/** On an ExternalName Service, `"true"` makes its `http` and `https` ports lead out of the mesh. */
export const EGRESS_ANNOTATION = 'glassmesh/egress';

/** The protocols of an EgressRule's ports that carry requests. The others carry connections. */
export const EGRESS_HTTP_PROTOCOLS: readonly string[] = ['HTTP', 'HTTPS', 'HTTP2', 'GRPC'];
