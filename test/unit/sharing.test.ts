import fc from 'fast-check';
import { expect, test } from 'vitest';
import { equal } from '../../src/base/equal.ts';
import { besides, envoyFilter, flatten, GATEWAY, lua, patch, ROUTER, TestMesh } from '../support/compile.ts';
import { deployment, gateway, istio, service, subsets, to } from '../support/manifests.ts';

const selecting = (labels: object) => ({ workloadSelector: { labels } });
const server = (number: number, hosts = ['*']) => ({
  port: { number, name: `http-${number}`, protocol: 'HTTP' },
  hosts,
});
const settings = (mesh: object) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'istio', namespace: 'istio-system' },
  data: { mesh: JSON.stringify(mesh) },
});

/** The versions that each file of a namespace may have. */
function versionsIn(namespace: string) {
  const own = { namespace };
  const object = (kind: string, spec: object) => istio(kind, 'own', spec, own);
  const filter = (name: string, patches: object[], spec = {}) => envoyFilter(name, patches, spec, own);
  const entry = (resolution: string, more = {}) =>
    object('ServiceEntry', {
      hosts: ['outside.example'],
      ports: [{ number: 80, name: 'http', protocol: 'HTTP' }],
      resolution,
      ...more,
    });
  const files = {
    web: [
      service('web', { http: 80 }, own),
      service('web', { tcp: 80, mixed: 7000 }, own),
      service('web', { grpc: 80 }, own, { clusterIP: 'None' }),
    ],
    api: [
      service('api', { http: 80 }, own),
      service('api', { mixed: 80 }, { ...own, annotations: { 'networking.istio.io/exportTo': '.' } }),
    ],
    pod: [deployment('web-v2', own), deployment('web-v2', { ...own, labels: { 'istio-locality': 'a.b' } })],
    rule: [
      { ...subsets('web', 'v1', 'v2'), metadata: { name: 'own', namespace } },
      object('DestinationRule', {
        host: 'web.one.svc.cluster.local',
        trafficPolicy: { tls: { mode: 'DISABLE' } },
        exportTo: ['.'],
      }),
      object('DestinationRule', {
        host: '*.local',
        workloadSelector: { matchLabels: { app: 'api' } },
        trafficPolicy: { loadBalancer: { consistentHash: { httpHeaderName: 'x' } } },
      }),
    ],
    routes: [
      object('VirtualService', {
        hosts: ['web'],
        http: [
          { match: [{ sourceLabels: { app: 'api' } }], route: [to('web', 'v1')] },
          { route: [to('api')], timeout: '2s' },
        ],
      }),
      object('VirtualService', {
        hosts: ['web.one.svc.cluster.local'],
        gateways: ['one/edge', 'mesh'],
        http: [{ name: 'main', route: [to('web')] }],
      }),
      object('VirtualService', { hosts: ['web'], exportTo: ['.'], tcp: [{ route: [to('api')] }] }),
    ],
    edge: [[server(80)], [server(80, ['./*']), server(81)]].map((servers) => ({
      ...gateway(servers),
      metadata: { name: 'edge', namespace },
    })),
    scope: [
      object('Sidecar', { egress: [{ hosts: ['./*'] }] }),
      object('Sidecar', {
        ...selecting({ app: 'web' }),
        outboundTrafficPolicy: { mode: 'REGISTRY_ONLY' },
        egress: [{ hosts: ['two/*'] }],
      }),
    ],
    entry: [entry('DNS'), entry('STATIC', selecting({ app: 'vm' })), entry('NONE', { exportTo: ['.'] })],
    machine: ['10.9.0.1', '10.9.0.2'].map((address) => object('WorkloadEntry', { address, labels: { app: 'vm' } })),
    group: [object('WorkloadGroup', { template: { serviceAccount: 'vm' } })],
    proxy: [object('ProxyConfig', { environmentVariables: { ISTIO_META_DNS_CAPTURE: 'true' } })],
    mtls: [
      object('PeerAuthentication', { mtls: { mode: 'STRICT' } }),
      object('PeerAuthentication', { selector: { matchLabels: { app: 'web' } }, mtls: { mode: 'DISABLE' } }),
    ],
    filter: [
      filter(
        'own',
        [patch('HTTP_FILTER', 'INSERT_BEFORE', besides(ROUTER, 'ANY'), lua(namespace))],
        selecting({ app: 'web' }),
      ),
      filter('own', [
        patch('CLUSTER', 'MERGE', { proxy: { metadata: { NAME: 'api' } } }, { connect_timeout: '3s' }),
        patch('CLUSTER', 'ADD', {}, { name: namespace }),
      ]),
      filter(
        'own',
        [
          patch(
            'HTTP_ROUTE',
            'MERGE',
            { routeConfiguration: { portNumber: 80 } },
            { request_headers_to_remove: [namespace] },
          ),
        ],
        { targetRefs: [{ group: '', kind: 'Service', name: 'api' }] },
      ),
    ],
  };
  return Object.entries(files).map(([name, versions]) => [`${namespace}/${name}`, versions] as const);
}

const VERSIONS = new Map<string, readonly object[]>([
  ...versionsIn('one'),
  ...versionsIn('two'),
  ['settings', [settings({ connectTimeout: '2s' }), settings({ rootNamespace: 'two', accessLogFile: '/dev/stdout' })]],
  [
    'everywhere',
    [
      envoyFilter('all', [patch('VIRTUAL_HOST', 'MERGE', {}, { response_headers_to_remove: ['x'] })]),
      envoyFilter('all', [patch('LISTENER', 'REMOVE', { listener: { portNumber: 80 } })]),
    ],
  ],
]);
const pods = ['one', 'two'].flatMap((namespace) => ['web-v1', 'api'].map((name) => deployment(name, { namespace })));
const ingress = istio('Gateway', 'always', { selector: { istio: 'ingressgateway' }, servers: [server(90)] });

test("after random edits, every proxy's config equals that proxy compiled alone with nothing remembered", () => {
  const edit = fc.tuple(fc.constantFrom(...VERSIONS.keys()), fc.nat(11));
  const batches = fc.sample(fc.array(edit, { minLength: 1, maxLength: 3 }), { seed: 4, numRuns: 30 });
  const files = { pods, ingress, ...Object.fromEntries([...VERSIONS].map(([name, [first]]) => [name, first])) };
  const mesh = new TestMesh(files);
  const watched = mesh.compiler
    .proxies()
    .filter(({ name }) => name !== 'web-v2')
    .map((identity) => [identity, mesh.connect(identity)] as const);
  expect(watched).toHaveLength(5);

  for (const batch of batches) {
    // One choice in each file's range deletes it.
    const edits = Object.fromEntries(
      batch.map(([name, choice]) => [name, VERSIONS.get(name)[choice % (VERSIONS.get(name).length + 1)]]),
    );
    mesh.save(edits);
    const alone = new TestMesh(Object.assign(files, edits), { mode: 'unshared' });
    expect(
      alone.inputs
        .view([])
        .diagnostics()
        .filter(({ severity }) => severity === 'error'),
    ).toEqual([]);
    for (const [identity, { compiled }] of watched) {
      const expected = alone.compiler.compile(identity);
      expect(flatten(compiled.config), `${identity.id} after ${batch}`).toEqual(flatten(expected.config));
      expect(mesh.compiler.compile(identity).outcomes()).toEqual(expected.outcomes());
    }
  }
});

const site = (at: number, timeout = '1s') =>
  istio('VirtualService', `site${at}`, {
    hosts: [`site${at}.example`],
    gateways: ['edge'],
    http: [{ route: [to(`app${at}`)], timeout }],
  });

test('the same holds where lists are long enough to be worked on in chunks', () => {
  const versionsAt = (at: number) => {
    const [name, own] = [`app${at}`, { namespace: at % 2 ? 'one' : 'default' }];
    const hidden = { ...own, annotations: { 'networking.istio.io/exportTo': '.' } };
    const ports = [{ number: 80, name: 'http', protocol: 'HTTP' }];
    const rival = istio('ServiceEntry', name, { hosts: [`${name}.one.svc.cluster.local`], ports, resolution: 'DNS' });
    return [
      [service(name, { http: 80 }, own), site(at)],
      [service(name, { http: 80, tcp: 90 }, own), site(at, '2s'), subsets(name, 'v1')],
      [service(name, { http: 80 }, hidden)],
      [service(name, { http: 80 }, own), rival],
      undefined,
    ];
  };
  const apps = Array.from({ length: 150 }, (_, at) => [`app${at}`, versionsAt(at)[0]]);
  const files = { pods, edge: gateway(), ...Object.fromEntries(apps) };
  const mesh = new TestMesh(files);
  const watched = [GATEWAY, 'api.one', 'api.two'].map((pod) => [pod, mesh.connect(pod)] as const);
  for (const [at, choice] of fc.sample(fc.tuple(fc.nat(160), fc.nat(4)), { seed: 2, numRuns: 12 })) {
    const edits = { [`app${at}`]: versionsAt(at)[choice] };
    mesh.save(edits);
    const fresh = new TestMesh(Object.assign(files, edits));
    for (const [pod, { config }] of watched) expect(equal(config, fresh.compile(pod).config), pod).toBe(true);
  }
});

/** How often each query runs for an edit of a mesh with this many services, each with a sidecar and a virtual host. */
function runsFor(size: number, edit: Record<string, object>) {
  const apps = Array.from({ length: size }, (_, at) => [`app${at}`, [service(`app${at}`), deployment(`app${at}`)]]);
  const sites = Array.from({ length: size }, (_, at) => [`site${at}`, site(at)]);
  const filter = envoyFilter('hosts', [
    patch('VIRTUAL_HOST', 'MERGE', { context: 'GATEWAY' }, { response_headers_to_remove: ['x'] }),
  ]);
  const mesh = new TestMesh({ edge: gateway(), filter, ...Object.fromEntries([...apps, ...sites]) });
  const proxies = mesh.compiler.proxies().map((identity) => mesh.connect(identity));
  const { runs } = mesh.compiler.db;
  runs.clear();
  mesh.save(edit);
  const total = [...runs.values()].reduce((sum, count) => sum + count, 0);
  return {
    runs: Object.fromEntries(runs),
    total,
    told: proxies.filter(({ heard }) => heard > 1).length,
    edge: mesh.compile(GATEWAY),
  };
}

test('a route edit runs the same few queries in a mesh of any size, and patches one virtual host', () => {
  const [small, large] = [5, 40].map((size) => runsFor(size, { site3: site(3, '9s') }));
  expect(large.runs).toEqual(small.runs);
  expect(large).toMatchObject({ told: 1, runs: { patchVirtualHost: 1 } });
  expect(Object.keys(large.runs)).not.toContain('frame');
  expect(large.total).toBe(9);
});

test('a mesh-wide filter patches each distinct resource once, and generates nothing', () => {
  const { runs, told, edge } = runsFor(40, {
    slow: envoyFilter('slow', [patch('CLUSTER', 'MERGE', { context: 'SIDECAR_OUTBOUND' }, { connect_timeout: '3s' })]),
  });
  // Sidecars have the gateway's clusters and PassthroughCluster.
  expect(runs.patchCluster).toBe(edge.config.clusters.flat().length + 1);
  expect([told, runs.patchVirtualHost, runs.patchListener]).toEqual([40, undefined, undefined]);
});

test('an edit that no proxy can see compiles nothing', () => {
  expect(
    runsFor(5, { elsewhere: envoyFilter('far', [patch('CLUSTER', 'REMOVE')], {}, { namespace: 'empty' }) }).total,
  ).toBe(0);
});
