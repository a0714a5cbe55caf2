import { SETTINGS_ID } from '../../mesh/settings.ts';
import { idOf, type Resource } from '../../resources/kinds.ts';
import type { Container } from '../../resources/kubernetes.ts';

/** Of the proxy's container, only what its proxy tells the control plane. Other containers have no environment left. */
function withoutEnvironment(container: Container): Container {
  const env = container.env?.filter(({ name, value }) => name.startsWith('ISTIO_META_') && value);
  return {
    ...container,
    env: env?.length ? env : undefined,
    args: container.args?.filter((arg) => arg === 'router' || arg === 'sidecar'),
  };
}

/** What may leave the cluster: no Secret, and of the ConfigMaps only the mesh's settings and those that an Ingress names. */
export function snapshotOf(resources: readonly Resource[]): Resource[] {
  const named = new Set(
    resources.flatMap(({ kind, metadata: { namespace, annotations = {} } }) =>
      kind === 'Ingress'
        ? Object.values(annotations).map((name) => `ConfigMap/${name.includes('/') ? name : `${namespace}/${name}`}`)
        : [],
    ),
  ).add(SETTINGS_ID);
  return resources.flatMap((resource) => {
    if (resource.kind === 'Secret' || (resource.kind === 'ConfigMap' && !named.has(idOf(resource)))) return [];
    if (resource.kind !== 'Pod') return resource;
    const { containers, initContainers } = resource.spec;
    const cleared = {
      containers: containers.map(withoutEnvironment),
      initContainers: initContainers?.map(withoutEnvironment),
    };
    return { ...resource, spec: { ...resource.spec, ...cleared } };
  });
}
