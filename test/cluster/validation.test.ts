import { afterAll, beforeAll, expect, test } from 'vitest';
import { insertHttpFilter, istio, type Manifest, service, to, toYaml } from '../support/manifests.ts';
import { meshPod, useCluster } from './support/cluster.ts';
import { type Replica, startReplica } from './support/replica.ts';

const cluster = useCluster();
let replica: Replica;

const apply = (manifest: Manifest, ...flags: string[]) =>
  cluster.tryKubectl(['apply', '-n', 'tenant', '-f', '-', ...flags], toYaml(manifest));
const dryRun = (manifest: Manifest) => apply(manifest, '--dry-run=server');
const filter = (patch: object, labels = { app: 'web' }) =>
  istio('EnvoyFilter', 'stamp', { workloadSelector: { labels }, configPatches: [patch] });
const lua = (code: string) =>
  insertHttpFilter('SIDECAR_INBOUND', 'stamp', 'envoy.extensions.filters.http.lua.v3.Lua', {
    default_source_code: { inline_string: code },
  });
const GOOD_LUA = 'function envoy_on_request(h) end';
const clusterPatch = (cluster: object) => ({
  applyTo: 'CLUSTER',
  match: { context: 'SIDECAR_OUTBOUND', cluster },
  patch: { operation: 'MERGE', value: { per_connection_buffer_limit_bytes: 4096 } },
});

beforeAll(async () => {
  await Promise.all([cluster.createNamespace('tenant'), cluster.createNamespace('classified')]);
  await cluster.createPod(meshPod('tenant', 'web', '10.1.0.1', { app: 'web' }));
  await cluster.createPod(meshPod('classified', 'payroll', '10.1.0.2', { app: 'payroll' }));
  await cluster.apply(service('web'), 'tenant');
  await cluster.apply(
    [
      service('payroll'),
      istio('ServiceEntry', 'bank', {
        hosts: ['hidden-bank.test'],
        ports: [{ number: 80, name: 'http', protocol: 'HTTP' }],
      }),
    ],
    'classified',
  );
  replica = await startReplica({ webhooks: true });
});
afterAll(() => replica?.stop());

test('kubectl prints why a filter misses', async () => {
  const patch = lua(GOOD_LUA);
  patch.match.listener.filterChain.filter.subFilter = { name: 'envoy.filters.http.ruoter' };
  const { status, stderr } = await dryRun(filter(patch));
  expect(status).toBe(0);
  expect(stderr).toMatch(/^Warning: .*envoy\.filters\.http\.ruoter.*envoy\.filters\.http\.router/);
});

test('a filter that works passes without a word, even after a bad version of it was tried', async () => {
  expect((await dryRun(filter(lua('function (')))).status).toBe(1);
  expect(await dryRun(filter(lua(GOOD_LUA)))).toMatchObject({ status: 0, stderr: '' });
});

test.each([
  ['its pods run', { app: 'web' }],
  ['it selects no pod yet', { app: 'later' }],
])('a filter that Envoy would reject is refused when %s', async (_, labels) => {
  const { status, stderr } = await apply(filter(lua('function envoy_on_request(h)'), labels));
  expect(status).toBe(1);
  expect(stderr).toMatch(/denied the request: .*Envoy would reject.*Lua/i);
  expect(await cluster.kubectl(['get', 'envoyfilters', '-n', 'tenant', '-o', 'name'])).toBe('');
});

test("what Istio's own webhook refuses is refused", async () => {
  const { status, stderr } = await dryRun(istio('VirtualService', 'web', { hosts: ['web'] }));
  expect([status, stderr]).toEqual([1, expect.stringMatching(/denied the request: .*http/)]);
});

test('a warning reveals nothing of another namespace', async () => {
  const missed = await dryRun(filter(clusterPatch({ service: 'hidden-bnak.test' })));
  expect(missed.stderr).toMatch(/^Warning: .*hidden-bnak\.test/);
  expect(missed.stderr).not.toMatch(/classified|payroll|hidden-bank/);

  const route = { destination: { host: 'hidden-bank.test', port: { number: 81 } } };
  const wrongPort = await dryRun(istio('VirtualService', 'web', { hosts: ['web'], http: [{ route: [route] }] }));
  expect(wrongPort.stderr).toMatch(/^Warning: .*missing-port/);
  expect(wrongPort.stderr).not.toMatch(/classified|payroll|\b80\b/);
});

test('what another namespace provides is not reported as missing', async () => {
  const routes = istio('VirtualService', 'web', { hosts: ['web'], http: [{ route: [to('hidden-bank.test')] }] });
  expect(await dryRun([routes, filter(clusterPatch({ service: 'hidden-bank.test' }))])).toMatchObject({
    status: 0,
    stderr: '',
  });
});

test('the webhook follows the cluster', async () => {
  const routes = istio('VirtualService', 'web', { hosts: ['web'], http: [{ route: [to('cart')] }] });
  expect((await dryRun(routes)).stderr).toContain('missing-host');
  await cluster.apply(service('cart'), 'tenant');
  await expect.poll(async () => (await dryRun(routes)).stderr).toBe('');
});

test('a root certificate that was taken out of the webhook is put back', async () => {
  const path = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/glassmesh';
  const read = () => cluster.api.call('GET', path);
  const configuration = await read();
  const { caBundle, ...clientConfig } = configuration.webhooks[0].clientConfig;
  await cluster.api.call('PUT', path, { ...configuration, webhooks: [{ ...configuration.webhooks[0], clientConfig }] });
  await expect.poll(async () => (await read()).webhooks[0].clientConfig.caBundle).toBe(caBundle);
});
