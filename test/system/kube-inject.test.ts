import { loadAll } from 'js-yaml';
import { expect, test } from 'vitest';
import { glassmesh } from '../support/cli.ts';

const SERVICE = `# The shop's front.
apiVersion: v1
kind: Service
metadata: { name: web }
spec: { selector: { app: web }, ports: [{ name: http, port: 80 }] }
`;

const DEPLOYMENT = `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata:
      labels: { app: web }
      annotations:
    spec:
      containers: [{ name: web, image: web, env: [{ name: DEBUG, value: "on" }, { name: MODE, value: "0755" }] }]
`;

const LIST = `apiVersion: v1
items:
- apiVersion: batch/v1
  kind: CronJob
  metadata: { name: report }
  spec: { jobTemplate: { spec: { template: { spec: { containers: [{ name: report, image: report }] } } } } }
- { apiVersion: v1, kind: Pod, metadata: { name: alone, labels: { sidecar.istio.io/inject: "false" } }, spec: { containers: [{ name: a }] } }
kind: List
`;

const kubeInject = (input: string, ...flags: string[]) => glassmesh(['kube-inject', '-f', '-', ...flags], input);

test('it injects each pod template, keeps the rest as written, and changes nothing the second time', async () => {
  const flags = ['--includeIPRanges', '10.0.0.0/8', '--excludeOutboundPorts=3306'];
  const once = await kubeInject(
    `\ufeff${[SERVICE, DEPLOYMENT, LIST].join('---\n').replaceAll('\n', '\r\n')}`,
    ...flags,
  );
  expect([once.status, once.stderr]).toEqual([0, '']);
  expect(once.stdout.startsWith(`${SERVICE}---\n`)).toBe(true);
  expect(once.stdout).toMatch(/value: ['"]on['"][\s\S]*value: ['"]0755['"]/);
  const [, deployment, cronJob, alone] = loadAll(once.stdout);
  expect(deployment.spec.template.spec.initContainers[0].args).toEqual(
    expect.arrayContaining(['--includeOutboundIPRanges=10.0.0.0/8', '--excludeOutboundPorts=3306']),
  );
  expect(cronJob.spec.jobTemplate.spec.template.metadata.labels['service.istio.io/canonical-name']).toBe('report');
  expect(alone.spec).toEqual({ containers: [{ name: 'a' }] });
  expect(await kubeInject(once.stdout, ...flags)).toEqual(once);
});

test('what it prints renders as its input does', async () => {
  const input = [SERVICE, DEPLOYMENT].join('---\n');
  const render = async (text: string) =>
    JSON.parse((await glassmesh(['render', '-f', '-', '-o', 'json'], text)).stdout);
  const before = await render(input);
  expect(Object.keys(before)).toEqual(['web.default']);
  expect(await render((await kubeInject(input)).stdout)).toEqual(before);
});

test.each([
  [
    'a bad annotation',
    DEPLOYMENT.replace('annotations:', 'annotations: { traffic.sidecar.istio.io/excludeInboundPorts: ssh }'),
    1,
    /must be ports[\s\S]*<stdin>:15:/,
  ],
  ['a misshapen pod', DEPLOYMENT.replace(/containers: .*/, 'containers: web'), 1, /must be a list[\s\S]*<stdin>:17:/],
  ['broken YAML', 'kind: [Pod\n', 2, /<stdin>:\d/],
])('with %s, it prints the line and no manifest', async (_what, document, status, message) => {
  expect(await kubeInject(`${SERVICE}---\n${document}`)).toEqual({
    status,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

test('a flag that is not a list of ranges reaches no rule', async () => {
  const { status, stderr } = await glassmesh([
    'agent',
    'capture',
    '--dry-run',
    '--excludeOutboundIPRanges=10.0.0.0/8 accept',
  ]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('must be CIDR ranges')]);
});
