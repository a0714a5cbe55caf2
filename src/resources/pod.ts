import type { Resource, ResourceOf, WorkloadKind } from './kinds.ts';
import type { Container, LabelSelector, PodSpec, StringMap } from './kubernetes.ts';

export const PROXY_CONTAINER = 'istio-proxy';

/** The version of Istio's proxy that a proxy counts as, unless its image or its node says another. */
export const ISTIO_VERSION = '1.29.6';

/** A native sidecar is among the init containers. */
export function proxyContainer({ spec }: { readonly spec: PodSpec }): Container | undefined {
  const isProxy = ({ name }: Container): boolean => name === PROXY_CONTAINER;
  return spec.containers.find(isProxy) ?? spec.initContainers?.find(isProxy);
}

export function isReady({ status }: ResourceOf<'Pod'>): boolean {
  return status?.conditions?.some((condition) => condition.type === 'Ready' && condition.status === 'True') ?? false;
}

export function matchesSelector({ matchLabels, matchExpressions }: LabelSelector, labels: StringMap = {}): boolean {
  for (const key in matchLabels) if (labels[key] !== matchLabels[key]) return false;
  return (matchExpressions ?? []).every(({ key, operator, values }) => {
    const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
    if (operator === 'Exists' || operator === 'DoesNotExist') return (value !== undefined) === (operator === 'Exists');
    return (value !== undefined && (values?.includes(value) ?? false)) === (operator === 'In');
  });
}

export function isWorkload(resource: Resource): resource is ResourceOf<WorkloadKind> {
  return resource.kind === 'Deployment' || resource.kind === 'StatefulSet' || resource.kind === 'DaemonSet';
}
