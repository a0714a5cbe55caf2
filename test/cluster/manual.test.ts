// The commands of the docs and of `--help` that need a cluster. test/manual runs the others.
import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { expectRuns, follow, HELP_LINES, pagesFor } from '../manual/follow.ts';
import { blocksOf } from '../manual/pages.ts';
import { isForVm, placeOf } from '../manual/places.ts';
import { Terminal } from '../manual/terminal.ts';
import { useCluster } from './support/cluster.ts';
import { startKubelet } from './support/kubelet.ts';
import { NODE } from './support/pod-network.ts';
import { mustRun } from './support/programs.ts';
import { type Replica, startReplica } from './support/replica.ts';

const cluster = useCluster();
/** In place of the pages' `shop`, which other tests use. */
const namespace = 'manual';
const [INSTALLING, VM] = ['docs/run-on-kubernetes.md', 'docs/agent.md'];
const helpLines = HELP_LINES.filter((line) => placeOf(line) === 'cluster');

let replica: Replica;

async function openTerminal() {
  const terminal = await Terminal.open();
  const config = JSON.parse(readFileSync(cluster.kubeconfig, 'utf8'));
  config.clusters[0].cluster['certificate-authority'] = join(cluster.folder, 'cert.pem');
  config.contexts[0].context.namespace = namespace;
  terminal.save('.kube/config', JSON.stringify(config), 0o600);
  symlinkSync(resolve('chart'), join(terminal.folder, 'chart'));
  terminal.fillIn = (line) =>
    line
      .replace(/(?<=-n |namespace )shop/, namespace)
      .replace('ACCOUNT -n NAMESPACE', 'glassmesh -n istio-system')
      .replace('REGISTRY', 'registry.example');
  return terminal;
}

/** What a kubelet would run for the chart's Deployment, with its admin API where `kubectl port-forward` would put it. */
async function runControlPlane() {
  await cluster.untilCrdsAreServed();
  await mustRun('ip', ['address', 'replace', await cluster.serviceAddress(), 'dev', 'lo']);
  replica = await startReplica({ webhooks: true, args: ['--xds', '[::]:15012', '--admin', '127.0.0.1:15014'] });
}

beforeAll(async () => {
  await cluster.createNamespace(namespace);
  await cluster.apply(readFileSync('test/manual/files/app.yaml', 'utf8'), namespace);
});

afterAll(async () => {
  await cluster.kubectl(['delete', '-n', namespace, 'deployments,services,istio-io', '--all']);
  await cluster.kubectl(['delete', '--ignore-not-found', '-f', 'example/hide-server-header.yaml']);
  await cluster.helm(['upgrade', '--install', 'glassmesh', 'chart', '--set', 'validation.failurePolicy=Ignore']);
  await replica?.stop();
});

test(INSTALLING, async () => {
  await cluster.helm(['uninstall', 'glassmesh']);
  const terminal = await openTerminal();
  const run = terminal.run.bind(terminal);
  terminal.run = async (line) => {
    const result = await run(line);
    if (line.startsWith('helm install') && result.status === 0) await runControlPlane();
    return result;
  };
  await follow(terminal, INSTALLING, 'cluster');
  await expect
    .poll(() => cluster.kubectl(['get', '-n', namespace, 'envoyfilter/timeouts', '-o', 'yaml']))
    .toContain('type: Accepted');
});

test.each(pagesFor('cluster').filter((page) => ![INSTALLING, VM].includes(page)))('%s', async (page) => {
  expect.hasAssertions();
  await follow(await openTerminal(), page, 'cluster');
});

test.each(helpLines.filter((line) => !isForVm(line)))('--help shows %s', async (line) => {
  const terminal = await openTerminal();
  await expectRuns(terminal, line);
});

test(`${VM}, and what --help shows for a VM`, async () => {
  const kubelet = await startKubelet();
  onTestFinished(() => kubelet.stop());
  kubelet.addHost('mesh.example', NODE.ipv4);
  const entry = blocksOf(VM).find(({ text }) => text.includes('kind: WorkloadEntry')).text;
  await cluster.apply(entry.replace('namespace: shop', `namespace: ${namespace}`));

  const terminal = await openTerminal();
  chmodSync(terminal.folder, 0o755);
  const atHome = terminal.shell;
  const onNewVm = async () => {
    const onVm = kubelet.asMachine(await kubelet.join(), terminal.folder);
    terminal.shell = (line) => (isForVm(line) ? ['ip', onVm(line)] : atHome(line));
  };
  await onNewVm();
  await follow(terminal, VM, 'cluster');
  await expect.poll(replica.output).toContain(`ledger-1.${namespace} is synced`);
  await onNewVm();
  for (const line of helpLines.filter(isForVm)) await expectRuns(terminal, line);
});
