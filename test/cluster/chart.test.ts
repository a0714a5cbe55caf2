import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { loadAll } from 'js-yaml';
import { expect, onTestFinished, test } from 'vitest';
import { crds } from '../../generated/istio-1.29/crds.ts';
import { temporaryFolder } from '../support/cli.ts';
import { useCluster } from './support/cluster.ts';
import { mustRun, runProgram, startDaemon } from './support/programs.ts';

const cluster = useCluster();
const deployment = (name: string) =>
  cluster.api.call('GET', `/apis/apps/v1/namespaces/istio-system/deployments/${name}`);

test("its CRDs are those of glassmesh's schemas", async () => {
  expect(await mustRun('npx', ['tsx', 'scripts/chart-crds.ts'])).toBe(readFileSync('chart/files/crds.yaml', 'utf8'));
  const installed = await cluster.kubectl(['get', 'crd', '-o', 'name']);
  for (const { plural, group } of crds) expect(installed).toContain(`${plural}.${group}`);
});

test('CRDs that are there are left as they are, missing ones are added, and none is uninstalled', async () => {
  const [theirs, missing] = ['sidecars.networking.istio.io', 'wasmplugins.extensions.istio.io'];
  const pathOf = (name: string) => `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${name}`;
  const categorize = (categories: string[]) =>
    cluster.api.call('PATCH', pathOf(theirs), { spec: { names: { categories } } });
  await categorize(['theirs']);
  onTestFinished(() => categorize(['istio-io']));
  await cluster.kubectl(['delete', 'crd', missing]);
  const folder = temporaryFolder();
  for (const part of ['Chart.yaml', 'files/crds.yaml', 'templates/crds.yaml'])
    cpSync(join('chart', part), join(folder, part));
  await cluster.helm(['install', 'again', folder]);
  await cluster.helm(['uninstall', 'again']);
  expect((await cluster.api.call('GET', pathOf(theirs))).spec.names.categories).toEqual(['theirs']);
  expect((await cluster.api.call('GET', pathOf(missing))).metadata).not.toHaveProperty('deletionTimestamp');
});

test('it upgrades with other values', async () => {
  const values = ['--set', 'ingress.takeOver={nginx}', '--set', 'gateway.replicas=3'];
  await cluster.helm(['upgrade', 'glassmesh', 'chart', '--reuse-values', ...values]);
  expect((await deployment('glassmesh')).spec.template.spec.containers[0].args).toContain('--take-over=nginx');
  expect((await deployment('istio-ingressgateway')).spec.replicas).toBe(3);
});

test('by default nothing is applied unchecked, and another namespace is refused', async () => {
  const objects = loadAll(await cluster.helm(['template', 'chart']));
  expect(objects.find((object) => object?.kind === 'ValidatingWebhookConfiguration').webhooks[0].failurePolicy).toBe(
    'Fail',
  );
  await expect(cluster.helm(['template', 'chart', '--namespace', 'other'])).rejects.toThrow('--namespace istio-system');
});

test("the control plane's pod meets the restricted Pod Security Standard", async () => {
  await cluster.createNamespace('restricted', { 'pod-security.kubernetes.io/enforce': 'restricted' });
  const { spec } = (await deployment('glassmesh')).spec.template;
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'glassmesh', namespace: 'restricted' }, spec };
  await expect(cluster.create(pod)).resolves.toMatchObject({ kind: 'Pod' });
});

test.each([
  'create pods -n default',
  'update secrets -n default',
  'patch envoyfilters -n default',
  'update configmaps/istio -n istio-system',
  'update validatingwebhookconfigurations/other',
])('its service account may not %s', async (what) => {
  const as = '--as=system:serviceaccount:istio-system:glassmesh';
  expect((await cluster.tryKubectl(['auth', 'can-i', as, ...what.split(' ')])).stdout).toBe('no\n');
});

// This needs no container engine: it runs the Dockerfile's own commands on what .dockerignore lets in.
test("the Dockerfile's program runs with the Deployment's arguments, as in a pod", async () => {
  const root = temporaryFolder();
  const source = join(root, 'source');
  for (const [, path] of readFileSync('.dockerignore', 'utf8').matchAll(/^!(.*)/gm))
    cpSync(path, join(source, path), { recursive: true });
  symlinkSync(resolve('node_modules'), join(source, 'node_modules'));
  mkdirSync(join(root, 'bin'));
  for (const [, line] of readFileSync('Dockerfile', 'utf8').matchAll(/^RUN ((?!npm ci|apt-get).*)/gm)) {
    const command = line.replaceAll('/app', `${root}/app`).replace('/usr/local', root);
    execFileSync('sh', ['-c', command], { cwd: source });
  }
  const program = join(root, 'bin', 'glassmesh');
  expect(await runProgram(program, ['version'])).toMatchObject({ status: 0 });

  const account = join(root, 'account');
  cpSync(join(cluster.folder, 'cert.pem'), join(account, 'ca.crt'));
  writeFileSync(join(account, 'token'), await cluster.token('istio-system', 'glassmesh'));
  const mounted = '/var/run/secrets/kubernetes.io/serviceaccount';
  const asPod = `mount -t tmpfs none /var/run && mkdir -p ${mounted} && cp ${account}/* ${mounted} && exec "$@"`;
  const [{ args, readinessProbe, livenessProbe, ports }] = (await deployment('glassmesh')).spec.template.spec
    .containers;
  const env = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '6443' };
  const expanded = args.map((arg) => arg.replace('$(POD_IP)', '127.0.0.1'));
  const serve = startDaemon('unshare', ['--mount', 'sh', '-c', asPod, 'sh', program, ...expanded], { env });
  onTestFinished(() => serve.stop('SIGKILL'));

  const get = (port: string, path: string) =>
    fetch(`http://127.0.0.1:${ports.find(({ name }) => name === port).containerPort}${path}`);
  for (const { httpGet } of [livenessProbe, readinessProbe])
    await expect.poll(() => get(httpGet.port, httpGet.path).then(({ status }) => status, serve.output)).toBe(200);
  expect(await (await get('http-health', '/metrics')).text()).toContain('glassmesh_proxies');
  await expect.poll(serve.output).toContain('is now the leader');
  expect(await serve.stop()).toBe(0);
  expect(serve.output()).not.toContain('cluster-refused');
});
