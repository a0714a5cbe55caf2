// Variations on the load tool's meshes.
import { buildMesh, SCENARIOS } from '../../shared/tools/lib/meshes.mjs';

export const scoped = (scale = 1) =>
  buildMesh({ isolated: true, services: 1000 * scale, namespaces: 50 * scale, proxies: 2000 * scale });

export const flat = () => buildMesh(SCENARIOS.flat);

const ofKind = ({ objects }, wanted) => objects.filter(({ kind }) => kind === wanted);

export function withOwnLabels(mesh) {
  for (const [at, { metadata }] of ofKind(mesh, 'Pod').entries()) {
    Object.assign(metadata.labels, { instance: metadata.name, shard: `shard-${at}`, 'pod-template-hash': `h${at}` });
  }
  return mesh;
}

export function withOwnFilters(mesh) {
  const [stamp] = ofKind(mesh, 'EnvoyFilter');
  for (const { metadata, spec } of ofKind(mesh, 'Service')) {
    const own = { name: `own-${metadata.name}`, namespace: metadata.namespace };
    const configPatches = JSON.parse(JSON.stringify(stamp.spec.configPatches).replaceAll('stamp', own.name));
    const rules = [{ to: [{ operation: { paths: [`/${metadata.name}/*`] } }] }];
    mesh.objects.push(
      { ...stamp, metadata: own, spec: { workloadSelector: { labels: spec.selector }, configPatches } },
      {
        apiVersion: 'security.istio.io/v1',
        kind: 'AuthorizationPolicy',
        metadata: own,
        spec: { selector: { matchLabels: spec.selector }, rules },
      },
    );
  }
  return mesh;
}

/** One Service gets 5,000 more endpoints, in slices of 100 as Kubernetes makes them. Endpoint changes go to it. */
export function withLargeService(mesh) {
  const [slice] = ofKind(mesh, 'EndpointSlice');
  for (let part = 0; part < 50; part++) {
    const endpoints = Array.from({ length: 100 }, (_, at) => ({ addresses: [`10.246.${part}.${at + 1}`] }));
    mesh.objects.push({ ...slice, metadata: { ...slice.metadata, name: `large-${part}` }, endpoints });
  }
  const { endpoint } = mesh.changes;
  mesh.changes.endpoint = (serial, mark) => endpoint(serial, mark, 0);
  return mesh;
}
