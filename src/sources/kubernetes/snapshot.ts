import type { Diagnostic } from '../../base/diagnostic.ts';
import { TARGETS } from '../../base/target.ts';
import { redact } from '../../envoy/redact.ts';
import { SETTINGS_ID } from '../../mesh/settings.ts';
import { idOf, type Resource } from '../../resources/kinds.ts';
import type { Container } from '../../resources/kubernetes.ts';
import type { KubeApi } from './api.ts';
import { type ClusterObject, readClusterObject } from './cluster-objects.ts';
import type { Stored } from './collection.ts';
import { readCluster } from './read-cluster.ts';
import { isIstio, WATCHED_KINDS, type WatchedKind } from './watched-kinds.ts';

/** Of the proxy's container, only what its proxy tells the control plane. Other containers have no environment left. */
function withoutEnvironment(container: Container): Container {
  const env = container.env?.filter(({ name, value }) => name.startsWith('ISTIO_META_') && value);
  return {
    ...container,
    env: env?.length ? env : undefined,
    args: container.args?.filter((arg) => arg === 'router' || arg === 'sidecar'),
  };
}

/** Of the ConfigMaps, only the mesh's settings and those that an Ingress names. */
function shareable(resources: readonly Resource[]): Resource[] {
  const named = new Set(
    resources.flatMap(({ kind, metadata: { namespace, annotations = {} } }) =>
      kind === 'Ingress'
        ? Object.values(annotations).map((name) => `ConfigMap/${name.includes('/') ? name : `${namespace}/${name}`}`)
        : [],
    ),
  ).add(SETTINGS_ID);
  return resources.flatMap((resource) => {
    if (resource.kind === 'ConfigMap' && !named.has(idOf(resource))) return [];
    // A store's URL may hold its password, and a custom adapter's parameters anything.
    if (resource.kind === 'handler' || resource.kind === 'redisquota')
      return { ...resource, spec: redact(resource.spec) } as Resource;
    if (resource.kind !== 'Pod') return resource;
    const { containers, initContainers } = resource.spec;
    const cleared = {
      containers: containers.map(withoutEnvironment),
      initContainers: initContainers?.map(withoutEnvironment),
    };
    return { ...resource, spec: { ...resource.spec, ...cleared } };
  });
}

/** A canonical spec is no manifest: its 64-bit numbers are strings. The version marks an object that a cluster has taken. */
function asManifest(kind: WatchedKind, stored: Stored): ClusterObject {
  const object = readClusterObject(kind, stored, TARGETS.glassmesh);
  if (!object.resource) return object;
  const metadata = { ...object.resource.metadata, resourceVersion: stored.metadata.resourceVersion };
  const spec = isIstio(kind) && !object.refused && { spec: stored.spec };
  return { ...object, resource: { ...object.resource, metadata, ...spec } as Resource };
}

export async function takeSnapshot(api: KubeApi): Promise<{ manifests: Resource[]; gaps: readonly Diagnostic[] }> {
  const { objects, gaps } = await readCluster(
    api,
    asManifest,
    WATCHED_KINDS.filter(({ kind }) => kind !== 'Secret'),
  );
  return { manifests: shareable([...objects.all()].flatMap(({ resource }) => resource ?? [])), gaps };
}
