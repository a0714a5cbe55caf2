// One mesh goes through each failure in turn, while a real Envoy carries traffic.
import { once } from 'node:events';
import { connect } from 'node:tls';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { FactStore } from '../../src/kubernetes/fact-store.ts';
import { startBackend } from '../support/backend.ts';
import { insertHttpFilter, istio, subsets, to } from '../support/manifests.ts';
import { steadyTraffic } from '../support/requests.ts';
import { meshPod, useCluster } from './support/cluster.ts';
import { startEdge } from './support/edge.ts';
import { etcd } from './support/etcd.ts';
import { mustRun } from './support/programs.ts';
import { type Replica, startReplica } from './support/replica.ts';

const cluster = useCluster();
const NAMESPACE = 'edge';
const HOST = 'app.test';
const XDS_PORTS = [15101, 15102];
const PORT = 18080;
const LABELS = { app: 'edge' };
const PODS = ['10.2.0.1', '10.2.0.2'].map((ip, at) => meshPod(NAMESPACE, `edge-${at}`, ip, LABELS, 'router'));

const backends = await Promise.all([startBackend('even'), startBackend('odd')]);
const replicas: Replica[] = [];
let edge: ReturnType<typeof startEdge>;

/** Each round routes to a subset that the one before did not have, and drops the one that it had. */
function round(number: number) {
  const rule = subsets(HOST, `v${number % 2}`);
  rule.spec.subsets[0].name = `round${number}`;
  const http = [{ route: [to(HOST, `round${number}`)], retries: { attempts: 0 } }];
  return [rule, istio('VirtualService', 'edge', { hosts: ['*'], gateways: ['edge'], http })];
}

/** Objects arrive one by one, so the old subset stays until the route has left it. */
async function moveTo(number: number, mark: string) {
  const [[before], [rule, routes]] = [round(number - 1), round(number)];
  await cluster.apply(
    { ...rule, spec: { ...rule.spec, subsets: [...before.spec.subsets, ...rule.spec.subsets] } },
    NAMESPACE,
  );
  await expect.poll(edge.clusters).toContain(`round${number}`);
  await cluster.apply(routes, NAMESPACE);
  await expect.poll(edge.answer).toBe(`${number % 2 ? 'odd' : 'even'} ${mark}`);
  await cluster.apply(rule, NAMESPACE);
  await expect.poll(edge.clusters).not.toContain(`round${number - 1}`);
}

const lua = (name: string, code: string) =>
  istio('EnvoyFilter', name, {
    configPatches: [
      insertHttpFilter('GATEWAY', name, 'envoy.extensions.filters.http.lua.v3.Lua', {
        default_source_code: { inline_string: code },
      }),
    ],
  });
const marking = (mark: string) => lua('mark', `function envoy_on_response(h) h:headers():add("mark", "${mark}") end`);
/** Only Envoy finds out, when it runs the script's top level. */
const FAILS_IN_ENVOY = 'error("not today")';

const filterPath = (name: string) => `/apis/networking.istio.io/v1alpha3/namespaces/${NAMESPACE}/envoyfilters/${name}`;
async function statusOf(name: string) {
  const { metadata, status } = await cluster.api.call('GET', filterPath(name));
  const current = status?.conditions?.filter(({ observedGeneration }) => observedGeneration === metadata.generation);
  return current?.map(({ type, reason, message }) => `${type} ${reason}: ${message}`).join('\n') ?? '';
}

async function start(at: number) {
  replicas[at] = await startReplica({ args: ['--plaintext-xds', `127.0.0.1:${XDS_PORTS[at]}`] });
}
const startBoth = () => Promise.all([start(0), start(1)]);
const leader = () => replicas.findIndex((replica) => replica.leads());
const isSyncedWith = (replica: Replica) =>
  /edge-0\.edge is synced(?![\s\S]*edge-0\.edge disconnected)/.test(replica.output());
const server = () => replicas.findIndex((replica) => isSyncedWith(replica) && !replica.hasEnded());

/** Runs `failure` under traffic, of which no request may fail. */
async function underTraffic(failure: () => Promise<void>) {
  const traffic = steadyTraffic(edge.status);
  onTestFinished(() => cluster.startApiServer());
  await failure().finally(traffic.stop);
  expect(await traffic.stop()).toEqual({ 200: expect.any(Number) });
}

beforeAll(async () => {
  await cluster.createNamespace(NAMESPACE);
  for (const pod of PODS) {
    await cluster.createPod(pod);
    await mustRun('ip', ['address', 'add', pod.status.podIP, 'dev', 'lo']);
  }
  const endpoints = backends.map(({ port }, at) => ({
    address: '127.0.0.1',
    ports: { http: port },
    labels: { version: `v${at}` },
  }));
  const port = { number: PORT, name: 'http', protocol: 'HTTP' };
  await cluster.apply(
    [
      istio('Gateway', 'edge', { selector: LABELS, servers: [{ port, hosts: ['*'] }] }),
      istio('ServiceEntry', 'app', {
        hosts: [HOST],
        ports: [{ ...port, number: 80 }],
        resolution: 'STATIC',
        endpoints,
        exportTo: ['.'],
      }),
      // Plaintext xDS sends no certificate, for which the clusters of other tests' Services would wait.
      istio('DestinationRule', 'plain', {
        host: '*.local',
        trafficPolicy: { tls: { mode: 'DISABLE' } },
        exportTo: ['.'],
      }),
      round(0),
      marking('first'),
    ],
    NAMESPACE,
  );
  await cluster.kubectl(['delete', 'secret', '-n', 'istio-system', 'glassmesh-ca', '--ignore-not-found']);
  await startBoth();
  edge = startEdge(PODS[0], { port: PORT, admin: 15200, xdsPorts: XDS_PORTS });
});

afterAll(async () => {
  await Promise.all([edge?.stop(), ...replicas.map((replica) => replica.stop())]);
  for (const backend of backends) backend.close();
  await cluster.startApiServer();
  await cluster.kubectl(['delete', 'envoyfilters,virtualservices,destinationrules', '--all', '-n', NAMESPACE]);
});

test('two replicas that start together make one CA, and have one leader', async () => {
  const { data } = await cluster.api.call('GET', '/api/v1/namespaces/istio-system/secrets/glassmesh-ca');
  const ca = ['control', 'mesh'].map((root) => atob(data[`${root}-cert.pem`]));
  for (const { xds } of replicas) {
    const socket = connect({
      port: xds,
      host: '127.0.0.1',
      ca,
      ALPNProtocols: ['h2'],
      checkServerIdentity: () => undefined,
    });
    await once(socket, 'secureConnect');
    expect(socket.authorized).toBe(true);
    socket.on('error', () => {}).destroy();
  }
  await expect.poll(() => replicas.filter((replica) => replica.leads()).length).toBe(1);
  await expect.poll(edge.answer).toBe('even first');
});

test('when the replica that serves a proxy is killed, the other takes over', () =>
  underTraffic(async () => {
    await expect.poll(server).not.toBe(-1);
    const killed = server();
    await replicas[killed].stop('SIGKILL');
    await moveTo(1, 'first');
    await start(killed);
  }));

test('when the leader goes, the next one writes status', () =>
  underTraffic(async () => {
    await expect.poll(leader).not.toBe(-1);
    const former = leader();
    await replicas[former].stop('SIGKILL');
    await cluster.apply(marking('second'), NAMESPACE);
    await expect.poll(edge.answer).toBe('odd second');
    await expect.poll(() => statusOf('mark')).toContain('Patch0 Applied: applied on 1 proxy');
    expect(leader()).toBe(1 - former);
    await start(former);
  }));

test('changes that were made while the API server was away arrive together when it returns', () =>
  underTraffic(async () => {
    await cluster.stopApiServer();
    await expect.poll(() => replicas[server()].output()).toContain('cannot reach the API server');
    for (const { kind, metadata, spec } of round(2)) {
      const [[key, text]] = await etcd.read(`networking.istio.io/${kind.toLowerCase()}s/${NAMESPACE}/${metadata.name}`);
      await etcd.write(key, { ...JSON.parse(text), spec });
    }
    expect(await edge.answer()).toBe('odd second');
    await cluster.startApiServer();
    await expect.poll(edge.answer).toBe('even second');
  }));

test('when all replicas restart, bad filters stay withheld and the last accepted version stays in force', () =>
  underTraffic(async () => {
    await cluster.apply([lua('mark', 'function envoy_on_response(h'), lua('newcomer', FAILS_IN_ENVOY)], NAMESPACE);
    await expect.poll(() => statusOf('mark')).toMatch(/Accepted (Withheld|Invalid)/);
    await expect.poll(() => statusOf('newcomer')).toMatch(/Accepted Withheld.*not today/);
    const store = new FactStore(cluster.api, () => {});
    onTestFinished(() => store.stop());
    await expect
      .poll(() => [...store.facts].some(([key, text]) => key.startsWith('bans ') && text.includes('newcomer')))
      .toBe(true);

    await Promise.all(replicas.map((replica) => replica.stop('SIGKILL')));
    await startBoth();
    await moveTo(3, 'second');
    expect(replicas.map((replica) => replica.output()).join()).not.toContain('rejected its');
  }));

test('a pod that starts after that gets the same config as its peer, from either replica', async () => {
  await edge.stop();
  for (const xds of XDS_PORTS) {
    edge = startEdge(PODS[1], { port: PORT, admin: 15201, xdsPorts: [xds] });
    await expect.poll(edge.answer).toBe('odd second');
    await edge.stop();
  }
});
