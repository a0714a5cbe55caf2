import { expect, it } from 'vitest';
import { blame } from '../../src/base/origin.ts';
import { migrate } from '../../src/inspect/migrate/migrate.ts';
import { allRegistrations, registration } from '../../src/server/registration.ts';
import { readText } from '../../src/sources/texts.ts';
import { flatten, TestMesh } from '../support/compile.ts';
import {
  destinationPolicy,
  EVERY_FIELD,
  egressRule,
  egressService,
  forUser,
  routeRule,
  toVersion,
} from '../support/early.ts';
import { deployment, istio, type Manifest, service, to, toYaml } from '../support/manifests.ts';

const WEB = 'web.default.svc.cluster.local';
const APP = [
  ['web-v1', 'web-v2', 'front-v1', 'front-v2'].map((name) => deployment(name)),
  deployment('guest', { namespace: 'other' }),
  service('web'),
  service('front'),
];
const meshWith = (rules: Manifest, options = {}) => new TestMesh({ app: APP, rules }, options);

const routesOf = (mesh: TestMesh, pod: string) =>
  mesh
    .compile(pod)
    .config.routes.flat()
    .flatMap(({ virtualHosts }) => virtualHosts)
    .find(({ name }) => name === `${WEB}:80`).routes;
const routeNames = (mesh: TestMesh, pod: string) => routesOf(mesh, pod).map(({ name }) => name);
const clusterOf = (mesh: TestMesh, pod: string, name: string) =>
  mesh
    .compile(pod)
    .config.clusters.flat()
    .find((cluster) => cluster.name === name);

const balance = (name: string) => ({ loadBalancing: { name } });
const limit = (maxConnections: number) => ({ circuitBreaker: { simpleCb: { maxConnections } } });
const elsewhere = { destination: { name: 'web', namespace: 'default' } };

it('orders rules by precedence, and sends the rest to the whole service', () => {
  const mesh = meshWith([
    routeRule('low', 'web', { precedence: -1, match: forUser('a') }),
    routeRule('high', 'web', { precedence: 5, match: forUser('b') }),
    routeRule('front', 'web', { match: { source: { name: 'front', labels: { version: 'v2' } } } }),
  ]);
  expect(routeNames(mesh, 'front-v1')).toEqual(['high', 'low', 'default']);
  expect(routeNames(mesh, 'front-v2')).toEqual(['high', 'front']);
  expect(routeNames(mesh, 'web-v2')).toEqual(['high', 'low', 'default']);
});

it('never widens a rule whose condition cannot hold', () => {
  const mesh = meshWith([
    routeRule('tcp', 'web', { match: { tcp: {} } }),
    routeRule('gone', 'web', { match: { source: { name: 'later' } } }),
  ]);
  expect(routeNames(mesh, 'front-v1')).toEqual(['default']);
  mesh.save({ later: service('later', undefined, {}, { selector: { app: 'front' } }) });
  expect(routeNames(mesh, 'front-v1')).toEqual(['gone']);
});

it("keeps another namespace's rules and policies to its own callers", () => {
  const mesh = meshWith([
    routeRule('own', 'web', { match: forUser('a') }),
    destinationPolicy('own', 'web', balance('RANDOM')),
    routeRule('foreign', '', { ...elsewhere, precedence: 9, match: forUser('b') }, 'other'),
    destinationPolicy('foreign', '', { ...elsewhere, ...limit(1) }, 'other'),
  ]);
  expect(routeNames(mesh, 'front-v1')).toEqual(['own', 'default']);
  expect(routeNames(mesh, 'guest.other')).toEqual(['foreign', 'own', 'default']);
  const limitOn = (pod: string) =>
    clusterOf(mesh, pod, `outbound|80||${WEB}`).circuitBreakers.thresholds[0].maxConnections;
  expect([limitOn('front-v1'), limitOn('guest.other')]).toEqual([0xffff_ffff, 1]);
  expect(clusterOf(mesh, 'guest.other', `outbound|80||${WEB}`).lbPolicy).toBe('RANDOM');
});

it('yields to a VirtualService, and returns when that goes', () => {
  const mesh = meshWith(routeRule('early', 'web', {}));
  mesh.save({
    today: istio('VirtualService', 'zzz', { hosts: ['web'], http: [{ name: 'today', route: [to('web')] }] }),
  });
  expect(routeNames(mesh, 'front-v1')).toEqual(['today']);
  mesh.save({ today: undefined });
  expect(routeNames(mesh, 'front-v1')).toEqual(['early']);
  mesh.save({ rules: undefined });
  expect(flatten(mesh.compile('front-v1').config)).toEqual(flatten(meshWith([]).compile('front-v1').config));
});

it('applies a policy by version and source, on clients alone', () => {
  const mesh = meshWith([
    routeRule('split', 'web', { route: [toVersion('v1', 50), toVersion('v2', 50)] }),
    destinationPolicy('all', 'web', { ...balance('RANDOM'), ...limit(7) }),
    destinationPolicy('v2', '', {
      destination: { name: 'web', labels: { version: 'v2' } },
      source: { name: 'front' },
      ...limit(2),
    }),
  ]);
  const summary = (pod: string, name: string) => {
    const { lbPolicy, circuitBreakers } = clusterOf(mesh, pod, name);
    return `${lbPolicy} ${circuitBreakers.thresholds[0].maxConnections}`;
  };
  expect(summary('front-v1', `outbound|80|tags-v1|${WEB}`)).toBe('RANDOM 7');
  expect(summary('front-v1', `outbound|80|tags-v2|${WEB}`)).toBe('RANDOM 2');
  expect(summary('web-v1', `outbound|80|tags-v2|${WEB}`)).toBe('RANDOM 7');
  expect(summary('web-v1', 'inbound|80||')).toBe(`CLUSTER_PROVIDED ${0xffff_ffff}`);
});

it.each(['api.test', '*.test'])("keeps an outside host's TLS beside a DestinationRule for %s", (host) => {
  const pool = {
    connectionPool: { tcp: { maxConnections: 3 } },
    ...(host !== 'api.test' && { tls: { mode: 'DISABLE' } }),
  };
  const mesh = meshWith([
    egressRule('a', 'api.test', { http: 80, https: 443 }),
    istio('DestinationRule', 'a', { host, trafficPolicy: pool }),
  ]);
  expect(clusterOf(mesh, 'web-v1', 'outbound|443||api.test')).toMatchObject({
    transportSocket: { typedConfig: { sni: 'api.test' } },
    circuitBreakers: { thresholds: [{ maxConnections: 3 }] },
  });
  expect(clusterOf(mesh, 'web-v1', 'outbound|80||api.test').transportSocket).toBeUndefined();
});

it('withholds a rule that Envoy would reject, and keeps its last version beside the others', () => {
  const mesh = meshWith(routeRule('other', 'web', { match: forUser('a') }));
  mesh.save({ edited: routeRule('edited', 'web', { match: forUser('b') }) });
  const proxy = mesh.connect('front-v1');
  const before = flatten(proxy.config);
  mesh.save({ edited: routeRule('edited', 'web', { match: forUser('[a-z]{1000}'.repeat(40)) }) });
  expect(proxy.compiled.withheld).toEqual(['RouteRule/default/edited']);
  expect(proxy.compiled.diagnostics).toMatchObject([{ code: 'regex-too-large', object: 'RouteRule/default/edited' }]);
  expect(flatten(proxy.config)).toEqual(before);
});

it('has no effect for Istio', () => {
  expect(routeNames(meshWith(routeRule('early', 'web', {}), { target: 'istio' }), 'front-v1')).toEqual(['default']);
});

function* leavesOf(value: unknown, path: (string | number)[] = []): Generator<(string | number)[]> {
  if (typeof value !== 'object' || value === null) yield path;
  else
    for (const [key, inner] of Object.entries(value))
      if (inner !== undefined) yield* leavesOf(inner, [...path, Array.isArray(value) ? Number(key) : key]);
}

it('blames every field of the early objects, and none that was lowered', () => {
  const { config } = meshWith(EVERY_FIELD, { mode: 'recording' }).compile('front-v1');
  const blamed = [...new Set([...leavesOf(config)].flatMap((path) => blame(config, path)))];
  expect(blamed.filter(({ object }) => /^(VirtualService|DestinationRule|ServiceEntry)/.test(object))).toEqual([]);
  // A map or a list of texts is blamed whole, and so is a header's condition.
  const unblamed = EVERY_FIELD.flatMap(({ kind, metadata, spec }) =>
    [...leavesOf(spec, ['spec'])]
      .filter(
        (leaf) =>
          !blamed.some(
            ({ object, path }) =>
              object === `${kind}/default/${metadata.name}` &&
              path.length > 1 &&
              path.length >= leaf.length - 1 &&
              path.every((step, at) => leaf[at] === step),
          ),
      )
      .map((leaf) => `${metadata.name} ${leaf.join('.')}`),
  );
  expect(unblamed).toEqual([]);
});

it('migrates to objects that Istio takes, and that give each client the same routes and clusters', () => {
  const own = istio('DestinationRule', 'front', {
    host: 'front',
    subsets: [{ name: 'old', labels: { version: 'v1' } }],
  });
  const outside = (egress: string) => egressService('pay', 'pay.test', { https: 8443 }, egress);
  const early = [
    EVERY_FIELD,
    routeRule('f', 'pay', { httpReqTimeout: { simpleTimeout: { timeout: '3s' } } }),
    routeRule('g', '', { ...elsewhere, route: [toVersion('v2')] }, 'other'),
    destinationPolicy('h', '', { ...elsewhere, ...limit(9) }, 'other'),
  ];
  const { objects, early: report } = migrate(readText(toYaml([APP, own, outside('true'), early])).changes);
  expect(report).toContainEqual({ object: 'EgressRule/default/e', becomes: ['ServiceEntry/default/e.default.egress'] });
  const today = [outside('false'), objects];
  expect(
    readText(toYaml([APP, today]), { target: 'istio' })
      .diagnostics()
      .filter(({ severity }) => severity !== 'info'),
  ).toEqual([]);

  const clientSide = (rules: Manifest, pod: string) => {
    const { routes, clusters, listeners } = flatten(meshWith(rules).compile(pod).config);
    const all = [...routes, ...listeners, ...clusters.filter(({ name }) => name.startsWith('outbound'))];
    // Names and ages differ, and with them the metadata, the spans' names and the order.
    const text = JSON.stringify(
      all.map((each) => [each.name, each]),
      (key, value) => (/^(config|operation)$/.test(key) && typeof value === 'string' ? undefined : value),
    );
    return Object.fromEntries(JSON.parse(text));
  };
  for (const pod of ['front-v1', 'web-v1', 'guest.other'])
    expect(clientSide(today, pod), pod).toEqual(clientSide([own, outside('true'), early], pod));
});

it('lists the endpoints of a service key as Pilot did', () => {
  const entry = istio('ServiceEntry', 'vm', {
    hosts: ['vm.test'],
    ports: [{ number: 80, name: 'http', protocol: 'HTTP' }],
    resolution: 'STATIC',
    endpoints: [{ address: '192.0.2.1', locality: 'eu/a', weight: 7, ports: { http: 8080 } }],
  });
  const mesh = meshWith(entry);
  const { db } = mesh.compiler;
  const hosts = (key: string) => JSON.parse(JSON.stringify(registration(db, key))).hosts;
  const [v1, v2] = ['web-v1', 'web-v2'].map((pod) => ({ ip_address: mesh.identity(pod).ips[0], port: 80 }));
  for (const key of [`${WEB}|http`, WEB, 'web', 'web.default|http,grpc|version=v1;version=v2'])
    expect(hosts(key)).toEqual([v1, v2]);
  expect(hosts(`${WEB}|http|app=web,version=v2`)).toEqual([v2]);
  for (const key of [`${WEB}|grpc`, 'nothing', '', '|||', `${WEB}||__proto__=a`]) expect(hosts(key)).toEqual([]);
  expect(hosts('vm.test|http')).toEqual([
    { ip_address: '192.0.2.1', port: 8080, tags: { az: 'eu/a', load_balancing_weight: 7 } },
  ]);
  expect(allRegistrations(db).map((each) => each['service-key'])).toEqual([
    'front.default.svc.cluster.local|http',
    `${WEB}|http`,
  ]);
});
