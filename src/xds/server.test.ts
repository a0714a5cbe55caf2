import { once } from 'node:events';
import { connect } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { status } from '@grpc/grpc-js';
import { expect, onTestFinished, test } from 'vitest';
import { SIDECAR_NODE } from '../../test/support/xds-client.ts';
import { cluster, configTo, endpoints, startXds } from '../../test/support/xds-fixture.ts';
import { encode } from '../envoy/encode.ts';
import { MAX_REQUEST_BYTES } from './grpc-stream.ts';

function bareStream(port: number) {
  const session = connect(`http://127.0.0.1:${port}`).on('error', () => {});
  onTestFinished(() => session.destroy());
  const path = '/envoy.service.discovery.v3.AggregatedDiscoveryService/DeltaAggregatedResources';
  return session
    .request({ ':method': 'POST', ':path': path, 'content-type': 'application/grpc' })
    .on('error', () => {});
}

function header(length: number, compressed = 0) {
  const bytes = Buffer.alloc(5, compressed);
  bytes.writeUInt32BE(length, 1);
  return bytes;
}

function clusterRequest(fields = {}) {
  const typeUrl = 'type.googleapis.com/envoy.config.cluster.v3.Cluster';
  const body = encode('envoy.service.discovery.v3.DeltaDiscoveryRequest', {
    node: SIDECAR_NODE,
    typeUrl,
    ...fields,
  });
  return Buffer.concat([header(body.length), body]);
}

const largeClusters = (mark: string) => [
  Array.from({ length: 40 }, (_, at) => ({ ...cluster(`c${at}`), altStatName: mark.repeat(at * 2000 + 1) })),
];

test.each([
  ['is over the size limit', header(MAX_REQUEST_BYTES + 1), status.RESOURCE_EXHAUSTED],
  ['is compressed', header(1, 1), status.UNIMPLEMENTED],
  ['is not protobuf', Buffer.concat([header(2), Buffer.from([0x0a, 0x7f])]), status.INVALID_ARGUMENT],
  [
    'has a million empty names',
    clusterRequest({ resourceNamesSubscribe: Array(1e6).fill('') }),
    status.RESOURCE_EXHAUSTED,
  ],
  [
    'has a large node',
    clusterRequest({ node: { ...SIDECAR_NODE, cluster: 'a'.repeat(1 << 20) } }),
    status.RESOURCE_EXHAUSTED,
  ],
  ['has no node', clusterRequest({ node: undefined }), status.INVALID_ARGUMENT],
  ['has a node of no Istio proxy', clusterRequest({ node: { id: 'énvoy' } }), status.INVALID_ARGUMENT],
])('a first request that %s ends its stream alone', async (_what, bytes, code) => {
  const xds = await startXds(configTo('a'));
  const stream = bareStream(xds.port).resume();
  stream.write(bytes);
  const [trailers] = await once(stream, 'trailers');
  expect(Number(trailers['grpc-status'])).toBe(code);
  expect((await xds.connect('delta').subscribe('clusters')).names).toEqual(['a']);
});

test('another service is unimplemented', async () => {
  const client = (await startXds(configTo('a'))).connect('delta', { path: '/other/Method' });
  expect(await client.status).toMatchObject({
    code: status.UNIMPLEMENTED,
    details: 'only ADS and SDS are served here',
  });
});

test('a client that finishes gets OK, and is forgotten', async () => {
  const xds = await startXds(configTo('a'));
  const { client } = await xds.synced('delta');
  client.call.end();
  expect((await client.status).code).toBe(status.OK);
  expect([xds.server.statuses(), xds.outlets.size, xds.failures]).toEqual([[], 0, []]);
});

test('a client that finishes at once still gets all of its answer', async () => {
  const client = (await startXds({ ...configTo('a'), clusters: largeClusters('x') } as never)).connect('sotw');
  client.ask('clusters');
  client.call.end();
  expect([(await client.next()).names.length, (await client.status).code]).toEqual([40, status.OK]);
});

test('a request may arrive a byte at a time', async () => {
  const stream = bareStream((await startXds(configTo('some-cluster'))).port);
  for (const byte of clusterRequest()) await new Promise((written) => stream.write(Buffer.of(byte), written));
  expect(String(await once(stream, 'data'))).toContain('some-cluster');
});

test.each(['delta', 'sotw'] as const)('a %s response of many slices arrives whole', async (form) => {
  const clusters = largeClusters('x');
  const client = (await startXds({ ...configTo('a'), clusters } as never)).connect(form);
  expect(Object.values((await client.subscribe('clusters')).resources)).toEqual(clusters[0]);
});

test('a proxy that stops reading is sent no more, whatever it acknowledges, and holds up no other', async () => {
  const xds = await startXds({ ...configTo('a'), clusters: largeClusters('x') } as never);
  const stalled = bareStream(xds.port).pause();
  stalled.write(clusterRequest());
  const healthy = xds.connect('delta');
  await healthy.subscribe('endpoints', { names: ['a'] });
  for (let round = 1; round <= 10; round++) {
    stalled.write(clusterRequest({ responseNonce: String(round) }));
    void xds.set({ clusters: largeClusters(String(round % 10)), endpoints: [[endpoints('a', round)]] });
    expect((await healthy.take()).resources.a).toEqual(endpoints('a', round));
  }
  let received = 0;
  stalled.on('data', (chunk) => (received += chunk.length)).resume();
  const oneResponse = JSON.stringify(largeClusters('x')).length;
  await expect.poll(() => received, { timeout: 10_000 }).toBeGreaterThan(1.9 * oneResponse);
  await sleep(100);
  expect(received).toBeLessThan(2.1 * oneResponse);
});
