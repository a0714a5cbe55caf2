import { describe, expect, test } from 'vitest';
import { Database } from '../base/database.ts';
import { inject } from '../lower/inject.ts';
import { storeObject } from '../mesh/store.ts';
import { Report } from '../resources/report.ts';
import { readText } from '../sources/texts.ts';
import { injected } from './injection.ts';
import { identityOfPod } from './pod-identity.ts';

const APP = { name: 'app', image: 'app:1', ports: [{ name: 'http', containerPort: 8080 }] };
const OWN_PROXY = { name: 'istio-proxy', image: 'auto' };

const podWith = (annotations = {}, spec = {}) => ({
  metadata: { name: 'web', namespace: 'shop', labels: { app: 'web', version: 'v2' }, annotations },
  spec: { containers: [APP], ...spec },
});

function run(pod, { settings = '', capture = {} } = {}) {
  const db = new Database();
  for (const { kind, id, resource } of readText(settings).changes) db.update(() => storeObject(db, kind, id, resource));
  const report = new Report({});
  const result = injected({ db, image: 'glassmesh:0.1.0', capture }, pod, { namespace: 'shop', name: 'web' }, report);
  const out = result && JSON.parse(JSON.stringify(result));
  const named = (name: string) =>
    [...(out?.spec.initContainers ?? []), ...(out?.spec.containers ?? [])].find((each) => each.name === name);
  const variable = (name: string) => named('istio-proxy').env.find((each) => each.name === name)?.value;
  return {
    out,
    named,
    variable,
    messages: report.diagnostics.map(({ severity, message }) => `${severity}: ${message}`),
  };
}

const namesOf = (containers) => containers?.map(({ name }) => name);

describe('where the proxy goes', () => {
  const withInit = { initContainers: [{ name: 'migrate' }] };

  test("a native sidecar starts before the pod's own init containers, and a second run changes nothing", () => {
    const { out } = run(podWith({}, withInit));
    expect(namesOf(out.spec.initContainers)).toEqual(['istio-init', 'istio-proxy', 'migrate']);
    expect(run(out).out).toBeUndefined();
  });

  test('a plain sidecar is captured last, and comes first if it holds the application', () => {
    const plain = { 'sidecar.istio.io/nativeSidecar': 'false' };
    const { spec } = run(podWith(plain, withInit)).out;
    expect([namesOf(spec.initContainers), namesOf(spec.containers)]).toEqual([
      ['migrate', 'istio-init'],
      ['app', 'istio-proxy'],
    ]);
    const [first] = run(podWith({ ...plain, 'proxy.istio.io/config': 'holdApplicationUntilProxyStarts: true' })).out
      .spec.containers;
    expect(first.lifecycle).toEqual({ postStart: { exec: { command: ['glassmesh', 'agent', 'wait'] } } });
  });

  test.each([
    ['a sidecar', podWith()],
    ['a gateway', podWith({}, { containers: [OWN_PROXY] })],
    [
      'a gateway beside another container',
      podWith({ 'inject.istio.io/templates': 'gateway' }, { containers: [APP, OWN_PROXY] }),
    ],
    ['a sidecar without capture', podWith({ 'sidecar.istio.io/interceptionMode': 'NONE' })],
  ])('%s is the same proxy as its file implies', (_what, pod) => {
    const [real, implied] = [run(pod).out, inject(pod, undefined)].map((each) =>
      identityOfPod({ ...each, status: { podIP: '10.0.0.1' } }),
    );
    expect({ ...real, annotations: undefined }).toEqual({ ...implied, annotations: undefined });
  });

  test('a pod on the host network, or in a namespace that opts out, is left alone', () => {
    expect(run(podWith({}, { hostNetwork: true })).out).toBeUndefined();
    const settings = '{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {istio-injection: disabled}}}';
    expect(run(podWith(), { settings }).out).toBeUndefined();
  });
});

describe('probes', () => {
  const checks = {
    readinessProbe: { httpGet: { path: '/ok?user=$(USER)', port: 'http', scheme: 'HTTPS' }, periodSeconds: 3 },
    livenessProbe: { grpc: { port: 9000 }, timeoutSeconds: 4 },
    startupProbe: { exec: { command: ['true'] } },
    lifecycle: {
      preStop: { httpGet: { path: '/bye', port: 8080 } },
      postStart: { httpGet: { host: 'other', port: 80 } },
    },
  };
  const probed = (annotations = {}) => run(podWith(annotations, { containers: [{ ...APP, ...checks }] }));

  test('those that dial the pod go to the agent, which is told what they were', () => {
    const { named, variable } = probed();
    const toAgent = (path: string) => ({ path, port: 15020, scheme: 'HTTP' });
    expect(named('app')).toEqual({
      ...APP,
      ...checks,
      readinessProbe: { httpGet: toAgent('/app-health/app/readyz'), periodSeconds: 3 },
      livenessProbe: { httpGet: toAgent('/app-health/app/livez'), timeoutSeconds: 4 },
      lifecycle: { ...checks.lifecycle, preStop: { httpGet: toAgent('/app-lifecycle/app/prestopz') } },
    });
    expect(variable('GLASSMESH_APP_PROBES')).not.toContain('$');
    expect(JSON.parse(variable('GLASSMESH_APP_PROBES'))).toMatchObject({
      '/app-health/app/readyz': {
        httpGet: { path: '/ok?user=$(USER)', port: 8080, scheme: 'HTTPS' },
        timeoutSeconds: 1,
      },
      '/app-health/app/livez': { grpc: { port: 9000 }, timeoutSeconds: 4 },
    });
  });

  test.each([
    ['sidecar.istio.io/rewriteAppHTTPProbers', 'false'],
    ['sidecar.istio.io/interceptionMode', 'NONE'],
    ['status.sidecar.istio.io/port', '0'],
  ])('they stay with %s: %s', (key, value) => {
    expect(probed({ [key]: value }).named('app')).toEqual({ ...APP, ...checks });
  });
});

describe('settings', () => {
  test("a pod's annotation wins over the injector's flag, and the flag is written into the pod", () => {
    const capture = { includeOutboundIPRanges: '10.0.0.0/8', excludeOutboundPorts: '25' };
    const { out, named } = run(podWith({ 'traffic.sidecar.istio.io/excludeOutboundPorts': '3306, 6379' }), { capture });
    expect(named('istio-init').args).toEqual(
      expect.arrayContaining([
        '--includeOutboundIPRanges=10.0.0.0/8',
        '--excludeOutboundPorts=3306,6379',
        '--excludeInboundPorts=',
      ]),
    );
    expect(out.metadata.annotations['traffic.sidecar.istio.io/includeOutboundIPRanges']).toBe('10.0.0.0/8');
  });

  test("the mesh's settings choose the control plane, the status port and whether metrics are merged", () => {
    const mesh =
      '{enablePrometheusMerge: false, defaultConfig: {discoveryAddress: "mesh.example:443", statusPort: 15099}}';
    const settings = JSON.stringify({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'istio', namespace: 'istio-system' },
      data: { mesh },
    });
    const { out, named } = run(podWith(), { settings });
    expect(named('istio-proxy').args).toEqual(
      expect.arrayContaining(['--server=mesh.example:443', '--status-port=15099']),
    );
    expect(out.metadata.annotations).not.toHaveProperty('prometheus.io/port');
  });

  test("annotations and the pod's own istio-proxy container shape the proxy", () => {
    const annotations = {
      'sidecar.istio.io/proxyMemory': '2Gi',
      'sidecar.istio.io/proxyImage': 'example.com/agent:2',
      'sidecar.istio.io/userVolume': '{"certs":{"secret":{"secretName":"certs"}}}',
      'sidecar.istio.io/userVolumeMount': '[{"name":"certs","mountPath":"/certs"}]',
    };
    const own = { ...OWN_PROXY, securityContext: { runAsUser: 2000 }, env: [{ name: 'ISTIO_META_TEAM', value: 'a' }] };
    const { out, named, variable } = run(podWith(annotations, { containers: [APP, own] }));
    expect(named('istio-proxy')).toMatchObject({
      image: 'example.com/agent:2',
      securityContext: { runAsUser: 2000, runAsNonRoot: true },
    });
    expect(named('istio-proxy').resources).toEqual({ requests: { memory: '2Gi' } });
    expect(named('istio-proxy').volumeMounts).toContainEqual({ name: 'certs', mountPath: '/certs' });
    expect(out.spec.volumes).toContainEqual({ name: 'certs', secret: { secretName: 'certs' } });
    expect(named('istio-init').args).toContain('--proxy-uid=2000');
    expect(variable('ISTIO_META_TEAM')).toBe('a');
  });

  test.each([
    ['traffic.sidecar.istio.io/excludeOutboundIPRanges', '10.0.0.0/8 accept', 'must be CIDR ranges'],
    ['traffic.sidecar.istio.io/excludeOutboundIPRanges', '10.0.0.0/33', 'must be CIDR ranges'],
    ['traffic.sidecar.istio.io/includeInboundPorts', '80\n81', 'must be ports'],
    ['traffic.sidecar.istio.io/excludeInterfaces', 'eth0" accept', 'must be names of interfaces'],
    ['sidecar.istio.io/logLevel', 'info --mode validate', 'must be trace'],
    ['sidecar.istio.io/proxyCPU', 'a lot', 'must be a quantity'],
    ['sidecar.istio.io/userVolume', '{"certs":', 'must be JSON'],
    ['sidecar.istio.io/interceptionMode', 'TPROXY', 'not implemented'],
    ['inject.istio.io/templates', 'grpc-agent', 'there are no other templates'],
    ['proxy.istio.io/config', 'concurrency: many', 'cannot be read'],
  ])('%s: %j is refused', (key, value, reason) => {
    const { out, messages } = run(podWith({ [key]: value }));
    expect(out).toBeUndefined();
    expect(messages).toEqual([expect.stringMatching(new RegExp(`^error: .*${reason}`))]);
  });

  test('what has no effect gets a warning', () => {
    const annotations = { 'sidecar.istio.io/proxyCpu': '1', 'sidecar.istio.io/proxyImageType': 'distroless' };
    const { out, messages } = run(podWith(annotations, { securityContext: { runAsUser: 1337 } }));
    expect(out).toBeDefined();
    expect(messages).toEqual([
      expect.stringContaining('is not a known annotation'),
      expect.stringContaining('is not implemented'),
      expect.stringContaining("runs as the proxy's user"),
    ]);
  });
});
