import { expect, test } from 'vitest';
import { TestMesh } from '../../../test/support/compile.ts';
import { deployment, edgeRoutes, gateway, istio, service, to } from '../../../test/support/manifests.ts';
import { operation, peers, policy, source, tokenCheck } from '../../../test/support/policies.ts';
import { meshConfig } from '../../../test/support/small-mesh.ts';
import { accessLine } from '../../cli/diff/diff-access.ts';
import { accessChanges, identitiesIn } from './access.ts';
import { snapshotOf } from './snapshot.ts';

const apps = [service('web'), deployment('web'), deployment('other'), gateway(), edgeRoutes({ route: [to('web')] })];

function linesFor(before: object[], after: object[]) {
  const [old, now] = [before, after].map((added) => {
    const { compiler } = new TestMesh({ apps, client: deployment('client'), added: added.length ? added : '' });
    return { configs: snapshotOf(compiler, compiler.proxies()).configs, identities: identitiesIn(compiler) };
  });
  return accessChanges(old.configs, now.configs, [old.identities, now.identities]).map((each) =>
    accessLine(each).replace(' access to web.default (port 80 and unlisted ports)', ''),
  );
}

const from = (...serviceAccounts: string[]) => source({ serviceAccounts });
const allow = (...rules: object[]) => policy('web', 'ALLOW', rules);

test('names the callers that gain and lose', () => {
  expect(linesFor([allow(from('client'))], [allow(from('other'))])).toEqual([
    '+ other.default: gains for all traffic',
    '- client.default: loses for all traffic',
  ]);
});

test('a first ALLOW shuts out everything else', () => {
  expect(linesFor([], [allow(operation({ methods: ['GET'], paths: ['/a/*'] }))])).toEqual([
    '- every workload of the mesh, clients without mutual TLS: loses for all but GET /a/*',
  ]);
});

test('a DENY takes only what the other rules allowed', () => {
  const reading = allow({ ...from('client'), ...operation({ methods: ['GET'] }) });
  expect(linesFor([reading], [reading, policy('web', 'DENY', [operation({ paths: ['/admin'] })])])).toEqual([
    '- client.default: loses for GET /admin',
  ]);
});

test('STRICT shuts out plaintext, and DISABLE the callers that a rule knew by name', () => {
  expect(linesFor([], [peers('web', 'STRICT')])).toEqual(['- clients without mutual TLS: loses for all traffic']);
  expect(linesFor([allow(from('client'))], [allow(from('client')), peers('web', 'DISABLE')])).toEqual([
    '- client.default: loses for all traffic',
  ]);
});

test("a caller's new service account counts, though the policy is the same", () => {
  const renamed = deployment('client');
  renamed.spec.template.spec.serviceAccountName = 'other';
  expect(linesFor([allow(from('other'))], [allow(from('other')), renamed])).toEqual([
    '+ client.default: gains for all traffic',
  ]);
});

test('tokens, external services and address ranges at a gateway', () => {
  const check = [peers('web', 'STRICT'), tokenCheck('web', { issuer: 'login' })];
  const role = (...values: string[]) => allow({ when: [{ key: 'request.auth.claims[role]', values }] });
  expect(linesFor([check, role('admin')], [check, role('admin', 'dev')])).toEqual([
    '+ every workload of the mesh: gains for requests with a JWT (role=dev)',
  ]);
  const settings = meshConfig({
    extensionProviders: [{ name: 'a', envoyExtAuthzGrpc: { service: 'web.default.svc.cluster.local', port: 80 } }],
  });
  expect(
    linesFor(
      [settings],
      [settings, policy('web', 'CUSTOM', [operation({ paths: ['/a'] })], { provider: { name: 'a' } })],
    ),
  ).toEqual([expect.stringContaining('loses for /a, unless the external authorizer agrees')]);
  const edge = istio(
    'AuthorizationPolicy',
    'edge',
    {
      selector: { matchLabels: { istio: 'ingressgateway' } },
      action: 'DENY',
      rules: [source({ remoteIpBlocks: ['10.9.0.0/16'] })],
    },
    { namespace: 'istio-system' },
  );
  expect(linesFor([], [edge])).toEqual([
    '- clients without mutual TLS in 10.9.0.0/16: loses access to istio-ingressgateway.istio-system (port 8080) for all traffic',
  ]);
});

test('a change that means the same, and a dry run, change no access', () => {
  expect(linesFor([allow(from('client', 'other'))], [allow(from('other'), from('client'))])).toEqual([]);
  expect(linesFor([], [policy('web', 'DENY', [{}], {}, { annotations: { 'istio.io/dry-run': 'true' } })])).toEqual([]);
});
