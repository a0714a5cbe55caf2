// What an IngressClass's `parameters` say.
import type { Database } from '../../base/database.ts';
import { from } from '../../base/origin.ts';
import { INGRESS_VERSIONS, type IngressParametersSpec } from '../../resources/ingress.ts';
import { idOf, isClusterScoped, objectId, type ResourceOf } from '../../resources/kinds.ts';
import { objects } from '../../resources/objects.ts';
import { matchesSelector } from '../../resources/pod.ts';
import { type Layer, PREFIXES } from './annotations.ts';

type IngressClass = ResourceOf<'IngressClass'>;

const KINDS = ['IngressParameters', 'ClusterIngressParameters', 'IngressClassParams'] as const;

export interface Parameters {
  readonly spec?: IngressParametersSpec;
  /** Annotations that override an Ingress's own. */
  readonly imposed?: Layer;
  readonly defaults?: Layer;
}

/** None if the class has no parameters, or has some of a kind that glassmesh does not read. */
export function parametersKindOf({ spec: { parameters } }: IngressClass): (typeof KINDS)[number] | undefined {
  return KINDS.find(
    (kind) => kind === parameters?.kind && INGRESS_VERSIONS[kind][0]?.startsWith(`${parameters.apiGroup}/`),
  );
}

function imposedBy(resource: ResourceOf<'IngressClassParams'>): Layer {
  const { spec = {} } = resource;
  const values = Object.entries({
    scheme: spec.scheme,
    'group.name': spec.group?.name,
    'inbound-cidrs': spec.inboundCIDRs?.join(),
    'security-group-prefix-lists': spec.prefixListsIDs?.join(),
    'certificate-arn': spec.certificateArn?.join(),
    'ssl-redirect': spec.sslRedirectPort,
    'wafv2-acl-arn': spec.wafv2AclArn,
    'wafv2-acl-name': spec.wafv2AclName,
  }).flatMap(([name, value]) => (value ? [[PREFIXES.alb[0] + name, value] as const] : []));
  return { object: idOf(resource), values: from(spec, Object.fromEntries(values)), at: ['spec'], isMade: true };
}

/** For an Ingress in `namespace`. Parameters that are missing may be what restricts it, so it is not served without. */
export function parametersOf(
  db: Database,
  ingressClass: IngressClass | undefined,
  namespace: string,
): Parameters | { readonly why: string; readonly help: string } {
  const reference = ingressClass?.spec.parameters;
  const kind = ingressClass && parametersKindOf(ingressClass);
  if (!reference || !kind) return {};
  const id = objectId(kind, reference.namespace, reference.name);
  const found = objects(kind).get(db, id);
  if (!found) {
    const scope = isClusterScoped(kind) ? 'Cluster' : 'Namespace';
    const help = scope === reference.scope ? 'add that object' : `set spec.parameters.scope to ${scope}`;
    return { why: `${idOf(ingressClass)} has the parameters ${id}, which do not exist`, help };
  }
  if (found.kind !== 'IngressClassParams') {
    return { spec: found.spec, defaults: { object: id, values: found.spec?.annotations, at: ['spec', 'annotations'] } };
  }
  const selector = found.spec?.namespaceSelector;
  if (
    selector &&
    !matchesSelector(selector, objects('Namespace').named(db, undefined, namespace)?.metadata.labels ?? {})
  ) {
    return {
      why: `the namespaceSelector of ${id} leaves out its namespace`,
      help: 'label the namespace, or use another class',
    };
  }
  return { imposed: imposedBy(found) };
}
