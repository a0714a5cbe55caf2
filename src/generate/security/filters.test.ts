import { expect, test } from 'vitest';
import { managerOf, mentions, TestMesh } from '../../../test/support/compile.ts';
import { deployment, istio, service } from '../../../test/support/manifests.ts';
import { operation, policy, source, tokenCheck } from '../../../test/support/policies.ts';
import { meshConfig } from '../../../test/support/small-mesh.ts';

const apps = ['web', 'api', 'db'].map((app) => [deployment(app), service(app, { http: 80, tcp: 9000 })]);
const compiled = (added: object[], target: 'istio' | 'glassmesh' = 'istio') =>
  new TestMesh({ apps, added }, { target }).compile('web').config;
const httpFilters = (config) =>
  managerOf(config, 'virtualInbound').httpFilters.filter(({ name }) => /rbac|authz|jwt/.test(name));
const tcpFilters = ({ listeners }) =>
  listeners
    .flat()
    .find(({ name }) => name === 'virtualInbound')
    .filterChains.find(({ filterChainMatch }) => filterChainMatch.destinationPort === 9000)
    .filters.filter(({ name }) => /rbac|authz/.test(name));

test('the external service comes first, then tokens, audit, deny and allow', () => {
  const provider = { name: 'a', envoyExtAuthzGrpc: { service: 'api.default.svc.cluster.local', port: 80 } };
  const config = compiled([
    meshConfig({ extensionProviders: [provider] }),
    ...['ALLOW', 'DENY', 'AUDIT'].map((action) => policy('web', action, [{}])),
    policy('web', 'CUSTOM', [{}], { provider: { name: 'a' } }),
    tokenCheck('web', { issuer: 'a' }),
  ]);
  const summary = ({ name, typedConfig: { rules } }) =>
    rules?.policies ? (rules.action ?? 'ALLOW') : name.split('.').at(-1);
  expect(httpFilters(config).map(summary)).toEqual(['rbac', 'ext_authz', 'jwt_authn', 'LOG', 'DENY', 'ALLOW']);
  expect(tcpFilters(config).map(summary)).toEqual(['rbac', 'ext_authz', 'LOG', 'DENY', 'ALLOW']);
});

test('on TCP, an ALLOW rule with an HTTP condition goes, and a DENY rule loses that condition', () => {
  const rules = [operation({ methods: ['GET'], ports: ['9000'] })];
  const [deny, allow] = tcpFilters(compiled([policy('web', 'ALLOW', rules), policy('web', 'DENY', rules)]));
  expect(allow.typedConfig.rules).toEqual({});
  expect(deny.typedConfig.rules.policies['ns[default]-policy[web-deny]-rule[0]'].permissions).toEqual([
    { andRules: { rules: [{ orRules: { rules: [{ destinationPort: 9000 }] } }] } },
  ]);
});

test("a principal of the mesh holds in each of its trust domains, and another's does not", () => {
  const config = compiled([
    meshConfig({ trustDomain: 'new', trustDomainAliases: ['old'] }),
    policy('web', 'ALLOW', [source({ principals: ['cluster.local/ns/a/sa/b', 'other/ns/a/sa/c'] })]),
  ]);
  expect(JSON.stringify(httpFilters(config)).match(/spiffe:[^"]*/g)).toEqual([
    'spiffe://new/ns/a/sa/b',
    'spiffe://old/ns/a/sa/b',
    'spiffe://other/ns/a/sa/c',
  ]);
});

test('only the default target spells, and input that relies on it is told', () => {
  const added = [
    policy('web', 'DENY', [operation({ paths: ['/admin'], ports: ['80'] })]),
    policy('api', 'ALLOW', [operation({ paths: ['/a'] })]),
  ];
  expect([
    mentions(httpFilters(compiled(added)), '(?i)'),
    mentions(httpFilters(compiled(added, 'glassmesh')), '(?i)'),
  ]).toEqual([false, true]);
  const told = (target) =>
    new TestMesh({ added }, { target }).inputs
      .view([])
      .diagnostics()
      .map(({ code, severity, object }) => `${severity} ${code} ${object}`);
  expect(told('glassmesh')).toEqual(['warning not-in-istio AuthorizationPolicy/default/web-deny']);
  expect(told('istio')).toEqual(['error not-in-istio AuthorizationPolicy/default/web-deny']);
});

test('a reference to a Service selects its workloads, but not for istiod', () => {
  const added = [istio('AuthorizationPolicy', 'web', { targetRefs: [{ kind: 'Service', name: 'web' }] })];
  expect([httpFilters(compiled(added, 'glassmesh')).length, httpFilters(compiled(added)).length]).toEqual([1, 0]);
});

test('workloads share the filter of equal policies, and an edit reaches only those that it selects', () => {
  const own = (path: string) => policy('web', 'ALLOW', [operation({ paths: [path] })]);
  const mesh = new TestMesh({
    apps,
    all: istio('AuthorizationPolicy', 'all', { action: 'DENY', rules: [{}] }),
    own: own('/a'),
  });
  const [web, api, db] = ['web', 'api', 'db'].map((app) => mesh.connect(app));
  expect(httpFilters(web.config)[0]).toBe(httpFilters(api.config)[0]);
  const { runs } = mesh.compiler.db;
  runs.clear();
  mesh.save({ own: own('/b') });
  expect([web.heard, api.heard, db.heard]).toEqual([2, 1, 1]);
  expect(['access policy', 'RBAC policies', 'inbound listeners', 'frame'].map((name) => runs.get(name))).toEqual([
    1, 2, 1, 1,
  ]);
});
