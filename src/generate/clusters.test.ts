import { describe, expect, test } from 'vitest';
import { istio, service, subsets } from '../../test/support/manifests.ts';
import { pod, SmallMesh } from '../../test/support/small-mesh.ts';
import { generateClusters } from './clusters.ts';

const WEB = 'outbound|80||web.default.svc.cluster.local';
const client = pod('client', '10.0.0.9');
const server = pod('web-v1', '10.0.0.1');
const rule = (trafficPolicy: object, more = {}) =>
  istio('DestinationRule', 'web', { host: 'web', trafficPolicy, ...more });
const webCluster = (...manifest) => new SmallMesh([client, server, manifest]).cluster('client', WEB);

describe('TLS', () => {
  test("automatic mutual TLS is chosen for each endpoint, and checks the servers' identities", () => {
    const [mutual, plain] = webCluster(service('web')).transportSocketMatches;
    expect([mutual.match, plain.match]).toEqual([{ tlsMode: 'istio' }, {}]);
    expect(mutual.transportSocket.typedConfig.commonTlsContext.combinedValidationContext).toMatchObject({
      defaultValidationContext: { matchSubjectAltNames: [{ exact: 'spiffe://cluster.local/ns/default/sa/web' }] },
    });
  });

  test('a headless service gets mutual TLS only while every endpoint has a proxy', () => {
    const headless = service('web', undefined, {}, { clusterIP: 'None' });
    expect(webCluster(headless)).toMatchObject({
      type: 'ORIGINAL_DST',
      transportSocket: { name: 'envoy.transport_sockets.tls' },
    });
    expect(webCluster(headless, pod('web-v2', '10.0.0.2', { proxy: false })).transportSocket).toBeUndefined();
  });

  test('a sidecar is told of a Secret only by a rule that selects it', () => {
    const policy = { tls: { mode: 'MUTUAL', credentialName: 'mine' } };
    expect(JSON.stringify(webCluster(service('web'), rule(policy)))).not.toContain('mine');
    const selecting = rule(policy, { workloadSelector: { matchLabels: { app: 'client' } } });
    expect(JSON.stringify(webCluster(service('web'), selecting))).toContain('kubernetes://mine-cacert');
  });
});

test("a Sidecar's ingress replaces the services' ports, and its pool the rule's", () => {
  const pool = (maxConnections: number) => ({ tcp: { maxConnections } });
  const ingress = [{ port: { number: 80, name: 'http', protocol: 'HTTP' }, defaultEndpoint: '0.0.0.0:3000' }];
  const mesh = new SmallMesh([server, service('web', { http: 80, tcp: 90 }), rule({ connectionPool: pool(1) })]);
  const limit = () => mesh.cluster('web-v1', 'inbound|80||').circuitBreakers.thresholds[0].maxConnections;
  expect(limit()).toBe(1);
  mesh.put(
    istio('Sidecar', 'web', { workloadSelector: { labels: { app: 'web' } }, ingress, inboundConnectionPool: pool(2) }),
  );
  expect(limit()).toBe(2);
  expect(mesh.cluster('web-v1', 'inbound|90||')).toBeUndefined();
  const [{ lbEndpoints }] = mesh.cluster('web-v1', 'inbound|80||').loadAssignment.endpoints;
  expect(lbEndpoints[0].endpoint.address.socketAddress).toEqual({ address: '10.0.0.1', portValue: 3000 });
});

describe('sharing', () => {
  const apps = Array.from({ length: 20 }, (_, n) => `app${n}`);
  const manifest = [
    client,
    pod('client', '10.0.0.10', { namespace: 'other' }),
    apps.map((app, n) => [service(app), pod(`${app}-v1`, `10.0.1.${n}`)]),
    subsets('app1', 'v1', 'v2'),
  ];

  function runsAfter(change) {
    const mesh = new SmallMesh(manifest);
    for (const id of ['client', 'client.other']) {
      mesh.db.watch(
        () => mesh.config(id),
        () => {},
      );
    }
    mesh.db.runs.clear();
    mesh.put(change);
    const {
      serviceClusters = 0,
      outboundClusters = 0,
      loadAssignment = 0,
      'all services': serviceLists = 0,
    } = Object.fromEntries(mesh.db.runs);
    return { serviceClusters, outboundClusters, loadAssignment, serviceLists };
  }

  test('proxies in different namespaces share their outbound clusters', () => {
    const mesh = new SmallMesh(manifest);
    const [first] = generateClusters(mesh.db, mesh.view('client').clusters);
    expect(generateClusters(mesh.db, mesh.view('client.other').clusters)[0]).toBe(first);
  });

  test('a new endpoint recomputes one assignment and no cluster', () => {
    const change = [service('app0'), pod('app0-v1', '10.0.1.0'), pod('app0-v2', '10.0.2.0')];
    expect(runsAfter(change)).toEqual({ serviceClusters: 0, outboundClusters: 0, loadAssignment: 1, serviceLists: 0 });
  });

  test('a new Service builds only its own cluster', () => {
    expect(runsAfter(service('new'))).toEqual({
      serviceClusters: 1,
      outboundClusters: 1,
      loadAssignment: 1,
      serviceLists: 1,
    });
  });

  test("a new rule rebuilds only its host's clusters", () => {
    expect(runsAfter(subsets('app2', 'v1'))).toEqual({
      serviceClusters: 1,
      outboundClusters: 1,
      loadAssignment: 2,
      serviceLists: 0,
    });
  });
});
