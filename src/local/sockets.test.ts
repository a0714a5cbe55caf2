import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { freePort, listenOnLoopback } from './sockets.ts';

test('a port that is set aside goes neither to a server that asks for any, nor to the next command', async () => {
  const setAside = await Promise.all(Array.from({ length: 200 }, freePort));
  const servers = await Promise.all(Array.from({ length: 300 }, () => listenOnLoopback(createServer())));
  onTestFinished(() => servers.forEach(({ close }) => void close()));
  expect(new Set([...setAside, ...servers.map(({ port }) => port)]).size).toBe(500);
});
