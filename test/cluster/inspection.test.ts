// The commands that read a cluster, and the admin API of a replica on it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { glassmesh } from '../support/cli.ts';
import { startDashboard } from '../support/dashboard.ts';
import { istio, service, to, toYaml } from '../support/manifests.ts';
import { CLI } from '../support/mesh.ts';
import { meshPod, useCluster } from './support/cluster.ts';
import { runProgram, until } from './support/programs.ts';
import { type Replica, startReplica } from './support/replica.ts';

const cluster = useCluster();
const routes = (timeout: string) =>
  istio('VirtualService', 'shop', { hosts: ['shop'], http: [{ route: [to('shop')], timeout }] }, { namespace: 'shop' });
const rule = (apiGroups: string[], resources: string[]) => ({ apiGroups, resources, verbs: ['list', 'watch'] });

/** A service account of `shop` that may list these, in `shop` or everywhere. */
function account(name: string, scope: '' | 'Cluster', rules: object[]) {
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } },
    { apiVersion, kind: `${scope}Role`, metadata: { name }, rules },
    {
      apiVersion,
      kind: `${scope}RoleBinding`,
      metadata: { name },
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: `${scope}Role`, name },
      subjects: [{ kind: 'ServiceAccount', name, namespace: 'shop' }],
    },
  ];
}

let reader: string[];

beforeAll(async () => {
  // Other files' pods are on no node, as no real one is, so they are endpoints in a snapshot and not on the cluster.
  const others = '--field-selector=metadata.namespace!=default,metadata.namespace!=istio-system';
  await cluster.kubectl(['delete', 'services', '-A', others]);
  await Promise.all([cluster.createNamespace('shop'), cluster.createNamespace('vault')]);
  await cluster.create({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'shop-node' } });
  const pod = meshPod('shop', 'shop', '10.4.0.1', { app: 'shop' });
  await cluster.createPod({ ...pod, spec: { ...pod.spec, nodeName: 'shop-node' } });
  await cluster.createPod(meshPod('vault', 'ledger', '10.4.0.2', { app: 'ledger' }));
  const groups = ['networking', 'security', 'telemetry', 'extensions', 'config'].map((group) => `${group}.istio.io`);
  await cluster.apply(
    [
      service('shop'),
      routes('3s'),
      istio('DestinationRule', 'shop', {
        host: 'shop',
        trafficPolicy: { loadBalancer: { consistentHash: { useSourceIp: true, ringHash: { minimumRingSize: 64 } } } },
      }),
      { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'database' }, stringData: { key: 'not-for-snapshots' } },
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'app' }, data: { setting: 'not-for-snapshots' } },
      account('tenant', '', [rule([''], ['pods']), rule(groups, ['*'])]),
      account('stranger', '', []),
      account('reader', 'Cluster', [
        rule([''], ['namespaces', 'nodes', 'pods', 'services', 'configmaps']),
        rule([...groups, 'discovery.k8s.io', 'networking.k8s.io', 'glassmesh.io'], ['*']),
      ]),
    ],
    'shop',
  );
  const slices = '/apis/discovery.k8s.io/v1/namespaces/shop/endpointslices';
  await until('the endpoints', async () => (await cluster.api.call('GET', slices)).items[0]?.endpoints?.length);
  reader = ['--kubeconfig', await cluster.kubeconfigOf('shop', 'reader')];
});

describe('with a kubeconfig that may only read', () => {
  const render = async (source: string[], input?: string) =>
    JSON.parse((await glassmesh(['render', 'shop.shop', ...source], input)).stdout)['shop.shop'];
  const OUTBOUND = 'outbound|80||shop.shop.svc.cluster.local';

  test('a snapshot renders as the cluster does, and has no secret and no environment', async () => {
    const file = join(cluster.folder, 'snapshot.yaml');
    expect(await glassmesh(['snapshot', ...reader, '--out', file])).toMatchObject({ status: 0, stdout: '' });
    const { stdout } = await glassmesh(['snapshot', '--kubeconfig', cluster.kubeconfig]);
    expect(stdout).toContain('name: ledger');
    expect(stdout).not.toMatch(new RegExp(`not-for-snapshots|${btoa('not-for-snapshots')}|kind: Secret|DATABASE_URL`));
    const config = await render(reader);
    expect(JSON.stringify(config.endpoints.find(({ clusterName }) => clusterName === OUTBOUND))).toContain('10.4.0.1');
    expect(await render(['-f', file])).toEqual(config);
  });

  test('diff shows what applying files would change, and nothing for what is there', async () => {
    const diff = (manifest) => glassmesh(['diff', ...reader, '-f', '-', '-n', 'shop'], toYaml(manifest));
    expect(await diff([service('shop'), routes('3s')])).toMatchObject({ status: 0 });
    const { status, stdout } = await diff(routes('7s'));
    expect([status, stdout]).toEqual([1, expect.stringMatching(/3s[\s\S]*7s/)]);
  });

  test("explain shows what an object of the cluster did, or one of the files, in the context's namespace", async () => {
    const explain = async (args: string[], input?: string) =>
      JSON.parse(
        (await glassmesh(['explain', 'vs/shop', '--proxy', 'shop.shop', '-o', 'json', ...args], input)).stdout,
      );
    const row = { object: 'VirtualService/shop/shop', proxy: 'shop.shop', outcome: 'applied' };
    expect(await explain(reader)).toMatchObject([row]);

    const config = JSON.parse(readFileSync(reader[1], 'utf8'));
    config.contexts[0].context.namespace = 'shop';
    const inShop = join(cluster.folder, 'in-shop.kubeconfig');
    writeFileSync(inShop, JSON.stringify(config));
    const edited = toYaml({ ...routes('7s'), metadata: { name: 'shop' } });
    expect(await explain(['--kubeconfig', inShop, '-f', '-'], edited)).toMatchObject([
      { ...row, line: expect.any(Number) },
    ]);
  });

  test('analyze places a finding of the files, and says what it could not read', async () => {
    const wrong = istio('VirtualService', 'shop', { hosts: ['shop'], http: [{ route: [to('shop', 'v9')] }] });
    const { stdout } = await glassmesh(['analyze', ...reader, '-f', '-', '-n', 'shop', '-o', 'json'], toYaml(wrong));
    expect(JSON.parse(stdout)).toEqual(
      expect.arrayContaining([
        expect.objectContaining({
          code: 'missing-subset',
          object: 'VirtualService/shop/shop',
          line: expect.any(Number),
        }),
        expect.objectContaining({ message: expect.stringContaining('you may not list secrets') }),
      ]),
    );
  });

  test('the dashboard follows the cluster, and shows its objects in place of files', async () => {
    const dashboard = await startDashboard(reader);
    onTestFinished(dashboard.stop);
    const { resources } = await dashboard.ask('page/blame?proxy=shop.shop&type=route&field=timeout&defaults=hide');
    const [{ object, path }] = resources[0].fields.find(({ value }) => value === '3s').origins;
    const { lines, line } = await dashboard.ask(
      `page/source?${new URLSearchParams({ object, path: path.join('\n') })}`,
    );
    expect(lines[line - 1].trim()).toBe('timeout: 3s');
    expect(JSON.stringify(await dashboard.ask('page/source?object=ConfigMap/shop/app'))).not.toContain('not-for');

    await cluster.apply([service('till')], 'shop');
    await until('the history has it', async () =>
      JSON.stringify(await dashboard.ask('history')).includes('outbound|80||till'),
    );
    expect((await dashboard.ask('page/graph')).nodes.map(({ name }) => name)).toContain('till');
  });

  test('the dashboard shows files as if they were applied to it, and follows both', async () => {
    const file = join(cluster.folder, 'proposal.yaml');
    writeFileSync(file, toYaml(routes('7s')));
    const dashboard = await startDashboard([...reader, '-f', file]);
    onTestFinished(dashboard.stop);
    const config = async () => JSON.stringify(await dashboard.ask('config?proxy=shop.shop'));
    expect(await config()).toContain('"timeout":"7s"');
    writeFileSync(file, toYaml(routes('8s')));
    await cluster.apply([service('shelf')], 'shop');
    await until('both changes', async () => /^(?=.*"timeout":"8s")(?=.*shelf.shop)/.test(await config()));
  });

  test('needs no right to a kind that the cluster does not have', async () => {
    const { status, stderr } = await glassmesh(['render', 'shop.shop', ...reader]);
    expect([status, stderr.match(/you may not list \w+/g)]).toEqual([0, ['you may not list secrets']]);
  });

  test('one that may not list the mesh is told so', async () => {
    const { status, stderr } = await glassmesh([
      'render',
      '--kubeconfig',
      await cluster.kubeconfigOf('shop', 'stranger'),
    ]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^error\[cluster-refused\].*forbidden.*\n+$/)]);
  });
});

describe('the admin API', () => {
  let replica: Replica;
  const tokens = { none: '', forged: 'forged' };
  const ask = async (who: string, path: string) => {
    const response = await fetch(`${replica.admin}/api/v1/${path}`, {
      headers: { authorization: `Bearer ${tokens[who]}` },
    });
    return { status: response.status, text: await response.text() };
  };

  beforeAll(async () => {
    for (const name of ['tenant', 'stranger', 'reader']) tokens[name] = await cluster.token('shop', name);
    replica = await startReplica();
  });
  afterAll(() => replica?.stop());

  test.each(['none', 'forged'])('answers nothing to the token "%s"', async (who) => {
    expect((await ask(who, 'proxies')).status).toBe(401);
  });

  test("shows the reader of one namespace only that namespace's proxies", async () => {
    expect(await ask('tenant', 'proxies')).toEqual({ status: 200, text: '["shop.shop"]' });
    expect(await ask('stranger', 'proxies')).toEqual({ status: 200, text: '[]' });
    expect((await ask('tenant', 'config?proxy=shop')).status).toBe(200);
    expect((await ask('tenant', 'config?proxy=ledger.vault')).status).toBe(400);
    expect((await ask('tenant', 'secrets?proxy=ledgre.vault')).text).not.toContain('ledger');
    for (const path of ['configs', 'explain', 'analyze', 'history'])
      expect((await ask('tenant', path)).status).toBe(403);
    const env = { GLASSMESH_TOKEN: tokens.tenant };
    const { stdout } = await runProgram(process.execPath, [CLI, 'render', '--server', replica.admin], '', env);
    expect(Object.keys(JSON.parse(stdout))).toEqual(['shop.shop']);
  });

  test("gives the dashboard's page what the holder of its token may read", async () => {
    const dashboard = await startDashboard(['--server', replica.admin], { GLASSMESH_TOKEN: tokens.reader });
    onTestFinished(dashboard.stop);
    expect((await dashboard.ask('page/picture?proxy=ledger.vault')).listeners).not.toEqual([]);
    expect((await ask('tenant', 'page/source?object=Pod/vault/ledger')).status).toBe(403);
  });

  test('shows everything to the reader of the whole mesh, through the CLI too', async () => {
    expect((await ask('reader', 'proxies')).text).toContain('ledger.vault');
    const args = [CLI, 'pc', 'clusters', 'ledger.vault', '--server', replica.admin];
    expect((await runProgram(process.execPath, args, '', { GLASSMESH_TOKEN: tokens.reader })).stdout).toContain(
      'shop.shop.svc',
    );
    expect(await runProgram(process.execPath, args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('GLASSMESH_TOKEN'),
    });
  });
});
