import { expect, test } from 'vitest';
import { istio, service } from '../../../test/support/manifests.ts';
import { pod, SmallMesh } from '../../../test/support/small-mesh.ts';

const ports = { http: 80, grpc: 81, tcp: 82, unnamed: 83 };

function checkedPorts(annotation: string, { target = 'glassmesh', spec = {} } = {}) {
  const rule = istio(
    'DestinationRule',
    'web',
    { host: 'web', subsets: [{ name: 'v1' }] },
    { annotations: { 'glassmesh/health-check': annotation } },
  );
  const mesh = new SmallMesh([pod('client', '10.0.0.9'), service('web', ports, {}, spec), rule], { target });
  const subsetClusters = mesh.clusters('client').filter(({ name }) => name.includes('|v1|'));
  expect(subsetClusters).toHaveLength(4);
  return subsetClusters.flatMap(({ name, healthChecks }) => (healthChecks ? Number(name.split('|')[1]) : []));
}

test.each([
  ['http: {path: /}', [80, 81, 83]],
  ['grpc: {}', [81]],
  ['tcp: {}', [80, 81, 82, 83]],
  ['{http: {path: /}, ports: [82]}', [82]],
  ['{grpc: {}, ports: [80]}', []],
  ['nonsense', []],
])('%j checks the ports %j', (annotation, expected) => {
  expect(checkedPorts(annotation)).toEqual(expected);
});

test('nothing is checked for Istio, or in a cluster without endpoints of its own', () => {
  expect(checkedPorts('tcp: {}', { target: 'istio' })).toEqual([]);
  expect(checkedPorts('tcp: {}', { spec: { clusterIP: 'None' } })).toEqual([]);
});
