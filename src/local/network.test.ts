import { expect, test } from 'vitest';
import { Database } from '../base/database.ts';
import { readText } from '../sources/texts.ts';
import { Network } from './network.ts';
import { Outside } from './outside.ts';
import { recordChanges } from './record-changes.ts';

const MESH = `
apiVersion: v1
kind: Pod
metadata: {name: db-0, labels: {app: db}}
spec: {hostname: db-0, subdomain: peers, containers: [{name: db, image: db}]}
status: {phase: Running, podIP: 10.244.1.2, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Service
metadata: {name: db}
spec: {clusterIP: 10.96.0.5, selector: {app: db}, ports: [{port: 80, targetPort: 8080}]}
---
apiVersion: v1
kind: Service
metadata: {name: peers}
spec: {clusterIP: None, selector: {app: db}, ports: [{port: 8080}]}
---
apiVersion: v1
kind: Service
metadata: {name: loop}
spec: {type: ExternalName, externalName: loop.default.svc.cluster.local}
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: {name: vm}
spec: {hosts: [vm.test], addresses: [192.0.2.7/32], ports: [{number: 80, name: tcp, protocol: TCP}]}
`;

/** A network whose connections are descriptions of where they would go. It checks addresses, and dials none. */
function describedNetwork() {
  const db = new Database();
  const outside = new Outside(async (host) => [{ address: host === 'rebound.test' ? '10.96.0.5' : host, family: 4 }]);
  outside.dial = async ({ host, port }) => (await outside.permitted(host)) && (`outside ${host}:${port}` as never);
  recordChanges(db, outside, readText(MESH).changes);
  const refusals: string[] = [];
  const network = new Network(db, outside, (reason) => refusals.push(reason));
  const pod = {
    namespace: 'default',
    ips: ['10.244.1.2'],
    receive: async ({ destination }) => `pod :${destination.port}`,
  };
  network.setPods([pod]);
  const connect = (host: string, port = 80) => network.connect({ pod, port: 40000 }, { host, port });
  return { db, outside, network, refusals, connect };
}

test('names resolve as in a cluster', () => {
  const { network } = describedNetwork();
  expect(network.addressOf('db', 'default')).toBe('10.96.0.5');
  expect(network.addressOf('db.default', 'other')).toBe('10.96.0.5');
  expect(network.addressOf('db', 'other')).toMatch(/^240\./);
  expect(network.addressOf('peers', 'default')).toBe('10.244.1.2');
  expect(network.addressOf('db-0.peers', 'default')).toBe('10.244.1.2');
  expect(network.addressOf('10-244-1-2.default.pod.cluster.local', 'default')).toBe('10.244.1.2');
  expect(network.addressOf('vm.test', 'default')).toBe('192.0.2.7');
  expect(network.addressOf('loop', 'default')).toMatch(/^240\./);
});

test("a Service's address or name leads to an endpoint's port, and never outside", async () => {
  const { connect } = describedNetwork();
  expect([await connect('10.96.0.5'), await connect('db')]).toEqual(['pod :8080', 'pod :8080']);
  await expect(connect('10.96.0.5', 81)).rejects.toThrow('Service db.default has no ready endpoint for port 81');
});

test('an outside name is looked up only when its connection leaves', async () => {
  const { network, connect } = describedNetwork();
  const standIn = network.addressOf('api.test', 'default');
  expect(network.addressOf('api.test', 'default')).toBe(standIn);
  expect(await connect(standIn, 443)).toBe('outside api.test:443');
});

test("the mesh's addresses stay closed after their objects are gone, and the user is told", async () => {
  const { db, outside, network, refusals, connect } = describedNetwork();
  recordChanges(db, outside, [{ type: 'delete', kind: 'Service', id: 'Service/default/db' }]);
  network.setPods([]);
  for (const host of ['10.244.1.2', '10.96.0.5', 'rebound.test']) await expect(connect(host)).rejects.toThrow();
  expect(refusals).toEqual([
    '10.244.1.2 is an address of the mesh',
    '10.96.0.5 is an address of the mesh',
    'rebound.test is 10.96.0.5, which is an address of the mesh',
  ]);
});
