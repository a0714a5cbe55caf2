import { once } from 'node:events';
import { connect as connectHttp2 } from 'node:http2';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { encode } from '../../../src/envoy/encode.ts';
import { dial, ignoreErrors, listenTcp, onLoopback } from '../../../src/local/sockets.ts';
import { startSwitch } from '../../../src/local/switch.ts';
import { framed, GrpcError, messageReader } from '../../../src/xds/grpc-stream.ts';
import { damagedBytes, runs } from '../../support/fuzz.ts';
import { SIDECAR_NODE } from '../../support/xds-client.ts';
import { configTo, startXds } from '../../support/xds-fixture.ts';

const frame = (message: Uint8Array) => Buffer.concat(framed([message]));

function readInChunks(bytes: Buffer, sizes: number[]) {
  const read: unknown[] = [];
  const receive = messageReader((message) => read.push([...message]), 40);
  try {
    for (let [at, turn] = [0, 0]; at < bytes.length; at += sizes[turn++ % sizes.length])
      receive(bytes.subarray(at, at + sizes[turn % sizes.length]));
  } catch (error) {
    expect(error).toBeInstanceOf(GrpcError);
    read.push(error.status);
  }
  return read;
}

const chunkSizes = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });

test('gRPC messages come out as they went in, however they are cut', () => {
  const property = fc.property(fc.array(fc.uint8Array({ maxLength: 40 })), chunkSizes, (messages, sizes) => {
    expect(readInChunks(Buffer.concat(messages.map(frame)), sizes)).toEqual(messages.map((each) => [...each]));
  });
  fc.assert(property, runs(200));
});

test('damaged frames give the same messages and the same status, however they are cut', () => {
  const frames = Buffer.concat(['one', '', 'three'].map((text) => frame(Buffer.from(text))));
  const property = fc.property(damagedBytes(frames), chunkSizes, (bytes, sizes) => {
    expect(readInChunks(bytes, sizes)).toEqual(readInChunks(bytes, [bytes.length]));
  });
  fc.assert(property, runs(300));
});

test.each([
  ['Stream', 'DiscoveryRequest', { resourceNames: ['a', 'b'], versionInfo: 'a' }],
  ['Delta', 'DeltaDiscoveryRequest', { resourceNamesSubscribe: ['a'], initialResourceVersions: { a: 'b' } }],
])('a damaged request of %s xDS is answered or refused, and is never our own error', async (form, type, fields) => {
  const xds = await startXds(configTo('a'));
  const session = connectHttp2(`http://127.0.0.1:${xds.port}`);
  onTestFinished(() => session.destroy());
  const node = {
    ...SIDECAR_NODE,
    metadata: { LABELS: { app: 'web' }, ISTIO_VERSION: '1.29.0', PROXY_CONFIG: { concurrency: 2 } },
    extensions: [{ name: 'a' }],
  };
  const request = encode(`envoy.service.discovery.v3.${type}`, {
    node,
    typeUrl: 'type.googleapis.com/envoy.config.cluster.v3.Cluster',
    errorDetail: { message: 'a' },
    ...fields,
  });
  const path = `/envoy.service.discovery.v3.AggregatedDiscoveryService/${form}AggregatedResources`;
  const property = fc.asyncProperty(
    fc.array(damagedBytes(request), { minLength: 1, maxLength: 2 }),
    async (requests) => {
      const stream = session.request({ ':method': 'POST', ':path': path, 'content-type': 'application/grpc' });
      stream.resume().end(Buffer.concat(requests.map(frame)));
      const [trailers] = await once(stream, 'trailers');
      expect(trailers['grpc-status']).toMatch(/^(0|3|12)$/);
    },
  );
  await fc.assert(property, runs(100));
  expect((await xds.connect('delta').subscribe('clusters')).names).toEqual(['a']);
});

test('the switch drops a damaged head, or routes it to a whole address', async () => {
  // Every route leads to this server, whatever address the bytes name.
  const sink = await listenTcp(async (socket) => void socket.resume().end());
  const asked: { host: string; port: number }[] = [];
  const toSink = (destination) => {
    asked.push(destination);
    return dial(onLoopback(sink.port));
  };
  const { port, close } = await startSwitch({ toNetwork: toSink, toApplication: (flow) => toSink(flow.destination) });
  onTestFinished(() => void [close(), sink.close()]);
  const proxyHeader = (hex: string) => Buffer.from(`0d0a0d0a000d0a515549540a21${hex}`, 'hex');
  const heads = damagedBytes(
    Buffer.from('CONNECT web.test:80 HTTP/1.1\r\nhost: a\r\n\r\n'),
    Buffer.from('CONNECT [fd00::1]:443 HTTP/1.1\r\n\r\n'),
    proxyHeader('1100120a0000010a0000090fa00052e10003343433'),
    proxyHeader(`210028${'fd00'.padEnd(32, '1').repeat(2)}0fa00052e0000131`),
  );
  const property = fc.asyncProperty(heads, async (head) => {
    const client = ignoreErrors(await dial(onLoopback(port)));
    await new Promise((closed) => client.once('close', closed).resume().end(head));
    for (const destination of asked.splice(0)) {
      expect(destination.host).toMatch(/^[\w.:%-]+$/);
      expect(Number.isInteger(destination.port) && destination.port > 0 && destination.port < 65536).toBe(true);
    }
  });
  const portOfLetters = proxyHeader('1100120a0000010a0000090fa00052e10003616263');
  await fc.assert(property, { ...runs(150), examples: [[portOfLetters]] });
});
