import type { FieldPath } from '../base/diagnostic.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import type { Container, StringMap } from '../resources/kubernetes.ts';
import { PROXY_CONTAINER, proxyContainer } from '../resources/pod.ts';

type Pod = ResourceOf<'Pod'>;

const PROXY_IMAGE = 'docker.io/istio/proxyv2:1.29.6';
const INJECT = 'sidecar.istio.io/inject';
const NEVER_INJECTED = new Set(['kube-system', 'kube-public', 'kube-node-lease', 'local-path-storage']);

function optsOut({ metadata, spec }: Pod, namespaceLabels: StringMap | undefined): boolean {
  if (spec.hostNetwork || NEVER_INJECTED.has(metadata.namespace)) return true;
  return (
    (metadata.labels?.[INJECT] ?? metadata.annotations?.[INJECT]) === 'false' ||
    namespaceLabels?.['istio-injection'] === 'disabled'
  );
}

/**
 * Adds what Istio's injector would, as far as it shapes config. A proxy container with the image `auto`, or with none,
 * is completed; any other was injected before.
 */
export function inject(pod: Pod, namespaceLabels: StringMap | undefined): Pod {
  const { metadata, spec } = pod;
  const own = proxyContainer(pod);
  if (own ? own.image && own.image !== 'auto' : optsOut(pod, namespaceLabels)) return pod;
  const templates = metadata.annotations?.['inject.istio.io/templates']?.split(',').map((name) => name.trim());
  const isGateway =
    templates?.includes('gateway') || own?.args?.includes('router') || spec.containers.every((one) => one === own);
  const proxy: Container = {
    name: PROXY_CONTAINER,
    ...own,
    image: metadata.annotations?.['sidecar.istio.io/proxyImage'] ?? PROXY_IMAGE,
    args: ['proxy', isGateway ? 'router' : 'sidecar'],
    env: [
      { name: 'PROXY_CONFIG', value: '{}' },
      { name: 'ISTIO_META_NODE_NAME', value: spec.nodeName },
      ...(own?.env ?? []),
    ],
  };
  // The user's containers keep their places, so that paths into them still hold.
  const complete = (container: Container): Container => (container === own ? proxy : container);
  const containers = own ? spec.containers.map(complete) : [...spec.containers, proxy];
  const labels = { ...injectedLabels(pod, isGateway), ...metadata.labels };
  return {
    ...pod,
    metadata: { ...metadata, labels },
    spec: { ...spec, containers, initContainers: spec.initContainers?.map(complete) },
  };
}

const COPIED_LABELS: ReadonlyMap<unknown, readonly string[]> = new Map([
  ['service.istio.io/canonical-name', ['app.kubernetes.io/name', 'app']],
  ['service.istio.io/canonical-revision', ['app.kubernetes.io/version', 'version']],
]);

/** The field of a pod as written that a field of the injected pod was copied from. */
export function beforeInjection({ metadata: { labels = {} } }: Pod, path: FieldPath): FieldPath {
  const [part, field, key] = path;
  if (part !== 'metadata' || field !== 'labels' || Object.hasOwn(labels, key ?? '')) return path;
  const original = COPIED_LABELS.get(key)?.find((each) => labels[each]);
  return original ? [part, field, original] : path;
}

function injectedLabels({ metadata: { name, labels = {} } }: Pod, isGateway: boolean): StringMap {
  return {
    ...(isGateway ? {} : { 'security.istio.io/tlsMode': 'istio' }),
    'service.istio.io/canonical-name': (labels['app.kubernetes.io/name'] || labels.app || name)
      .slice(0, 63)
      .replace(/-$/, ''),
    'service.istio.io/canonical-revision': labels['app.kubernetes.io/version'] || labels.version || 'latest',
  };
}
