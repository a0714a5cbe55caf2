import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { migrate } from '../../src/inspect/migrate/migrate.ts';
import { CATALOG, namesIn } from '../../src/lower/ingress/catalog.ts';
import { readText } from '../../src/sources/texts.ts';
import { flatten, GATEWAY, TestMesh } from '../support/compile.ts';
import {
  alb,
  app,
  backend,
  exact,
  ingress,
  ingressClass,
  nginx,
  prefix,
  rule,
  secret,
  specific,
} from '../support/ingress.ts';
import { istio, toYaml } from '../support/manifests.ts';
import { tracer } from '../support/trace.ts';

const BASE = [ingressClass('istio'), app('web'), app('api')];
const HASH = `${'A'.repeat(27)}=`;
const USERS = secret('users', { auth: `alice:{SHA}${HASH}` });

describe('work follows the change', () => {
  const host = (at: number, name = 'web') => rule(`h${at}.test`, prefix('/', name));
  const hosts = (count: number) => Array.from({ length: count }, (_, at) => at);

  function runsOf(mesh: TestMesh, files: Parameters<TestMesh['save']>[0]) {
    mesh.connect(GATEWAY);
    const { runs } = mesh.compiler.db;
    runs.clear();
    mesh.save(files);
    return ['ingress host', 'gateway virtual host', 'gateway hosts', 'gateway listener'].map(
      (name) => runs.get(name) ?? 0,
    );
  }

  it.each(['glassmesh', 'istio'] as const)(
    'of 3,000 hosts, an edit recomputes one, for %s',
    (target) => {
      const rest = hosts(2999).map((at) => ingress(`i${at}`, { rules: [host(at)] }));
      const one = (name: string) => ingress('one', { rules: [host(2999, name)] });
      expect(runsOf(new TestMesh({ BASE, rest, one: one('web') }, { target }), { one: one('api') })).toEqual([
        1, 1, 0, 0,
      ]);
    },
    120_000,
  );

  it('so it does within one Ingress, and within one group', () => {
    const all = (name: string) => ingress('all', { rules: [...hosts(100).map((at) => host(at)), host(100, name)] });
    expect(runsOf(new TestMesh({ BASE, all: all('web') }), { all: all('api') })).toEqual([1, 1, 0, 0]);
    const member = (at: number, name?: string) => alb(`i${at}`, { 'group.name': 'g' }, { rules: [host(at, name)] });
    const group = new TestMesh({ BASE, rest: hosts(100).map((at) => member(at)), one: member(100) });
    expect(runsOf(group, { one: member(100, 'api') })).toEqual([1, 1, 0, 0]);
  });

  it('after any edits, the config is that of the files compiled afresh', () => {
    const spec = fc.record({
      rules: fc.array(
        fc
          .tuple(
            fc.constantFrom('a.test', 'b.a.test', '*.a.test', undefined),
            fc.constantFrom(prefix('/'), exact('/x'), specific('/x/(.*)', 'api')),
          )
          .map(([name, path]) => rule(name, path)),
        { minLength: 1, maxLength: 2 },
      ),
      defaultBackend: fc.constantFrom(undefined, backend('api')),
      tls: fc.constantFrom(undefined, [{ hosts: ['a.test'], secretName: 'users' }], [{ secretName: 'other' }]),
    });
    const maker = fc.constantFrom(
      (name: string, body: object) => ingress(name, body),
      (name: string, body: object) => nginx(name, { 'rewrite-target': '/$1', affinity: 'cookie' }, body),
      (name: string, body: object) => nginx(name, { 'auth-type': 'basic', 'auth-secret': 'users' }, body),
      (name: string, body: object) => nginx(name, { canary: 'true', 'canary-weight': '10' }, body),
      (name: string, body: object) => alb(name, { 'group.name': 'g', 'inbound-cidrs': '10.0.0.0/8' }, body),
      () => undefined,
    );
    const edits = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), maker, spec), { minLength: 3, maxLength: 7 });
    const kept = ingress('kept', { rules: [host(0)] });
    const property = fc.property(edits, (steps) => {
      const files = { BASE, USERS, kept };
      const mesh = new TestMesh(files);
      const proxy = mesh.connect(GATEWAY);
      for (const [name, make, body] of steps) {
        files[name] = make(name, body);
        mesh.save({ [name]: files[name] });
      }
      expect(proxy.compiled.withheld).toEqual([]);
      expect(flatten(proxy.compiled.config)).toEqual(
        flatten(new TestMesh(files, { mode: 'unshared' }).compile(GATEWAY).config),
      );
    });
    fc.assert(property, { seed: 7, numRuns: 25 });
  }, 120_000);
});

it('a plain Ingress has the same routes on both targets', () => {
  const plain = ingress('a', {
    rules: [rule('a.test', prefix('/'), prefix('/x/', 'api', 'http'), exact('/y'), specific('/z/*'))],
  });
  const [ours, theirs] = (['glassmesh', 'istio'] as const).map(
    (target) => new TestMesh({ BASE, plain }, { target }).compile(GATEWAY).config.routes,
  );
  expect(ours).toEqual(theirs);
});

it('no value of an annotation makes a config that Envoy would reject', () => {
  const values = [
    '',
    '%',
    '100%X',
    ')(',
    '\\Q',
    '$9\\',
    'a\nb',
    '"',
    '-1',
    '99999999999999999999',
    'true',
    '[{}]',
    '{"type":"redirect"}',
    'http://a.test/%(',
    '/é',
  ];
  const needs = {
    'enable-cors': 'true',
    affinity: 'cookie',
    'limit-rps': '1',
    'rewrite-target': '/',
    'auth-url': 'http://web.default',
    'auth-type': 'basic',
    'auth-secret': 'users',
  };
  const all = Object.entries({ nginx, alb }).flatMap(([controller, make]) =>
    CATALOG[controller]
      .flatMap((row) => (row[1] === 'works' ? namesIn(row) : []))
      .flatMap((name) =>
        values.map((value) => ({ ...(controller === 'nginx' && needs), [name.replace('*', 'web')]: value })),
      )
      .map((annotations, at) => make(`${controller}-${at}`, annotations)),
  );
  const { withheld, diagnostics } = new TestMesh({ BASE, USERS, all }).compile(GATEWAY);
  expect(withheld).toEqual([]);
  expect(diagnostics.filter(({ code }) => !code.startsWith('ingress-'))).toEqual([]);
}, 120_000);

it('an invalid Ingress that may guard its paths refuses them until it is mended', () => {
  const admin = (depth: unknown) => {
    const made = nginx(
      'admin',
      { 'whitelist-source-range': '10.0.0.0/8' },
      { rules: [rule('a.test', prefix('/admin'))] },
    );
    return {
      ...made,
      metadata: { ...made.metadata, annotations: { ...made.metadata.annotations, 'example.com/depth': depth } },
    };
  };
  const mesh = new TestMesh({ BASE, a: nginx('a', {}), admin: admin(1) });
  const adminRoute = () =>
    mesh
      .compile(GATEWAY)
      .config.routes.flat()[0]
      .virtualHosts[0].routes.find(({ match }) => match.pathSeparatedPrefix);
  expect(adminRoute().directResponse.status).toBe(403);
  mesh.save({ admin: admin('1') });
  expect(adminRoute().route.cluster).toContain('web');
});

it("a user's DestinationRule stays in force beside an annotation", () => {
  const own = istio('DestinationRule', 'web', {
    host: 'web',
    trafficPolicy: { outlierDetection: { consecutive5xxErrors: 9 } },
  });
  const { clusters } = new TestMesh({ BASE, own, a: nginx('a', { affinity: 'cookie' }) }).compile(GATEWAY).config;
  expect(clusters.flat().find(({ name }) => name.includes('|ingress-'))).toMatchObject({
    lbPolicy: 'RING_HASH',
    outlierDetection: { consecutive5xx: 9 },
  });
});

it("a trace points at the Ingress's own lines", () => {
  const trace = tracer([
    BASE,
    USERS,
    nginx('a', { 'auth-type': 'basic', 'auth-secret': 'users' }),
    nginx('b', { 'rewrite-target': '/y' }, { rules: [rule('b.test', prefix('/x', 'api'))] }),
  ]);
  const refused = trace('ingress', 'http://a.test/');
  expect(refused.status).toBe(401);
  expect(refused.step('wants a user').source).toContain('auth-secret');
  const { steps, destinations } = trace('ingress', 'http://b.test/x');
  expect(destinations).toEqual(['api.default']);
  const cited = steps.filter(({ object }) => object?.includes('ngress/') || object?.includes('ingress:'));
  expect(cited.length).toBeGreaterThan(2);
  expect(cited.filter(({ object, line }) => !object.startsWith('Ingress/') || !line)).toEqual([]);
});

describe('migrate', () => {
  const run = (manifest: object[]) => migrate(readText(toYaml([BASE, USERS, manifest])).changes);

  it('reports each annotation, with its value in mind', () => {
    const { annotations } = run([
      nginx('a', {
        'app-root': '/x',
        'proxy-buffering': 'on',
        'mirror-target': 'x',
        'server-snippet': 'x',
        'limit-rps': 'many',
      }),
    ]);
    expect(
      Object.fromEntries(annotations.map(({ annotation, verdict }) => [annotation.split('/')[1], verdict])),
    ).toEqual({
      'app-root': 'works',
      'limit-rps': 'rewrite',
      'mirror-target': 'rewrite',
      'proxy-buffering': 'no-meaning',
      'server-snippet': 'refuses',
    });
  });

  it('lists the requests that would change, and no others', () => {
    const { requests } = run([
      ingress('same', { rules: [rule('same.test', prefix('/'))] }),
      ingress('wide', { rules: [rule('*.w.test', exact('/'))] }),
      nginx('shut', { 'server-snippet': 'x' }),
    ]);
    expect(requests).toMatchObject([
      {
        request: 'GET http://shut.test/',
        glassmesh: '403',
        differsFromController: expect.stringContaining('server-snippet'),
      },
      { request: 'GET http://a.b.w.test/', glassmesh: '404', istio: 'web.default gets a.b.w.test/' },
    ]);
  });

  it('writes objects that Istio takes and that do the same, without any hash', () => {
    const ingresses = [
      ingress('plain', {
        defaultBackend: backend('api'),
        tls: [{ hosts: ['plain.test'], secretName: 'users' }],
        rules: [rule('plain.test', prefix('/a')), rule('*.w.test', prefix('/'))],
      }),
      nginx(
        'rewrite',
        { 'rewrite-target': '/$1', affinity: 'cookie', 'backend-protocol': 'GRPC' },
        { rules: [rule('rewrite.test', specific('/s/(.+)'))] },
      ),
      nginx('basic', { 'auth-type': 'basic', 'auth-secret': 'users', 'proxy-body-size': '1m' }),
      nginx('moved', { 'permanent-redirect': 'https://new.test/x' }),
      alb('far', { 'inbound-cidrs': '10.9.0.0/16', 'healthcheck-path': '/h' }),
    ];
    const { objects, notes } = run(ingresses);
    expect(JSON.stringify([objects, notes])).not.toContain(HASH);
    expect(notes.join()).toMatch(/Mount the passwords.*Copy the Secret default\/users.*readiness probe/);
    const [before, after] = [tracer([BASE, USERS, ingresses]), tracer([BASE, objects], 'istio')];
    const urls = [
      'plain.test/a/b',
      'plain.test/ab',
      'a.w.test/',
      'a.b.w.test/',
      'rewrite.test/S/x',
      'basic.test/',
      'moved.test/?q',
      'far.test/',
    ];
    for (const url of [...urls.map((each) => `http://${each}`), 'https://plain.test/a']) {
      expect(after('ingress', url).results, url).toEqual(before('ingress', url).results);
    }
  });

  it("puts what describes the load balancer on the gateway's Service", () => {
    const settings = {
      'target-type': 'ip',
      'load-balancer-name': 'shop',
      subnets: 'a,b',
      'security-groups': 'sg-1',
      'listen-ports': [{ HTTP: 8080 }],
    };
    const { objects, annotations } = run([alb('a', settings)]);
    const aws = (name: string) => `service.beta.kubernetes.io/aws-load-balancer-${name}`;
    expect(objects[0]).toMatchObject({
      metadata: {
        name: 'istio-ingressgateway',
        labels: { 'glassmesh/internal': 'true' },
        annotations: {
          [aws('scheme')]: 'internal',
          [aws('nlb-target-type')]: 'ip',
          [aws('name')]: 'shop',
          [aws('subnets')]: 'a,b',
          [aws('security-groups')]: 'sg-1',
        },
      },
      spec: { type: 'LoadBalancer', ports: [{ port: 80 }, { port: 443 }, { port: 8080, targetPort: 8081 }] },
    });
    expect(annotations.filter(({ verdict }) => verdict !== 'works')).toEqual([]);
    expect(run([alb('a', {}), alb('b', { scheme: 'internet-facing' })]).notes.join()).toContain('Run a second gateway');
  });
});
