import { describe, expect, test } from 'vitest';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import {
  app,
  backend,
  exact,
  ingress,
  ingressClass,
  plainPod,
  prefix,
  rule,
  specific,
  tlsSecret,
  visitor,
} from '../support/ingress.ts';
import { service } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { tally } from '../support/requests.ts';

const [pair, wildcard] = await Promise.all([['secure.test', 'twin.test'], ['*.tls.test']].map(selfSignedCertificate));

/** Kubernetes' table of path types: the paths, a request, and who gets it. */
const PATHS: [object[], string, string | number][] = [
  [[prefix('/')], '/any/thing', 'web'],
  [[exact('/foo')], '/foo', 'web'],
  [[exact('/foo')], '/bar', 404],
  [[exact('/foo')], '/foo/', 404],
  [[exact('/foo/')], '/foo', 404],
  [[prefix('/foo')], '/foo', 'web'],
  [[prefix('/foo')], '/foo/', 'web'],
  [[prefix('/foo/')], '/foo', 'web'],
  [[prefix('/foo/')], '/foo/', 'web'],
  [[prefix('/aaa/bb')], '/aaa/bbb', 404],
  [[prefix('/aaa/bbb')], '/aaa/bbb', 'web'],
  [[prefix('/aaa/bbb/')], '/aaa/bbb', 'web'],
  [[prefix('/aaa/bbb')], '/aaa/bbb/', 'web'],
  [[prefix('/aaa/bbb')], '/aaa/bbb/ccc', 'web'],
  [[prefix('/aaa/bbb')], '/aaa/bbbxyz', 404],
  [[prefix('/'), prefix('/aaa', 'api')], '/aaa/ccc', 'api'],
  [[prefix('/'), prefix('/aaa'), prefix('/aaa/bbb', 'api')], '/aaa/bbb', 'api'],
  [[prefix('/', 'api'), prefix('/aaa'), prefix('/aaa/bbb')], '/ccc', 'api'],
  [[prefix('/aaa')], '/ccc', 404],
  [[prefix('/foo'), exact('/foo', 'api')], '/foo', 'api'],
  // What the conformance suite adds, and the corners around it.
  [[exact('/foo')], '/FOO', 404],
  [[prefix('/foo')], '/FOO', 404],
  [[prefix('/aaa')], '/aaaccc', 404],
  [[prefix('/foo/'), exact('/foo', 'api')], '/foo', 'api'],
  [[prefix('/'), exact('/', 'api')], '/', 'api'],
  [[exact('/foo')], '/foo?q=1', 'web'],
  [[specific('/foo')], '/foo/bar', 404],
  [[specific('/foo/*')], '/foo/bar', 'web'],
  [[specific(undefined)], '/foo', 'web'],
];

const POOL = Array.from({ length: 10 }, (_, at) => `pool-v${at}`);

const mesh = useMesh({
  apps: [
    ingressClass('istio'),
    app('web'),
    app('api'),
    app('other'),
    POOL.map((name) => plainPod(name)),
    service('pool'),
  ],
  paths: ingress('paths', { rules: PATHS.map(([paths], at) => rule(`p${at}.test`, ...paths)) }),
  hosts: [
    ingress('hosts', {
      rules: [
        rule('*.foo.com', prefix('/')),
        rule('own.foo.com', prefix('/own', 'api')),
        rule('foo.bar.com', prefix('/', 'api', 'http')),
        rule(undefined, prefix('/anywhere', 'other')),
        rule('a-b.test', prefix('/')),
        rule('a.b.test', prefix('/', 'api')),
      ],
    }),
    ingress('shared-new', { rules: [rule('shared.test', prefix('/'), prefix('/same'))] }),
    ingress(
      'shared-old',
      { rules: [rule('shared.test', prefix('/api', 'api'), prefix('/same', 'api'))] },
      { creationTimestamp: '2020-01-01T00:00:00Z' },
    ),
    ingress('broken', {
      rules: [
        rule('broken.test', prefix('/'), prefix('/port', 'web', 'nope'), {
          ...prefix('/bucket'),
          backend: { resource: { kind: 'Bucket', name: 'b' } },
        }),
      ],
    }),
    ingress('foreign', { ingressClassName: 'unknown', rules: [rule('foreign.test', prefix('/'))] }),
  ],
  tls: [
    tlsSecret('pair', pair),
    tlsSecret('wildcard', wildcard),
    ingress('secure', {
      tls: [{ hosts: ['secure.test'], secretName: 'pair' }],
      rules: [rule('secure.test', prefix('/'))],
    }),
    ingress('secure-too', { rules: [rule('secure.test', prefix('/api', 'api'))] }),
    ingress('twin', {
      tls: [{ hosts: ['twin.test', 'bare.test'], secretName: 'pair' }],
      rules: [rule('twin.test', prefix('/', 'other'))],
    }),
    ingress('covered', {
      tls: [{ hosts: ['*.tls.test'], secretName: 'wildcard' }],
      rules: [rule('a.tls.test', prefix('/', 'api'))],
    }),
    ingress('stand-in', {
      tls: [{ hosts: ['stand-in.test'], secretName: 'absent' }],
      rules: [rule('stand-in.test', prefix('/'))],
    }),
  ],
  old: ['extensions/v1beta1', 'networking.k8s.io/v1beta1'].map((apiVersion, at) => ({
    apiVersion,
    kind: 'Ingress',
    metadata: { name: `old-${at}`, annotations: { 'kubernetes.io/ingress.class': 'istio' } },
    spec: {
      rules: [
        rule(`old-${at}.test`, { path: '/delay/.*', backend: { serviceName: 'api', servicePort: at ? 'http' : 80 } }),
      ],
    },
  })),
});
const { get, reach } = visitor(mesh);

test.each(PATHS.map((row, at) => [at, ...row] as const))(
  'row %i of the path table',
  async (at, _paths, path, wanted) => {
    expect(await reach(`p${at}.test${path}`)).toBe(wanted);
  },
);

test.each([
  ['bar.foo.com/', 'web'],
  ['BAR.foo.com:8080/', 'web'],
  ['baz.bar.foo.com/', 404],
  ['foo.com/', 404],
  ['baz.bar.foo.com/anywhere', 'other'],
  ['own.foo.com/own', 'api'],
  ['foo.bar.com/', 'api'],
  ['subdomain.bar.com/', 404],
  ['unknown.test/anywhere', 'other'],
  ['a-b.test/', 'web'],
  ['a.b.test/', 'api'],
  ['shared.test/', 'web'],
  ['shared.test/api/x', 'api'],
  ['shared.test/same', 'api'],
  ['broken.test/port', 503],
  ['broken.test/bucket', 503],
  ['foreign.test/', 404],
  ['old-0.test/delay/3', 'api'],
  ['old-1.test/delay/3', 'api'],
  ['old-1.test/other', 404],
  ['https://secure.test/api', 'api'],
  ['http://secure.test/', 'web'],
  ['https://bare.test/anywhere', 'other'],
  ['https://stand-in.test/', 'web'],
])('%s goes to %s', async (url, wanted) => {
  expect(await reach(url)).toBe(wanted);
});

test("picks the certificate by SNI, from the Ingress's own namespace", async () => {
  const trusting = ({ certificate }: typeof pair) => ({ tls: { ca: certificate, rejectUnauthorized: true } });
  expect((await get('https://secure.test/', trusting(pair))).json.headers.host).toBe('secure.test');
  expect(await reach('https://a.tls.test/', trusting(wildcard))).toBe('api');
});

test('serves a host over the connection of another with the same certificate, as browsers expect', async () => {
  expect(await reach('https://twin.test/', { tls: { servername: 'secure.test' } })).toBe('other');
});

test('tells of what it does not serve, at its line', () => {
  expect(mesh.output).toMatch(
    /Ingress\/default\/foreign is not served: there is no IngressClass "unknown"\n.*hosts\.yaml:\d+/,
  );
  expect(mesh.output).toContain('the backend is the resource Bucket/b');
});

describe('with default backends', () => {
  test("an Ingress's own takes what its paths leave", async () => {
    await mesh.apply(
      'own',
      ingress('own', { defaultBackend: backend('other'), rules: [rule('own.test', prefix('/aaa'))] }),
    );
    expect([await reach('own.test/aaa'), await reach('own.test/ccc')]).toEqual(['web', 'other']);
    await mesh.apply('default', ingress('default', { defaultBackend: backend('pool') }));
  });

  test.each(['GET', 'PUT', 'POST', 'DELETE', 'PATCH'])('one without rules takes any %s as it is', async (method) => {
    const { json, headers } = await get('some-host/sub-path?q=1', { method, headers: { 'user-agent': 'tester' } });
    expect(json).toMatchObject({
      method,
      path: '/sub-path?q=1',
      headers: { host: 'some-host', 'user-agent': 'tester' },
    });
    expect(json.pod).toMatch(/^pool-/);
    expect(Object.keys(headers)).toEqual(expect.arrayContaining(['content-type', 'date', 'server']));
    expect(headers['content-length'] ?? headers['transfer-encoding']).toBeDefined();
  });

  test('requests spread over all ten pods', async () => {
    expect(Object.keys(await tally(200, () => reach('load-balancing/'))).sort()).toEqual(POOL);
  });
});
