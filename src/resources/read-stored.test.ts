import { expect, test } from 'vitest';
import { TARGETS } from '../base/target.ts';
import { readStored } from './read-stored.ts';

const metadata = { name: 'web', namespace: 'shop' };
const read = (apiVersion: string, kind: string, body: object) =>
  readStored(apiVersion, kind, { metadata, ...body }, TARGETS.glassmesh);
const readIstio = (kind: string, spec: object) => read('networking.istio.io/v1alpha3', kind, { spec });

test('keeps of a Pod only what the mesh reads', () => {
  const env = [{ name: 'ISTIO_META_A', value: 'b' }];
  const { resource } = read('v1', 'Pod', {
    metadata: {
      ...metadata,
      managedFields: [{}],
      annotations: { 'kubectl.kubernetes.io/last-applied-configuration': '{}' },
    },
    spec: { volumes: [{}], containers: ['app', 'istio-proxy'].map((name) => ({ name, env, command: ['run'] })) },
    status: { phase: 'Pending', qosClass: 'BestEffort' },
  });
  expect(resource).toEqual({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata,
    spec: { containers: [{ name: 'app' }, { name: 'istio-proxy', env }] },
    status: { phase: 'Pending' },
  });
});

test("a field of a newer Istio's CRD is a warning", () => {
  expect(readIstio('DestinationRule', { host: 'web', future: 1 })).toMatchObject({
    refused: false,
    diagnostics: [{ code: 'unknown-field', path: ['spec', 'future'] }],
  });
});

test('a patch that is nested too deep is refused, and still says which workloads it was for', () => {
  const value = JSON.parse(`${'{"a":'.repeat(9000)}1${'}'.repeat(9000)}`);
  const workloadSelector = { labels: { app: 'web' } };
  expect(readIstio('EnvoyFilter', { workloadSelector, configPatches: [{ patch: { value } }] })).toMatchObject({
    refused: true,
    diagnostics: [{ code: 'input-limit' }],
    resource: { spec: { workloadSelector } },
  });
});
