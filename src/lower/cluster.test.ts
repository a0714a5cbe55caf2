import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TARGETS } from '../base/target.ts';
import { readObject } from '../resources/read-object.ts';
import { parseYaml } from '../resources/yaml.ts';
import { ImpliedCluster } from './cluster.ts';

function object(apiVersion, kind, metadata, body) {
  const json = parseYaml(`{apiVersion: ${apiVersion}, kind: ${kind}, metadata: {name: ${metadata}}, ${body}}`);
  const { id, resource, diagnostics } = readObject(json, { namespace: 'shop', target: TARGETS.glassmesh });
  expect(diagnostics).toEqual([]);
  return [id, resource];
}

const APP = 'containers: [{name: app, image: a, ports: [{name: http, containerPort: 8080}]}]';
const READY = 'conditions: [{type: Ready, status: "True"}]';
const service = (spec = '') =>
  object('v1', 'Service', 'web', `spec: {selector: {app: web}, ports: [{port: 80, targetPort: http}], ${spec}}`);
const pod = (name, status, spec = APP) =>
  object('v1', 'Pod', `${name}, labels: {app: web}`, `spec: {${spec}}, status: {${status}}`);
const workload = (kind = 'Deployment', { labels = '', spec = APP, more = '' } = {}) =>
  object(
    'apps/v1',
    kind,
    'web',
    `spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web, ${labels}}}, spec: {${spec}}}, ${more}}`,
  );
const namespace = (labels) =>
  object('v1', 'Namespace', 'shop', '').map((part) =>
    part.metadata ? { ...part, metadata: { name: 'shop', labels } } : part,
  );
const gateway = () =>
  object(
    'networking.istio.io/v1',
    'Gateway',
    'edge',
    'spec: {selector: {istio: ingressgateway}, servers: [{hosts: ["*"], port: {number: 80, name: a, protocol: HTTP}}]}',
  );

function follow(held, changes) {
  for (const { type, id, resource } of changes) type === 'put' ? held.set(id, resource) : held.delete(id);
  return held;
}
const lower = (objects, implyProxies = true) =>
  follow(new Map(), new ImpliedCluster(implyProxies).apply(new Map(objects)));
const slices = (objects) => [...lower(objects).values()].filter(({ kind }) => kind === 'EndpointSlice');
const containers = (held) => held.get('Pod/shop/web').spec.containers.map(({ name }) => name);

describe('workloads', () => {
  test('a Deployment is one ready, injected pod, which its Service reaches', () => {
    const held = lower([workload('Deployment', { labels: 'version: v1' }), service()]);
    const { metadata, status } = held.get('Pod/shop/web');
    expect(containers(held)).toEqual(['app', 'istio-proxy']);
    expect(metadata.labels).toEqual({
      app: 'web',
      version: 'v1',
      'security.istio.io/tlsMode': 'istio',
      'service.istio.io/canonical-name': 'web',
      'service.istio.io/canonical-revision': 'v1',
    });
    expect(slices([workload(), service()])).toMatchObject([
      {
        ports: [{ port: 8080 }],
        endpoints: [{ addresses: [status.podIP], conditions: { ready: true }, targetRef: { name: 'web' } }],
      },
    ]);
  });

  test('a workload or its namespace can opt out', () => {
    expect(containers(lower([workload('DaemonSet', { labels: 'sidecar.istio.io/inject: "false"' })]))).toEqual(['app']);
    expect(containers(lower([workload(), namespace({ 'istio-injection': 'disabled' })]))).toEqual(['app']);
  });

  test('a lone proxy with the image auto becomes a gateway', () => {
    const { spec, metadata } = lower([
      workload('Deployment', { spec: 'containers: [{name: istio-proxy, image: auto}]' }),
    ]).get('Pod/shop/web');
    expect(spec.containers).toMatchObject([{ args: ['proxy', 'router'], image: expect.stringContaining('proxyv2') }]);
    expect(metadata.labels['security.istio.io/tlsMode']).toBeUndefined();
  });

  test('one that selects a Pod stands for none, and a running Pod is not injected', () => {
    const held = lower([workload(), pod('web-1', 'podIP: 10.0.0.1')]);
    expect(held.has('Pod/shop/web')).toBe(false);
    expect(held.get('Pod/shop/web-1').spec.containers).toHaveLength(1);
  });

  test("a StatefulSet's pod has a host name in its Service", () => {
    expect(
      slices([workload('StatefulSet', { more: 'serviceName: web' }), service('clusterIP: None')])[0].endpoints[0]
        .hostname,
    ).toBe('web');
  });

  test('the standard gateway is implied, unless Pods are taken to be complete', () => {
    const id = 'Pod/istio-system/istio-ingressgateway';
    expect(lower([gateway()], false).has(id)).toBe(true);
    expect(lower([gateway(), pod('a', 'podIP: 10.0.0.1')], false).has(id)).toBe(false);
    expect(lower([gateway(), workload('Deployment', { labels: 'istio: ingressgateway' })]).has(id)).toBe(false);
  });

  test("a lowered field leads back to the user's own", () => {
    const cluster = new ImpliedCluster(true);
    const slice = cluster.apply(new Map([workload(), service()])).find(({ kind }) => kind === 'EndpointSlice');
    expect(cluster.sourceOf('Pod/shop/web', ['metadata', 'labels', 'app'])).toEqual({
      object: 'Deployment/shop/web',
      path: ['spec', 'template', 'metadata', 'labels', 'app'],
    });
    expect(cluster.sourceOf(slice.id, ['ports', 0, 'port'])).toEqual({
      object: 'Service/shop/web',
      path: ['spec', 'ports', 0, 'targetPort'],
    });
  });
});

describe('endpoints', () => {
  const pods = () => [
    pod('a', `podIP: 10.0.0.1, ${READY}`),
    pod('b', 'podIP: 10.0.0.2'),
    pod('c, deletionTimestamp: "2026-01-01T00:00:00Z"', `podIP: 10.0.0.3, ${READY}`),
    pod('d', 'podIP: 10.0.0.4, phase: Succeeded'),
    pod('e', 'phase: Pending'),
  ];

  test('follow readiness and termination', () => {
    expect(slices([service(), ...pods()])[0].endpoints.map(({ conditions }) => conditions)).toEqual([
      { ready: true, serving: true, terminating: false },
      { ready: false, serving: false, terminating: false },
      { ready: false, serving: true, terminating: true },
    ]);
    const [published] = slices([service('publishNotReadyAddresses: true'), ...pods()]);
    expect(published.endpoints.map(({ conditions }) => conditions.ready)).toEqual([true, true, true]);
  });

  test('each pod resolves a named port for itself', () => {
    const others = [
      pod('b', 'podIP: 10.0.0.2', APP.replace('8080', '9090')),
      pod('c', 'podIP: 10.0.0.3', APP.replace('http', 'other')),
    ];
    expect(slices([service(), pods()[0], ...others]).map(({ ports }) => ports.map(({ port }) => port))).toEqual([
      [8080],
      [9090],
      [],
    ]);
  });

  test('a dual-stack Service has a slice for each family', () => {
    const both = pod('a', 'podIPs: [{ip: 10.0.0.1}, {ip: "fd00::1"}]');
    const addresses = (spec) => slices([service(spec), both]).flatMap(({ endpoints }) => endpoints[0].addresses);
    expect(addresses('ipFamilyPolicy: RequireDualStack')).toEqual(['10.0.0.1', 'fd00::1']);
    expect(addresses('clusterIP: "fd01::1"')).toEqual(['fd00::1']);
  });

  test('Endpoints are mirrored only for a Service without a selector', () => {
    const written = object(
      'v1',
      'Endpoints',
      'web',
      'subsets: [{addresses: [{ip: 10.9.0.1}], notReadyAddresses: [{ip: 10.9.0.2}], ports: [{port: 81}]}]',
    );
    expect(slices([service(), written])).toEqual([]);
    expect(slices([object('v1', 'Service', 'web', 'spec: {ports: [{port: 80}]}'), written])).toMatchObject([
      { ports: [{ port: 81 }], endpoints: [{ conditions: { ready: true } }, { conditions: { ready: false } }] },
    ]);
  });
});

test('after any edits, the cluster is the one that the last objects make alone', () => {
  const choices = [
    service(),
    service('clusterIP: None'),
    workload(),
    workload('StatefulSet'),
    workload('Deployment', { labels: 'istio: ingressgateway' }),
    pod('a', `podIP: 10.0.0.1, ${READY}`),
    pod('a', ''),
    namespace({ 'istio-injection': 'disabled' }),
    gateway(),
    object('v1', 'Service', 'istio-ingressgateway, namespace: istio-system', 'spec: {ports: [{port: 1}]}'),
  ];
  const edit = fc
    .tuple(fc.constantFrom(...choices), fc.boolean())
    .map(([[id, resource], put]) => [id, put ? resource : undefined]);
  // Two workloads of one name want one address, and the first to come keeps it.
  const withoutIps = (held) => JSON.parse(JSON.stringify(Object.fromEntries(held)).replace(/10\.244\.\d+\.\d+/g, 'ip'));
  const check = (implyProxies, batches) => {
    const cluster = new ImpliedCluster(implyProxies);
    const held = new Map();
    for (const batch of batches) follow(held, cluster.apply(new Map(batch)));
    const last = [...new Map(batches.flat())].filter(([, resource]) => resource);
    expect(withoutIps(held)).toEqual(withoutIps(lower(last, implyProxies)));
  };
  fc.assert(fc.property(fc.boolean(), fc.array(fc.array(edit, { maxLength: 3 })), check), { seed: 1, numRuns: 300 });
});
