import { readFileSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createRoots } from '../../src/identity/authority.ts';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import { listen } from '../../src/server/listen.ts';
import { useCluster } from './support/cluster.ts';
import { startKubelet } from './support/kubelet.ts';
import { NODE } from './support/pod-network.ts';
import { mustRun, runProgram, until } from './support/programs.ts';
import { startReplica } from './support/replica.ts';

const cluster = useCluster();
const namespace = 'meshed';
const SERVE = ['--xds', '[::]:15012', '--certificate-lifetime', '60s'];
const CURL = ['-fsS', '--max-time', '20'];
const IDENTITY = (account: string) => `URI=spiffe://cluster.local/ns/${namespace}/sa/${account}`;

const object = (apiVersion: string, kind: string, name: string, rest: object = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  ...rest,
});

const podOf = (name: string, annotations: object, container: object = {}) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, namespace, labels: { app: name }, annotations },
  spec: { serviceAccountName: name, containers: [{ name: 'app', image: 'example.com/app:1', ...container }] },
});

let kubelet: Awaited<ReturnType<typeof startKubelet>>;
let replica: Awaited<ReturnType<typeof startReplica>>;
let client: Awaited<ReturnType<typeof kubelet.run>>;
let web: typeof client;
let outside: Awaited<ReturnType<typeof listen>>;
let service: string;

const ask = async (from: Pick<typeof client, 'run'>, url: string) => JSON.parse(await from.run('curl', ...CURL, url));
const fromNode = (url: string, ...flags: string[]) => runProgram('curl', [...CURL, ...flags, url]);
const statusOf = async (url: string, ...flags: string[]) =>
  (await fromNode(url, '-o', '/dev/null', '-w', '%{http_code}', ...flags)).stdout;
const certificatesOf = async (pod: typeof client) => (await ask(pod, 'http://127.0.0.1:15000/certs')).certificates;

beforeAll(async () => {
  kubelet = await startKubelet();
  outside = await listen(
    createServer(({ headers }, response) => response.end(JSON.stringify({ headers }))),
    { host: '::', port: 80 },
    'a server outside the mesh',
  );
  replica = await startReplica({ webhooks: true, args: SERVE });
  await cluster.createNamespace(namespace, { 'istio-injection': 'enabled' });
  for (const name of ['client', 'web', 'vm', 'edge']) await cluster.create(object('v1', 'ServiceAccount', name));
  const ports = [{ name: 'http', port: 80, targetPort: 8080 }];
  service = (await cluster.create(object('v1', 'Service', 'web', { spec: { selector: { app: 'web' }, ports } }))).spec
    .clusterIP;
  await cluster.create(
    object('security.istio.io/v1', 'PeerAuthentication', 'default', { spec: { mtls: { mode: 'STRICT' } } }),
  );
  const runtime = { name: 'from a patch', static_layer: { 'example.patched': 'yes' } };
  const patch = { operation: 'MERGE', value: { layered_runtime: { layers: [runtime] } } };
  await cluster.create(
    object('networking.istio.io/v1alpha3', 'EnvoyFilter', 'boot', {
      spec: { configPatches: [{ applyTo: 'BOOTSTRAP', patch }] },
    }),
  );
  await cluster.create(
    object('networking.istio.io/v1beta1', 'ProxyConfig', 'web', {
      spec: { selector: { matchLabels: { app: 'web' } }, concurrency: 2 },
    }),
  );
  await until('the injector', () =>
    cluster.api.call('POST', `/api/v1/namespaces/${namespace}/pods?dryRun=All`, podOf('client', {})),
  );
  [client, web] = await Promise.all([
    kubelet.run(
      podOf('client', { 'traffic.sidecar.istio.io/excludeOutboundIPRanges': `${NODE.ipv4}/32, ${NODE.ipv6}/128` }),
    ),
    kubelet.run(
      podOf(
        'web',
        {
          'prometheus.io/scrape': 'true',
          'prometheus.io/port': '8080',
          'proxy.istio.io/config': 'terminationDrainDuration: 60s',
        },
        {
          ports: [{ name: 'http', containerPort: 8080 }],
          readinessProbe: { httpGet: { path: '/healthy', port: 'http' }, timeoutSeconds: 20 },
          livenessProbe: { tcpSocket: { port: 8081 } },
        },
      ),
      { captureFlags: ['--rules=iptables'] },
    ),
  ]);
  await until('the first answer', () => ask(client, `http://${service}/`), 60);
});

afterAll(async () => {
  await Promise.all([kubelet?.stop(), replica?.stop(), outside?.close()]);
  await cluster.kubectl(['delete', 'secret', 'cacerts', '-n', 'istio-system', '--ignore-not-found']);
  await cluster.kubectl([
    'delete',
    'envoyfilters,gateways.networking.istio.io,virtualservices,workloadentries',
    '--all',
    '-n',
    namespace,
  ]);
});

test('a Pod in a labelled namespace comes back with a native sidecar, and others are left alone', async () => {
  expect(client.pod.spec.initContainers.map(({ name, restartPolicy }) => [name, restartPolicy])).toEqual([
    ['istio-init', undefined],
    ['istio-proxy', 'Always'],
  ]);
  const tryPod = (space: string, labels: object, annotations = {}) =>
    cluster.api.call('POST', `/api/v1/namespaces/${space}/pods?dryRun=All`, {
      metadata: { generateName: 'other-', labels, annotations },
      spec: { serviceAccountName: 'default', containers: [{ name: 'app', image: 'example.com/app:1' }] },
    });
  const isInjected = async (...args: Parameters<typeof tryPod>) => 'initContainers' in (await tryPod(...args)).spec;
  expect(await isInjected(namespace, {})).toBe(true);
  expect(await isInjected(namespace, { 'sidecar.istio.io/inject': 'false' })).toBe(false);
  expect(await isInjected(namespace, {}, { 'sidecar.istio.io/inject': 'false' })).toBe(false);
  expect(await isInjected('default', {})).toBe(false);
  expect(await isInjected('default', { 'sidecar.istio.io/inject': 'true' })).toBe(true);
  expect(await isInjected('default', { 'istio.io/rev': 'default' })).toBe(true);
  expect(await isInjected('default', { 'istio.io/rev': 'canary' })).toBe(false);
  await expect(tryPod(namespace, {}, { 'traffic.sidecar.istio.io/excludeOutboundPorts': '80; 81' })).rejects.toThrow(
    /cannot inject a proxy: .*excludeOutboundPorts.* must be ports/,
  );
});

test("an unchanged curl reaches a Service's address through capture and mutual TLS", async () => {
  const { headers, source } = await ask(client, `http://${service}/`);
  expect(headers['x-forwarded-client-cert']).toContain(IDENTITY('client'));
  expect(source).toBe('127.0.0.6');
});

test('a pod that calls its own Service comes in through its own proxy', async () => {
  await expect
    .poll(async () => (await ask(web, `http://${service}/`)).headers['x-forwarded-client-cert'])
    .toContain(IDENTITY('web'));
});

test('an excluded range goes around the proxy, over IPv4 and IPv6', async () => {
  const isProxied = async (from: typeof client, host: string) =>
    'x-request-id' in (await ask(from, `http://${host}/`)).headers;
  const hosts = [NODE.ipv4, NODE.otherIpv4, `[${NODE.ipv6}]`, `[${NODE.otherIpv6}]`];
  expect(await Promise.all(hosts.map((host) => isProxied(client, host)))).toEqual([false, true, false, true]);
  expect(await Promise.all(hosts.map((host) => isProxied(web, host)))).toEqual([true, true, true, true]);
});

test('a pod is reached through its proxy at its IPv6 address too', async () => {
  const rule = { mtls: { mode: 'PERMISSIVE' }, selector: { matchLabels: { app: 'web' } } };
  await cluster.create(object('security.istio.io/v1', 'PeerAuthentication', 'open', { spec: rule }));
  const url = `http://[${web.ipv6}]:8080/`;
  await expect.poll(async () => (await fromNode(url)).stdout).toContain('"source":"::6"');
  await cluster.kubectl(['delete', 'peerauthentication', 'open', '-n', namespace]);
  await expect.poll(() => statusOf(url)).toBe('000');
});

test('under STRICT, plaintext is turned away on both families, and the rewritten probes tell the truth', async () => {
  for (const host of [web.ipv4, `[${web.ipv6}]`, client.ipv4, `[${client.ipv6}]`])
    expect((await fromNode(`http://${host}:8080/healthy`)).stderr).toMatch(/reset by peer|Empty reply/);
  const { readinessProbe, livenessProbe } = web.pod.spec.containers[0];
  const probe = ({ httpGet: { port, path } }) => statusOf(`http://${web.ipv4}:${port}${path}`);
  expect(await probe(readinessProbe)).toBe('200');
  expect(await probe(livenessProbe)).toBe('503');
  await ask(web, 'http://127.0.0.1:8080/toggle');
  expect(await probe(readinessProbe)).toBe('500');
});

test("one scrape has Istio's standard metrics and the application's own", async () => {
  const { annotations } = web.pod.metadata;
  const scrape = async () =>
    (await fromNode(`http://${web.ipv4}:${annotations['prometheus.io/port']}${annotations['prometheus.io/path']}`))
      .stdout;
  await expect
    .poll(async () => (await scrape()).match(/^istio_requests_total.*/gm)?.join('\n') ?? '', { interval: 500 })
    .toMatch(/istio_requests_total\{reporter="destination",source_workload="client".*"mutual_tls"/);
  expect(await scrape()).toContain('\napp_orders_total 7\n');
});

test('Envoy starts with its BOOTSTRAP patches and its concurrency', async () => {
  expect((await ask(web, 'http://127.0.0.1:15000/runtime')).entries['example.patched'].final_value).toBe('yes');
  const concurrency = async (pod: typeof web) =>
    (await ask(pod, 'http://127.0.0.1:15000/server_info')).command_line_options.concurrency;
  expect([await concurrency(client), await concurrency(web)]).toEqual([1, 2]);
});

test("the chart's gateway is completed by injection, and serves its Secret", async () => {
  const { template } = (
    await cluster.api.call('GET', '/apis/apps/v1/namespaces/istio-system/deployments/istio-ingressgateway')
  ).spec;
  const { certificate, key } = await selfSignedCertificate(['shop.example']);
  await cluster.create(object('v1', 'Secret', 'shop', { stringData: { 'tls.crt': certificate, 'tls.key': key } }));
  const server = {
    hosts: ['shop.example'],
    port: { number: 8443, name: 'https', protocol: 'HTTPS' },
    tls: { mode: 'SIMPLE', credentialName: 'shop' },
  };
  await cluster.create(
    object('networking.istio.io/v1', 'Gateway', 'edge', {
      spec: { selector: { istio: 'ingressgateway' }, servers: [server] },
    }),
  );
  const routes = { hosts: ['shop.example'], gateways: ['edge'], http: [{ route: [{ destination: { host: 'web' } }] }] };
  await cluster.create(object('networking.istio.io/v1', 'VirtualService', 'shop', { spec: routes }));
  const edge = await kubelet.run({
    ...object('v1', 'Pod', 'edge'),
    metadata: { ...template.metadata, name: 'edge', namespace },
    spec: { ...template.spec, serviceAccountName: 'edge' },
  });
  expect(edge.pod.spec.initContainers).toBeUndefined();
  const trusting = [
    '--cacert',
    `${kubelet.volumeWith({ ca: certificate })}/ca`,
    '--resolve',
    `shop.example:8443:${edge.ipv4}`,
  ];
  await expect
    .poll(async () => (await fromNode('https://shop.example:8443/', ...trusting)).stdout)
    .toContain(IDENTITY('edge'));
  expect(await statusOf(`http://${edge.ipv4}:15021/stats/prometheus`)).toBe('404');
  expect(await statusOf(`http://${edge.ipv4}:15021/quitquitquit`, '-XPOST')).toBe('403');
  await edge.run('curl', ...CURL, '-XPOST', 'http://127.0.0.1:15021/quitquitquit');
  await until('the end of the agent', edge.agent.hasEnded);
});

test('a VM joins with a token, and after a restart with its certificate alone', async () => {
  const vm = await kubelet.join();
  await cluster.create(
    object('networking.istio.io/v1', 'WorkloadEntry', 'vm', { spec: { address: vm.ipv4, serviceAccount: 'vm' } }),
  );
  const { data } = await cluster.api.call('GET', `/api/v1/namespaces/${namespace}/configmaps/istio-ca-root-cert`);
  const folder = kubelet.volumeWith({ ...data, token: await cluster.token(namespace, 'vm', '--audience=istio-ca') });
  const files = [`--root-file=${folder}/root-cert.pem`, `--token-file=${folder}/token`, `--state-dir=${folder}/state`];
  const securityContext = { runAsUser: 1337, runAsGroup: 1337 };
  const container = kubelet.inContainer(vm, {
    args: ['agent', '--name=vm', `--server=${NODE.ipv4}:15012`, ...files],
    securityContext,
  });
  await mustRun(
    'ip',
    kubelet.inContainer(vm, {
      args: ['agent', 'capture'],
      securityContext: web.pod.spec.initContainers[0].securityContext,
    }),
  );
  const first = kubelet.start(container);
  await until('a certificate', () => readFileSync(`${folder}/state/identity.pem`));
  expect(statSync(`${folder}/state/identity.pem`).mode & 0o777).toBe(0o600);
  await first.stop('SIGKILL');

  rmSync(`${folder}/token`);
  const second = kubelet.start(container);
  await kubelet.untilReady(vm, second);
  expect((await ask(vm, `http://${service}/`)).headers['x-forwarded-client-cert']).toContain(IDENTITY('vm'));
  expect((await fromNode(`http://${vm.ipv4}:15020/metrics`)).stderr).toContain('connect');
  await second.stop('SIGKILL');
});

test('no request fails while certificates are renewed, the root is rolled, and the control plane restarts before and during that', async () => {
  const rootsOf = async (pod: typeof web) =>
    pod.run('curl', ...CURL, 'http://127.0.0.1:15000/config_dump?resource=dynamic_active_secrets&name_regex=ROOTCA');
  const serial = async () => (await certificatesOf(web)).flatMap(({ cert_chain }) => cert_chain)[0].serial_number;
  // Each request is a new handshake.
  const spec = { host: 'web', trafficPolicy: { connectionPool: { http: { maxRequestsPerConnection: 1 } } } };
  await cluster.create(object('networking.istio.io/v1', 'DestinationRule', 'web', { spec }));
  const loop = 'for n in $(seq 900); do curl -sm20 -w " %{http_code}\\n" "$0"; sleep 0.2; done';
  const traffic = kubelet.start(client.exec('sh', '-c', loop, `http://${service}/`));

  await replica.stop('SIGKILL');
  const before = await serial();
  replica = await startReplica({ webhooks: true, args: SERVE });
  await expect.poll(serial).not.toBe(before);
  await expect.poll(replica.output).toMatch(/client.meshed is synced/);

  const { certificate, key } = (await createRoots()).mesh;
  const stringData = { 'ca-cert.pem': certificate, 'ca-key.pem': key, 'root-cert.pem': certificate };
  await cluster.create({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'cacerts', namespace: 'istio-system' },
    stringData,
  });
  for (const pod of [client, web])
    await expect.poll(() => rootsOf(pod), { interval: 500 }).toContain(JSON.stringify(certificate));

  // It restarts in the middle of the roll.
  const stored = async () => {
    const { data } = await cluster.api.call('GET', '/api/v1/namespaces/istio-system/secrets/glassmesh-ca-roll');
    return JSON.parse(atob(data['record.json'])).roots;
  };
  await expect.poll(stored).toContain(certificate);
  await replica.stop('SIGKILL');
  replica = await startReplica({ webhooks: true, args: SERVE });
  for (const pod of [client, web])
    await expect.poll(async () => (await rootsOf(pod)).match(/BEGIN CERT/g).length, { interval: 500 }).toBe(1);
  await ask(client, `http://${service}/`);
  await traffic.stop();
  const answers = traffic.output().split('\n').slice(0, -1);
  expect(answers.length).toBeGreaterThan(10);
  expect(answers.filter((answer) => !answer.endsWith(' 200'))).toEqual([]);
});

test('a proxy that drains is not ready, finishes its requests, and then ends', async () => {
  const held = client.run('curl', '-fsSm100', `http://${service}/hold`);
  await until('the request', () => ask(web, 'http://127.0.0.1:8080/held'));
  await web.preStop();
  expect(await statusOf(`http://${web.ipv4}:15021/healthz/ready`)).toBe('503');
  const ended = web.agent.stop('SIGTERM');
  await ask(web, `http://${NODE.ipv4}/`);
  await ask(web, 'http://127.0.0.1:8080/release');
  expect(await held).toBe('released');
  expect(await ended).toBe(0);
  expect(web.agent.output()).not.toMatch(/PRIVATE KEY|Envoy ended/);
});
