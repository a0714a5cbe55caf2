import type { FieldPath } from '../base/diagnostic.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import type { Container, StringMap } from '../resources/kubernetes.ts';
import { ISTIO_VERSION, PROXY_CONTAINER, proxyContainer } from '../resources/pod.ts';
import { becomesGateway, injectedLabels, needsInjection } from './injection/policy.ts';

type Pod = ResourceOf<'Pod'>;

const PROXY_IMAGE = `docker.io/istio/proxyv2:${ISTIO_VERSION}`;

/** Adds what the injector would, as far as it shapes config. */
export function inject(pod: Pod, namespaceLabels: StringMap | undefined): Pod {
  const { metadata, spec } = pod;
  if (!needsInjection(pod, namespaceLabels)) return pod;
  const own = proxyContainer(pod);
  const isGateway = becomesGateway(pod);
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
  const labels = injectedLabels(pod, metadata.name, isGateway);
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
