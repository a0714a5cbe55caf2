import { isPolicy } from '../../compile/refusals.ts';
import type { Resource, ResourceOf } from '../../resources/kinds.ts';
import { PROXY_CONTAINER } from '../../resources/pod.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { identityOfPod } from '../../view/pod-identity.ts';

/** A sidecar that a filter or a policy would select. Either often comes before its workload, and is checked on this. */
export function probesFor(resource: Resource): ProxyIdentity[] {
  if (resource.kind !== 'EnvoyFilter' && !isPolicy(resource)) return [];
  const labels =
    resource.kind === 'EnvoyFilter' ? resource.spec.workloadSelector?.labels : resource.spec.selector?.matchLabels;
  const pod: ResourceOf<'Pod'> = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'any-pod', namespace: resource.metadata.namespace, labels },
    spec: { containers: [{ name: 'app' }, { name: PROXY_CONTAINER }] },
    status: { podIP: '192.0.2.1' },
  };
  const identity = identityOfPod(pod);
  return identity ? [{ ...identity, extensions: 'stock' }] : [];
}
