import { expect, test } from 'vitest';
import { deployment, edgeRoutes, gateway, istio, service } from '../../../test/support/manifests.ts';
import { operation, policy, source, tokenCheck } from '../../../test/support/policies.ts';
import { meshConfig } from '../../../test/support/small-mesh.ts';
import { tokenIssuer } from '../../../test/support/tokens.ts';
import { tracer } from '../../../test/support/trace.ts';

const apps = [
  ...['web', 'client', 'other'].flatMap((app) => [deployment(app), service(app, { http: 80, tcp: 9000 })]),
  gateway(),
  edgeRoutes({ route: [{ destination: { host: 'web', port: { number: 80 } } }] }),
];
const tracing = (...added: object[]) => tracer([apps, added]);
const fromClient = source({ principals: ['cluster.local/ns/default/sa/client'] });

test('names the rule that allows or denies, with its line', () => {
  const trace = tracing(
    policy('web', 'ALLOW', [operation({ paths: ['/x'] }), fromClient]),
    policy('web', 'DENY', [operation({ methods: ['PUT'] })]),
  );
  expect(trace('client', 'http://web/').step('allows the request by rule 1 of')).toMatchObject({
    object: 'AuthorizationPolicy/default/web-allow',
    line: expect.any(Number),
  });
  const denied = trace('client', 'http://web/', { method: 'PUT' });
  expect([denied.status, denied.step('denies the request by rule 0').object]).toEqual([
    403,
    'AuthorizationPolicy/default/web-deny',
  ]);
});

test('says why each ALLOW rule does not match', () => {
  const rules = [fromClient, operation({ notPaths: ['/admin'] })];
  const { status, step } = tracing(policy('web', 'ALLOW', rules))('other', 'http://web/ADMIN');
  expect(status).toBe(403);
  expect(step('no ALLOW rule').message).toMatch(
    /rule 0 .* does not take the caller spiffe:.*sa\/other; rule 1 .* excludes the path "\/ADMIN"/,
  );
  expect(step('no ALLOW rule').source).toContain('principals');
  expect(tracing(policy('web', 'ALLOW'))('other', 'http://web/').step('has no rules').object).toBe(
    'AuthorizationPolicy/default/web-allow',
  );
});

test('closes a connection, and leaves a dry run and an audit without effect', () => {
  const trace = tracing(policy('web', 'ALLOW', [fromClient]));
  expect([trace('client', 'tcp://web:9000').status, trace('other', 'tcp://web:9000').status]).toEqual([null, 0]);
  const dry = tracing(
    policy('web', 'DENY', [{}], {}, { annotations: { 'istio.io/dry-run': 'true' } }),
    policy('web', 'AUDIT', [{}]),
  )('client', 'http://web/');
  expect(dry).toMatchObject({ status: null, certain: true });
  expect([dry.step('in a dry run, denies'), dry.step('audits the request')]).toHaveLength(2);
});

test('does not guess the address of a client outside, unless a trusted header gives it', () => {
  const office = policy(
    'edge',
    'ALLOW',
    [source({ remoteIpBlocks: ['10.9.0.0/16'] })],
    { selector: { matchLabels: { istio: 'ingressgateway' } } },
    { namespace: 'istio-system' },
  );
  expect(tracing(office)('ingress', 'http://shop/').step('is not known').mark).toBe('uncertain');
  const trace = tracing(office, meshConfig({ defaultConfig: { gatewayTopology: { numTrustedProxies: 1 } } }));
  const from = (ip: string) => trace('ingress', 'http://shop/', { headers: { 'x-forwarded-for': ip } });
  expect([from('10.9.0.1').status, from('10.8.0.1').status]).toEqual([null, 403]);
});

test('says whether an external service is asked, and can be', () => {
  const asking = (...more: object[]) =>
    tracing(
      meshConfig({
        extensionProviders: [
          {
            name: 'a',
            envoyExtAuthzHttp: { service: 'other.default.svc.cluster.local', port: 80, statusOnError: '503' },
          },
        ],
      }),
      policy('web', 'CUSTOM', [operation({ paths: ['/admin'] })], { provider: { name: 'a' } }),
      ...more,
    );
  expect([asking()('client', 'http://web/').certain, asking()('client', 'http://web/admin').certain]).toEqual([
    true,
    false,
  ]);
  const blind = istio('Sidecar', 'web', {
    workloadSelector: { labels: { app: 'web' } },
    egress: [{ hosts: ['istio-system/*'] }],
  });
  expect(asking(blind)('client', 'http://web/admin').status).toBe(503);
});

test('checks a token without showing it, and takes its signature on trust without keys', () => {
  const { issuer, jwks, bearer } = tokenIssuer();
  const headers = bearer();
  const checked = tracing(tokenCheck('web', { issuer, jwks }))('client', 'http://web/', { headers });
  expect(checked.step('accepts the token of "https://login.example/ann"').object).toBe(
    'RequestAuthentication/default/web',
  );
  expect(JSON.stringify(checked.steps)).not.toContain(headers.authorization.slice(-20));
  expect(
    tracing(tokenCheck('web', { issuer }))('client', 'http://web/', { headers }).step('have not been fetched').mark,
  ).toBe('uncertain');
});
