import { afterAll, beforeAll, expect, test } from 'vitest';
import { identityOfPod } from '../../src/view/pod-identity.ts';
import { nodeOf } from '../../src/xds/node.ts';
import { insertHttpFilter, istio, service, to } from '../support/manifests.ts';
import { XdsClient } from '../support/xds-client.ts';
import { meshPod, useCluster } from './support/cluster.ts';
import { type Replica, startReplica } from './support/replica.ts';

const cluster = useCluster();
const NAMESPACE = 'status';
const PODS = [1, 2, 3].map((n) => meshPod(NAMESPACE, `web-${n}`, `10.3.0.${n}`, { app: 'web' }));
let replicas: Replica[] = [];
let clients: XdsClient[] = [];

const lua = (code: string) =>
  insertHttpFilter('SIDECAR_INBOUND', 'stamp', 'envoy.extensions.filters.http.lua.v3.Lua', {
    default_source_code: { inline_string: code },
  });
const MISS = {
  applyTo: 'CLUSTER',
  match: { cluster: { service: 'nowhere.test' } },
  patch: { operation: 'MERGE', value: { connect_timeout: '3s' } },
};
const GOOD = istio('EnvoyFilter', 'stamp', { configPatches: [lua('function envoy_on_request(h) end'), MISS] });

const read = async (object) =>
  cluster.api.call(
    'GET',
    `${await cluster.collectionOf({ ...object, metadata: { namespace: NAMESPACE } })}/${object.metadata.name}`,
  );
const conditionsOf = (object) => async () =>
  Object.fromEntries(
    ((await read(object)).status?.conditions ?? []).map(({ type, status, reason, message }) => [
      type,
      `${status} ${reason}: ${message}`,
    ]),
  );
const events = async () =>
  (await cluster.api.call('GET', `/api/v1/namespaces/${NAMESPACE}/events`)).items
    .filter(({ source }) => source.component === 'glassmesh')
    .map(({ involvedObject, reason }) => `${involvedObject.kind} ${involvedObject.name} ${reason}`);

beforeAll(async () => {
  await cluster.createNamespace(NAMESPACE);
  for (const pod of PODS) await cluster.createPod(pod);
  await cluster.apply([service('web'), GOOD], NAMESPACE);
  replicas = await Promise.all([startReplica(), startReplica()]);
  clients = PODS.map(
    (pod, at) => new XdsClient(replicas[at % 2].plaintextXds, 'delta', { node: nodeOf(identityOfPod(pod)) }),
  );
  await Promise.all(clients.map((client) => client.subscribe('clusters')));
});

afterAll(async () => {
  for (const client of clients) client.close();
  await Promise.all(replicas.map((replica) => replica.stop()));
  await cluster.kubectl(['delete', 'envoyfilters,virtualservices,ingresses', '--all', '-n', NAMESPACE]);
});

test('each patch says on how many proxies it applied, whichever replica serves them, or why it missed', async () => {
  await expect.poll(conditionsOf(GOOD)).toEqual({
    Accepted: 'True Accepted: in force',
    Patch0: 'True Applied: applied on 3 proxies: inserted the HTTP filter "stamp"',
    Patch1: expect.stringMatching(/^False Missed: missed on 3 proxies: nothing matches cluster.service "nowhere.test"/),
  });
});

test('an invalid object gets a condition and an Event, a valid route gets neither, and nothing is written twice', async () => {
  const { resourceVersion } = (await read(GOOD)).metadata;
  const valid = istio('VirtualService', 'valid', { hosts: ['web'], http: [{ route: [to('web')] }] });
  const invalid = istio('VirtualService', 'invalid', { hosts: ['other'] });
  await cluster.apply([valid, invalid], NAMESPACE);
  await expect.poll(conditionsOf(invalid)).toEqual({ Accepted: expect.stringMatching(/^False Invalid: .*http/) });
  await expect.poll(events).toEqual(['VirtualService invalid Invalid']);

  await cluster.apply({ ...invalid, spec: { ...valid.spec, hosts: ['other'] } }, NAMESPACE);
  await expect.poll(conditionsOf(invalid)).toEqual({ Accepted: 'True Accepted: in force' });
  expect((await read(valid)).status).toBeUndefined();
  expect((await read(GOOD)).metadata.resourceVersion).toBe(resourceVersion);
});

test('a filter that Envoy would reject is shown as withheld, with the cause', async () => {
  await cluster.apply({ ...GOOD, spec: { configPatches: [lua('function envoy_on_request(h)')] } }, NAMESPACE);
  await expect.poll(conditionsOf(GOOD)).toEqual({
    Accepted: expect.stringMatching(/^False Withheld: withheld from 3 proxies: Envoy would reject.*Lua/i),
    Patch0: expect.stringMatching(/^False Withheld: withheld from 3 proxies/),
  });
  await expect.poll(events).toContain('EnvoyFilter stamp Withheld');
});

test('the count follows the proxies', async () => {
  await cluster.apply(GOOD, NAMESPACE);
  clients[0].close();
  clients[1].close();
  await expect.poll(conditionsOf(GOOD)).toMatchObject({ Patch0: expect.stringContaining('applied on 1 proxy') });
});

test("an Ingress of our class gets the gateway's address, and another's is left alone", async () => {
  const ingress = (name: string, ingressClassName: string) => ({
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name },
    spec: { ingressClassName, defaultBackend: { service: { name: 'web', port: { number: 80 } } } },
  });
  const [foreign, ours] = [ingress('foreign', 'nginx'), ingress('ours', 'glassmesh')];
  await cluster.apply([foreign, ours], NAMESPACE);
  for (const address of [{ ip: '192.0.2.7' }, { hostname: 'lb.example.com' }]) {
    const status = { loadBalancer: { ingress: [address] } };
    await cluster.api.call('PATCH', '/api/v1/namespaces/istio-system/services/istio-ingressgateway/status', { status });
    await expect.poll(async () => (await read(ours)).status).toEqual(status);
  }
  expect((await read(foreign)).status).toEqual({ loadBalancer: {} });
});

test("the chart's roles allow all that the replicas did", () => {
  for (const replica of replicas) expect(replica.output()).not.toContain('cluster-refused');
});
