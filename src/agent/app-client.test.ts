import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { Server, ServerCredentials } from '@grpc/grpc-js';
import { expect, onTestFinished, test } from 'vitest';
import { selfSignedCertificate } from '../identity/self-signed.ts';
import { probeApp } from './app-client.ts';

const probe = (action: object, timeoutSeconds = 20) => probeApp('127.0.0.1', { ...action, timeoutSeconds });

async function portOf(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

function application({ url, headers }, response) {
  const location = { '/moved': '/sick', '/loop': '/loop', '/away': 'http://127.0.0.1:1/' }[url];
  if (location) response.writeHead(302, { location }).end();
  else if (url !== '/hangs') response.writeHead(url === '/sick' || headers.host === 'sick.example' ? 500 : 204).end();
}

test("an HTTP probe has the kubelet's rules for statuses, headers, redirects and time", async () => {
  const port = await portOf(createServer(application));
  expect(await probe({ httpGet: { port } })).toBe(200);
  expect(await probe({ httpGet: { port, path: 'sick' } })).toBe(500);
  expect(await probe({ httpGet: { port, httpHeaders: [{ name: 'Host', value: 'sick.example' }] } })).toBe(500);
  expect(await probe({ httpGet: { port, path: '/moved' } })).toBe(500);
  expect(await probe({ httpGet: { port, path: '/away' } })).toBe(200);
  await expect(probe({ httpGet: { port, path: '/loop' } })).rejects.toThrow('too many redirects');
  await expect(probe({ httpGet: { port, path: '/hangs' } }, 0.05)).rejects.toThrow('aborted');
});

test('an HTTPS probe takes any certificate, and a TCP probe only connects', async () => {
  const { certificate, key } = await selfSignedCertificate(['elsewhere.example']);
  const server = createSecureServer({ cert: certificate, key }, application);
  const port = await portOf(server);
  expect(await probe({ httpGet: { port, scheme: 'HTTPS' } })).toBe(200);
  expect(await probe({ tcpSocket: { port } })).toBe(200);
  server.close();
  await expect(probe({ tcpSocket: { port } })).rejects.toThrow('ECONNREFUSED');
});

test('a gRPC probe passes only for a service that is serving', async () => {
  const server = new Server();
  const same = (bytes) => bytes;
  const check = ({ request }, answer) =>
    request.includes('missing')
      ? answer({ code: 5, details: 'no such service' })
      : answer(null, Buffer.from([8, request.includes('sick') ? 2 : 1]));
  server.register('/grpc.health.v1.Health/Check', check, same, same, 'unary');
  const port = await new Promise((resolve) =>
    server.bindAsync('127.0.0.1:0', ServerCredentials.createInsecure(), (_error, bound) => resolve(bound)),
  );
  onTestFinished(() => server.forceShutdown());
  expect(await probe({ grpc: { port } })).toBe(200);
  expect(await probe({ grpc: { port, service: 'sick' } })).toBe(503);
  await expect(probe({ grpc: { port, service: 'missing' } })).rejects.toThrow('no such service');
});
