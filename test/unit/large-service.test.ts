import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encode } from '../../src/envoy/encode.ts';
import { verifyEndpoints } from '../../src/verify/verify.ts';
import { TestMesh } from '../support/compile.ts';
import { deployment, service } from '../support/manifests.ts';

const ASSIGNMENT = 'envoy.config.endpoint.v3.ClusterLoadAssignment';

const endpointsAt = (part: number, count: number, ready = true) =>
  Array.from({ length: count }, (_, at) => ({ addresses: [`10.9.${part}.${at + 1}`], conditions: { ready } }));
const slice = (part: number, endpoints = endpointsAt(part, 100)) => ({
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  metadata: { name: `large-${part}`, labels: { 'kubernetes.io/service-name': 'large' } },
  addressType: 'IPv4',
  ports: [{ name: 'http', port: 8080 }],
  endpoints,
});
const filesWith = (slices: number) => ({
  client: deployment('client'),
  large: service('large', { http: 80 }, {}, { selector: undefined }),
  ...Object.fromEntries(Array.from({ length: slices }, (_, part) => [`slice${part}`, slice(part)])),
});
const assignmentIn = ({ config }) => config.endpoints.flat().find(({ clusterName }) => clusterName.includes('large'));

test('after random edits of its slices, a large Service has the endpoints and the bytes that it has alone', () => {
  const versionsOf = (part: number) => [
    slice(part),
    slice(part, endpointsAt(part, 3)),
    slice(part, [...endpointsAt(part, 90), ...endpointsAt(part + 10, 20, false)]),
    // These are in the next slice too.
    slice(part, [...endpointsAt(part, 70), ...endpointsAt(part + 1, 5)]),
    undefined,
  ];
  const files = filesWith(4);
  const mesh = new TestMesh(files);
  const proxy = mesh.connect('client');
  for (const [part, choice] of fc.sample(fc.tuple(fc.nat(3), fc.nat(4)), { seed: 3, numRuns: 20 })) {
    const edits = { [`slice${part}`]: versionsOf(part)[choice] };
    mesh.save(edits);
    const alone = new TestMesh(Object.assign(files, edits), { mode: 'unshared' });
    // The copy has no chunks, of which any could be remembered.
    const [ours, expected] = [assignmentIn(proxy), structuredClone(assignmentIn(alone.compile('client')))];
    expect(ours).toEqual(expected);
    expect(encode(ASSIGNMENT, ours)).toEqual(encode(ASSIGNMENT, expected));
    const members = ours.endpoints[0].lbEndpoints.map(({ endpoint }) => endpoint.address.socketAddress.address);
    expect(new Set(members).size).toBe(members.length);
  }
});

test('a new endpoint runs the same queries, and leaves most endpoints as they are, in a Service of any size', () => {
  const [small, large] = [3, 20].map((slices) => {
    const mesh = new TestMesh(filesWith(slices));
    const proxy = mesh.connect('client');
    const before = new Set(assignmentIn(proxy).endpoints[0].lbEndpoints);
    mesh.compiler.db.runs.clear();
    mesh.save({ slice1: slice(1, endpointsAt(1, 101)) });
    const { lbEndpoints } = assignmentIn(proxy).endpoints[0];
    const made = lbEndpoints.filter((each) => !before.has(each)).length;
    return { runs: Object.fromEntries(mesh.compiler.db.runs), count: lbEndpoints.length, made };
  });
  expect([small.count, large.count]).toEqual([301, 2001]);
  expect(large.runs).toEqual(small.runs);
  expect(large.made).toBeLessThan(400);
});

test('a flaw among many endpoints is found at its place', () => {
  const at = (address: string) => ({ endpoint: { address: { socketAddress: { address, portValue: 80 } } } });
  const sound = Array.from({ length: 200 }, (_, n) => at(`10.9.0.${n}`));
  const pathsIn = (lbEndpoints) =>
    verifyEndpoints({ clusterName: 'large', endpoints: [{ lbEndpoints }] }).map(({ path }) => path.slice(2, 5));
  expect(pathsIn(sound)).toEqual([]);
  expect(pathsIn(sound.with(150, at('name')).with(20, { ...sound[20], loadBalancingWeight: 0 }))).toEqual([
    ['lbEndpoints', 20, 'loadBalancingWeight'],
    ['lbEndpoints', 150, 'endpoint'],
  ]);
});
