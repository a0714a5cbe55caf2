// The chart's Mixer, run as its Deployment says, deciding for a sidecar.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { DENY, mixer, quotaRule, REMOTE, ruleWith } from '../support/mixer.ts';
import { useCluster } from './support/cluster.ts';
import { startKubelet } from './support/kubelet.ts';
import { runProgram, until } from './support/programs.ts';
import { startReplica } from './support/replica.ts';

const cluster = useCluster();
const namespace = 'mixed';
const upgrade = (enabled: boolean) =>
  cluster.helm(['upgrade', 'glassmesh', 'chart', '--reuse-values', '--set', `mixer.enabled=${enabled}`]);

let kubelet: Awaited<ReturnType<typeof startKubelet>>;
let replica: Awaited<ReturnType<typeof startReplica>>;
let home: Awaited<ReturnType<typeof kubelet.join>>;
let web: Awaited<ReturnType<typeof kubelet.run>>;

const statusOf = async (path: string) =>
  (await runProgram('curl', ['-sm20', '-o', '/dev/null', '-w', '%{http_code}', `http://${web.ipv4}:8080${path}`]))
    .stdout;

/** The Deployment's pod under a service account. */
async function startMixer(serviceAccountName: string, sandbox: typeof home) {
  const { spec } = (await cluster.api.call('GET', '/apis/apps/v1/namespaces/istio-system/deployments/glassmesh-mixer'))
    .spec.template;
  const metadata = { name: `as-${serviceAccountName}`, namespace: 'istio-system', labels: { test: 'mixer' } };
  const pod = await cluster.create({ apiVersion: 'v1', kind: 'Pod', metadata, spec: { ...spec, serviceAccountName } });
  const container = await kubelet.containerOf(pod, spec.containers[0]);
  const args = container.args.map((each) => each.replace('$(POD_IP)', sandbox.ipv4));
  return { ...kubelet.start(kubelet.inContainer(sandbox, { ...container, args })), ip: sandbox.ipv4 };
}

beforeAll(async () => {
  kubelet = await startKubelet();
  home = await kubelet.join();
  kubelet.addHost('glassmesh-mixer.istio-system.svc', home.ipv4);
  replica = await startReplica({ webhooks: true, args: ['--xds', '[::]:15012'] });
  await cluster.createNamespace(namespace, { 'istio-injection': 'enabled' });
  const metadata = { name: 'web', namespace, labels: { app: 'web' } };
  await cluster.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata });
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata,
    spec: { serviceAccountName: 'web', containers: [{ name: 'app', image: 'example.com/app:1' }] },
  };
  await until('the injector', () => cluster.api.call('POST', `/api/v1/namespaces/${namespace}/pods?dryRun=All`, pod));
  web = await kubelet.run(pod);
});

afterAll(async () => {
  await cluster.kubectl(['delete', 'rules,handlers,instances', '--all', '-n', namespace]);
  await cluster.kubectl(['delete', 'pods', '-n', 'istio-system', '-l', 'test=mixer', '--force']);
  await Promise.all([kubelet?.stop(), replica?.stop(), upgrade(false)]);
});

test('the webhook refuses an expression with a mistake', async () => {
  const rule = mixer('rule', 'bad', { match: 'request.pth == "/"', actions: [{ handler: 'h', instances: ['i'] }] });
  await expect(cluster.apply(rule, namespace)).rejects.toThrow('request.pth is not an attribute');
});

test("without the chart's Mixer a rule runs in the proxy, and one that cannot says so", async () => {
  const at = (path: string) => `request.path == "${path}" && source.ip != ip("192.0.2.1")`;
  const rules = [
    ruleWith('near', at('/near'), DENY),
    ruleWith('far', at('/far'), DENY, undefined, { metadata: REMOTE }),
    quotaRule('once', at('/once'), { maxAmount: 1, validDuration: '1h' }),
  ];
  await cluster.apply(rules, namespace);
  await until('the denial', async () => (await statusOf('/near')) === '403');
  await until('the refusal', async () => (await statusOf('/far')) === '503');
  await until('the finding', () => /the cluster has none/.test(replica.output()));
  expect(await statusOf('/')).toBe('200');
});

test("the chart's Mixer decides, and no other account can be one", async () => {
  await upgrade(true);
  const [real, other] = await Promise.all([
    startMixer('glassmesh-mixer', home),
    startMixer('glassmesh', await kubelet.join()),
  ]);
  await expect.poll(real.output, { timeout: 30_000 }).toContain('Mixer, mutual TLS');
  await until('the check', async () => (await statusOf('/far')) === '403');
  expect([await statusOf('/once'), await statusOf('/once')]).toEqual(['200', '429']);
  await until('the refusal', () => other.output().includes('only istio-system/glassmesh-mixer may be a Mixer'));
  const ready = ({ ip }) => fetch(`http://${ip}:42422/ready`).then(({ status }) => status);
  expect([await ready(real), await ready(other)]).toEqual([200, 503]);
});
