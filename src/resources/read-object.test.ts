import { describe, expect, test } from 'vitest';
import { crds } from '../../generated/istio-1.29/crds.ts';
import { formatPath } from '../base/diagnostic.ts';
import { TARGETS } from '../base/target.ts';
import { celSyntax } from './cel.ts';
import { readObject } from './read-object.ts';
import { parseYaml } from './yaml.ts';

const read = (apiVersion, kind, body, { target = 'glassmesh', metadata = '' } = {}) =>
  readObject(parseYaml(`{apiVersion: "${apiVersion}", kind: ${kind}, metadata: {name: a, ${metadata}}, ${body}}`), {
    namespace: 'shop',
    target: TARGETS[target],
  });
const findings = ({ diagnostics }) => diagnostics.map(({ code, path }) => `${code} ${formatPath(path)}`);

const ISTIO = 'networking.istio.io/v1alpha3';
const ROUTE = 'route: [{destination: {host: web}}]';

describe('kinds', () => {
  test.each([
    ['serving.knative.dev/v1', 'Service'],
    ['gateway.solo.io/v1', 'VirtualService'],
    ['v1', 'ServiceAccount'],
    ['apps/v1', 'ReplicaSet'],
    ['kustomize.config.k8s.io/v1beta1', 'Kustomization'],
  ])('%s %s passes without a word', (apiVersion, kind) => {
    expect(read(apiVersion, kind, 'spec: {x: 1}')).toMatchObject({ refused: false, diagnostics: [] });
  });

  test.each([
    ['gateway.networking.k8s.io/v1', 'Gateway'],
    ['extensions.istio.io/v1alpha1', 'WasmPlugin'],
    ['rbac.istio.io/v1alpha1', 'ServiceRole'],
  ])('%s %s is reported as not implemented', (apiVersion, kind) => {
    const reading = read(apiVersion, kind, 'spec: {}');
    expect(findings(reading)).toEqual(['not-implemented kind']);
    expect(reading.resource).toBeUndefined();
  });

  test.each([
    ['v1', 'service', 'unknown-kind kind', 'Service'],
    [ISTIO, 'VirtualServce', 'unknown-kind kind', 'VirtualService'],
    ['networking.istio.io/v1', 'EnvoyFilter', 'unknown-version apiVersion', 'EnvoyFilter'],
    ['networking.isto.io/v1', 'Gateway', 'unknown-version apiVersion', 'Gateway'],
    ['extensions/v1beta1', 'Deployment', 'unknown-version apiVersion', 'Deployment'],
  ])('%s %s is refused as the kind that was meant', (apiVersion, kind, finding, meant) => {
    const reading = read(apiVersion, kind, 'spec: {x: 1}');
    expect(findings(reading)).toEqual([finding]);
    expect(reading).toMatchObject({ refused: true, id: `${meant}/shop/a` });
  });
});

describe('the CRDs', () => {
  test('a spec becomes canonical, without its nulls and status', () => {
    const { resource } = read(
      ISTIO,
      'VirtualService',
      `status: {x: 1}, spec: {hosts: [web], tcp: null, http: [{timeout: 1m500ms, name: "", ${ROUTE}}]}`,
    );
    expect(resource).toEqual({
      apiVersion: ISTIO,
      kind: 'VirtualService',
      metadata: { name: 'a', namespace: 'shop' },
      spec: { hosts: ['web'], http: [{ timeout: '60.500s', route: [{ destination: { host: 'web' } }] }] },
    });
  });

  test.each([
    [`timeot: 1s, ${ROUTE}`, 'unknown-field spec.http[0].timeot', 'did you mean "timeout"?'],
    [
      `attempts: 1, ${ROUTE}`,
      'unknown-field spec.http[0].attempts',
      '"attempts" is a field of "retries"; check its indentation',
    ],
    [`timeout: 5, ${ROUTE}`, 'wrong-type spec.http[0].timeout', 'put it in quotes'],
    ['route: {destination: {host: web}}', 'wrong-type spec.http[0].route', 'start each item with "- "'],
    [`timeout: 1d, ${ROUTE}`, 'invalid-value spec.http[0].timeout', undefined],
    ['route: [{destination: {}}]', 'missing-field spec.http[0].route[0].destination.host', undefined],
    [`match: [{uri: {exact: a, prefix: b}}], ${ROUTE}`, 'conflicting-fields spec.http[0].match[0].uri', undefined],
  ])('%s', (rule, finding, help) => {
    const reading = read(ISTIO, 'VirtualService', `spec: {hosts: [web], http: [{${rule}}]}`);
    expect(findings(reading)).toEqual([finding]);
    expect(reading.diagnostics[0].help).toBe(help);
  });

  test('a refused object keeps what could be read', () => {
    const { resource, refused } = read(
      ISTIO,
      'EnvoyFilter',
      'spec: {priority: high, workloadSelector: {labels: {app: web}}}',
    );
    expect(refused).toBe(true);
    expect(resource.spec).toEqual({ workloadSelector: { labels: { app: 'web' } } });
  });

  test('every rule in them parses', () => {
    const rules = new Set();
    for (const { schema } of crds)
      JSON.parse(schema, (key, value) => (key === 'rule' && rules.add(value) ? value : value));
    expect(rules.size).toBeGreaterThan(20);
    expect([...rules].filter((rule) => celSyntax(rule))).toEqual([]);
  });
});

describe('differences from Istio', () => {
  const patch = (text) => `spec: {configPatches: [{${text}}]}`;
  test.each([
    [patch('applyTo: BOOTSTRAP, patch: {operation: MERGE, value: {}}'), false],
    [patch('applyTo: HTTP_FILTER, patch: {operation: ADD, filterClass: AUTHN, value: {config_discovery: {}}}'), false],
    ['spec: {targetRefs: [{kind: Service, name: web}]}', false],
    [patch('applyTo: CLUSTER, patch: {operation: MERGE_AND_REPLACE_LIST, value: {}}'), true],
  ])('%s', (body, refusedByIstio) => {
    const verdict = (target) => read(ISTIO, 'EnvoyFilter', body, { target });
    expect(verdict('glassmesh')).toMatchObject({
      refused: false,
      diagnostics: [{ code: 'not-in-istio', severity: 'warning' }],
    });
    expect(verdict('istio')).toMatchObject({
      refused: refusedByIstio,
      diagnostics: [{ code: 'not-in-istio', severity: 'error' }],
    });
    expect(verdict('glassmesh').resource.spec).toEqual(parseYaml(body).spec);
  });

  test('a field that is not implemented is reported, and its object kept', () => {
    const reading = read(
      ISTIO,
      'VirtualService',
      `spec: {hosts: [web], tcp: [{match: [{sourceSubnet: 10.0.0.0/8}], ${ROUTE}}]}`,
    );
    expect(findings(reading)).toEqual(['not-implemented spec.tcp[0].match[0].sourceSubnet']);
    expect(reading.refused).toBe(false);
  });
});

describe("Kubernetes' own kinds", () => {
  test('a Service gets its defaults', () => {
    expect(read('v1', 'Service', 'spec: {selector: {}, ports: [{port: 80}]}').resource.spec).toEqual({
      type: 'ClusterIP',
      ipFamilies: ['IPv4'],
      ports: [{ port: 80, targetPort: 80, protocol: 'TCP' }],
    });
  });

  test.each([
    ['Service', 'spec: {}', 'missing-field spec.ports'],
    ['Service', 'spec: {ports: [{port: 80, name: a}, {port: 81}]}', 'missing-field spec.ports[1].name'],
    ['Service', 'spec: {ports: [{port: 80, targetPort: "80"}]}', 'invalid-value spec.ports[0].targetPort'],
    ['Service', 'spec: {clusterIP: None, selctor: {}}', 'unknown-field spec.selctor'],
    ['Service', 'spec: {clusterIP: None, selector: {version: 1}}', 'wrong-type spec.selector.version'],
    ['Pod', 'spec: {containers: []}', 'invalid-value spec.containers'],
    ['Secret', 'type: kubernetes.io/tls, stringData: {tls.crt: a}', 'missing-field data["tls.key"]'],
  ])('%s %s', (kind, body, finding) => expect(findings(read('v1', kind, body))).toEqual([finding]));

  test('an object that a cluster has stored may have newer fields', () => {
    expect(
      read('v1', 'Service', 'spec: {clusterIP: None, novel: 1}', { metadata: 'resourceVersion: "7"' }).refused,
    ).toBe(false);
  });

  test("a Secret's values stay out of messages, and its second copy is dropped", () => {
    const metadata = 'annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}';
    expect(JSON.stringify(read('v1', 'Secret', 'data: {a: hunter2!}, stringData: {b: 20002}').diagnostics)).not.toMatch(
      /hunter2|20002/,
    );
    const { resource } = read('v1', 'Secret', 'data: {a: eA==, b: eA==}, stringData: {b: "y"}', { metadata });
    expect(resource.data).toEqual({ a: 'eA==', b: 'eQ==' });
    expect(resource.metadata.annotations).toBeUndefined();
  });

  test('mesh settings are checked inside their string', () => {
    const settings = (mesh) =>
      readObject(
        { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'istio' }, data: { mesh } },
        { namespace: 'istio-system', target: TARGETS.istio },
      );
    expect(settings('trustDomian: a')).toMatchObject({
      refused: false,
      diagnostics: [{ help: 'did you mean "trustDomain"?' }],
    });
    expect(settings('connectTimeout: 5')).toMatchObject({
      refused: true,
      diagnostics: [{ path: ['data', 'mesh', 'connectTimeout'] }],
    });
  });
});
