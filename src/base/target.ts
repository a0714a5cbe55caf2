/** What to compile for: what glassmesh serves, or what istiod would. */
export type TargetName = 'glassmesh' | 'istio';

/** The closed list of ways in which the targets differ. `docs/compatibility.md` describes each. */
export interface Target {
  readonly name: TargetName;
  /** Stand-ins replace Istio's own extensions for a proxy that lacks them. */
  readonly standIns: boolean;
  /** `filterClass` places an added filter. */
  readonly filterClass: boolean;
  /** `BOOTSTRAP` patches apply when a proxy starts. */
  readonly bootstrapPatches: boolean;
  /** An EnvoyFilter's or a policy's `targetRefs` to a Service selects that Service's workloads. */
  readonly serviceTargetRefs: boolean;
  /** The operation `MERGE_AND_REPLACE_LIST` exists. */
  readonly mergeAndReplaceList: boolean;
  /** An object that makes a proxy's config invalid is withheld. */
  readonly withholdInvalid: boolean;
  /** A DestinationRule's annotation turns on active health checks. */
  readonly activeHealthChecks: boolean;
  /** An Ingress means what Kubernetes specifies, and ingress-nginx's and ALB's annotations work. */
  readonly ingressSpecification: boolean;
  /** Early Istio's kinds work. */
  readonly earlyIstio: boolean;
  /** No spelling of a path, host or method gets past an authorization rule. */
  readonly everySpelling: boolean;
  /** A sidecar with addresses of both families takes captured traffic of both. */
  readonly capturesBothFamilies: boolean;
}

const targetWhere = (name: TargetName, differs: boolean): Target => ({
  name,
  standIns: differs,
  filterClass: differs,
  bootstrapPatches: differs,
  serviceTargetRefs: differs,
  mergeAndReplaceList: differs,
  withholdInvalid: differs,
  activeHealthChecks: differs,
  ingressSpecification: differs,
  earlyIstio: differs,
  everySpelling: differs,
  capturesBothFamilies: differs,
});

export const TARGETS: Readonly<Record<TargetName, Target>> = {
  glassmesh: targetWhere('glassmesh', true),
  istio: targetWhere('istio', false),
};
