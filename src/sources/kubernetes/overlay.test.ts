import { expect, test } from 'vitest';
import { deployment, istio, type Manifest, service, toYaml } from '../../../test/support/manifests.ts';
import { TARGETS } from '../../base/target.ts';
import { ClusterObjects, readClusterObject } from './cluster-objects.ts';
import { overlay } from './overlay.ts';
import { WATCHED_KINDS } from './watched-kinds.ts';

const CREATED = '2020-01-01T00:00:00Z';
const labels = {
  'kubernetes.io/service-name': 'web',
  'endpointslice.kubernetes.io/managed-by': 'endpointslice-controller.k8s.io',
};
const CLUSTER = [
  service(
    'web',
    {},
    {},
    { type: 'ClusterIP', clusterIP: '10.96.0.9', ports: [{ name: 'http', port: 80, targetPort: 80, protocol: 'TCP' }] },
  ),
  istio('DestinationRule', 'web', { host: 'web' }),
  istio('Gateway', 'edge', {
    selector: { istio: 'ingressgateway' },
    servers: [{ port: { number: 80, name: 'http', protocol: 'HTTP' }, hosts: ['*'] }],
  }),
  {
    kind: 'Pod',
    metadata: { name: 'web-1', labels: { app: 'web' } },
    spec: { containers: [{ name: 'app', image: 'app' }] },
    status: { phase: 'Running', podIP: '10.0.0.1' },
  },
  {
    kind: 'EndpointSlice',
    metadata: { name: 'web-abc', labels },
    addressType: 'IPv4',
    endpoints: [{ addresses: ['10.0.0.1'] }],
  },
];

function applied(manifest: Manifest) {
  const objects = new ClusterObjects();
  for (const object of CLUSTER) {
    const metadata = { ...object.metadata, namespace: 'default', creationTimestamp: CREATED };
    objects.put(
      readClusterObject(
        WATCHED_KINDS.find(({ kind }) => kind === object.kind),
        { ...object, metadata },
        TARGETS.glassmesh,
      ),
    );
  }
  const { after, objects: edits } = overlay({ objects, gaps: [] }, [{ name: 'new.yaml', text: toYaml(manifest) }], {
    target: 'glassmesh',
  });
  const held = new Map();
  for (const { type, id, resource } of after.changes)
    type === 'delete' ? held.delete(id) : type === 'put' && held.set(id, resource);
  const ofKind = (kind: string) => [...held.values()].filter((resource) => resource.kind === kind);
  return { ofKind, edits, diagnostics: after.diagnostics() };
}

test('applying what is there changes nothing, and implies nothing', () => {
  const { ofKind, edits, diagnostics } = applied([service('web'), deployment('web')]);
  expect(ofKind('Pod').map(({ metadata }) => metadata.name)).toEqual(['web-1']);
  expect(ofKind('EndpointSlice').map(({ metadata }) => metadata.name)).toEqual(['web-abc']);
  expect([edits.map(({ object }) => object), diagnostics]).toEqual([['Deployment/default/web'], []]);
});

test('an edited object keeps its age and its address, and its endpoints follow', () => {
  const { ofKind, edits } = applied(service('web', { http: 81 }));
  expect(ofKind('Service')).toMatchObject([
    { metadata: { creationTimestamp: CREATED }, spec: { clusterIP: '10.96.0.9' } },
  ]);
  expect(ofKind('EndpointSlice')).toMatchObject([{ ports: [{ port: 81 }], endpoints: [{ addresses: ['10.0.0.1'] }] }]);
  expect(edits).toMatchObject([{ object: 'Service/default/web', action: 'changed', file: 'new.yaml' }]);
});

test("a refused edit leaves the cluster's version in force", () => {
  const { ofKind, diagnostics } = applied(istio('DestinationRule', 'web', { host: 'web', subset: [] }));
  expect(ofKind('DestinationRule')).toMatchObject([{ spec: { host: 'web' } }]);
  expect(diagnostics).toMatchObject([{ code: 'unknown-field', file: 'new.yaml' }]);
});
