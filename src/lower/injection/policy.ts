// What the injector of a cluster and the implied injection of files must decide alike.
import type { Container, StringMap } from '../../resources/kubernetes.ts';
import { proxyContainer } from '../../resources/pod.ts';

export interface Candidate {
  readonly metadata: { readonly namespace?: string; readonly labels?: StringMap; readonly annotations?: StringMap };
  readonly spec: {
    readonly containers: readonly Container[];
    readonly initContainers?: readonly Container[];
    readonly hostNetwork?: boolean;
  };
}

const INJECT = 'sidecar.istio.io/inject';
const NEVER_INJECTED = new Set(['kube-system', 'kube-public', 'kube-node-lease', 'local-path-storage']);

function optsOut({ metadata, spec }: Candidate, namespaceLabels: StringMap | undefined): boolean {
  if (spec.hostNetwork || NEVER_INJECTED.has(metadata.namespace ?? '')) return true;
  return (
    (metadata.labels?.[INJECT] ?? metadata.annotations?.[INJECT]) === 'false' ||
    namespaceLabels?.['istio-injection'] === 'disabled'
  );
}

/** A proxy container with the image `auto`, or with none, is completed. Any other was injected before. */
export function needsInjection(pod: Candidate, namespaceLabels?: StringMap): boolean {
  const own = proxyContainer(pod);
  return own ? !own.image || own.image === 'auto' : !optsOut(pod, namespaceLabels);
}

export function becomesGateway(pod: Candidate): boolean {
  const own = proxyContainer(pod);
  const templates = pod.metadata.annotations?.['inject.istio.io/templates']?.split(',').map((name) => name.trim());
  return Boolean(
    templates?.includes('gateway') || own?.args?.includes('router') || pod.spec.containers.every((one) => one === own),
  );
}

/** The pod's labels with Istio's added. `name` is that of its Deployment or the like. */
export function injectedLabels({ metadata: { labels = {} } }: Candidate, name: string, isGateway: boolean): StringMap {
  return {
    ...(isGateway ? {} : { 'security.istio.io/tlsMode': 'istio' }),
    'service.istio.io/canonical-name': (labels['app.kubernetes.io/name'] || labels.app || name)
      .slice(0, 63)
      .replace(/(?<![-.])[-.]+$/, ''),
    'service.istio.io/canonical-revision': labels['app.kubernetes.io/version'] || labels.version || 'latest',
    ...labels,
  };
}
