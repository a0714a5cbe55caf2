// What a client that has proved nothing can make a server hold.
import { once } from 'node:events';
import { request } from 'node:https';
import type { Socket } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import { admissionServer } from '../../src/kubernetes/admission.ts';
import { dial, onLoopback } from '../../src/local/sockets.ts';
import { LIMITS } from '../../src/resources/limits.ts';
import { ANY_LOCAL_PORT, listen } from '../../src/server/listen.ts';
import { mutualTlsTransport, openTlsTransport } from '../../src/xds/transport.ts';

const pair = await selfSignedCertificate(['127.0.0.1']);
const REVIEW = JSON.stringify({ request: { uid: 'a', object: { metadata: {} } } });

async function start(server) {
  const { address, close } = await listen(server, ANY_LOCAL_PORT, 'a test');
  onTestFinished(close);
  return address.port;
}

function post(port: number, length?: number) {
  const headers = length ? { 'content-length': length } : {};
  return request({ ...onLoopback(port), path: '/a', method: 'POST', ca: pair.certificate, agent: false, headers }).on(
    'error',
    () => {},
  );
}

const statusOf = async (call) => (await once(call, 'response'))[0].resume().statusCode;

test('a review past the limit is refused, whether or not it gives its length', async () => {
  const port = await start(admissionServer(pair, { '/a': () => ({}) }));
  const [stated, unstated] = [post(port, LIMITS.reviewBytes + 1), post(port)];
  stated.flushHeaders();
  unstated.write(Buffer.alloc(LIMITS.reviewBytes + 1));
  expect(await Promise.all([stated, unstated].map(statusOf))).toEqual([413, 413]);
});

test('large reviews wait their turn, and hold up no small one', async () => {
  const server = admissionServer(pair, { '/a': () => ({}) });
  const port = await start(server);
  const large = REVIEW.padEnd(LIMITS.smallReviewBytes + 1);
  const held = [];
  for (let count = 0; count < LIMITS.largeReviews; count++) {
    held.push(post(port, large.length));
    held.at(-1).flushHeaders();
    await once(server, 'request');
  }
  expect(await statusOf(post(port, large.length).end(large))).toBe(429);
  expect(await statusOf(post(port, REVIEW.length).end(REVIEW))).toBe(200);
  for (const call of held) call.destroy();
  await expect.poll(() => statusOf(post(port, large.length).end(large)), { timeout: 30_000 }).toBe(200);
});

test.each([
  ['xDS', () => mutualTlsTransport(undefined, { ...pair, root: pair.certificate }, () => {})],
  ["the agents' port", openTlsTransport],
])('%s drops a silent connection past the limit', async (_, make) => {
  const server = make();
  expect(server.maxConnections).toBe(LIMITS.strangers);
  // The same rule, with fewer files open.
  server.maxConnections = 8;
  const port = await start(server);
  const dropped = once(server, 'drop');
  const sockets: Socket[] = await Promise.all(Array.from({ length: 9 }, () => dial(onLoopback(port))));
  await dropped;
  for (const socket of sockets) socket.destroy();
});
