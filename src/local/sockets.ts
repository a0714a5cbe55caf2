import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer, isIPv6, type Server, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { LOOPBACK } from '../adapt/local-pod.ts';
import type { HostPort } from '../base/address.ts';
import { canonicalHost } from '../mesh/ip.ts';
import { bind } from '../server/listen.ts';

/** A server on 127.0.0.1. Closing it ends its connections too. */
export interface Listening {
  readonly port: number;
  close(): void;
}

/** A failure shows as the socket's closing, which is where it is handled. */
export const ignoreErrors = <Stream extends Duplex>(stream: Stream): Stream => stream.on('error', () => {});

export async function listenOnLoopback(server: Server, port = 0): Promise<Listening> {
  const { address, close } = await bind(server.on('connection', ignoreErrors), onLoopback(port));
  return { port: address.port, close: () => void close() };
}

/** A connection is dropped if `handle` fails. */
export function listenTcp(handle: (client: Socket) => Promise<void>, port = 0): Promise<Listening> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    handle(client).catch(() => client.destroy());
  });
  return listenOnLoopback(server, port);
}

/** Below the ports that the system hands out by itself, and below Kubernetes' node ports. */
const [FIRST_SPARE_PORT, SPARE_PORTS] = [20_000, 10_000];
let lastSpare = randomInt(SPARE_PORTS);

/**
 * A port on which another process will listen later. One that the system chose could meanwhile go to the next server that
 * asks for any port, and that server would then get the other's requests.
 */
export async function freePort(): Promise<number> {
  for (let tries = 1; ; tries++) {
    try {
      const { port, close } = await listenOnLoopback(createServer(), FIRST_SPARE_PORT + (++lastSpare % SPARE_PORTS));
      close();
      return port;
    } catch (error) {
      if (tries === SPARE_PORTS) throw error;
    }
  }
}

async function connected(socket: Socket): Promise<Socket> {
  await once(ignoreErrors(socket), 'connect');
  return socket;
}

export const dial = (address: HostPort | { readonly path: string }): Promise<Socket> =>
  connected(connect({ ...address, allowHalfOpen: true, noDelay: true }));

/** Joins two connections. Either side may finish writing and still read. */
export function splice(a: Socket, b: Socket): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const) {
    from.pipe(to);
    if (from.destroyed) to.destroySoon();
    else from.once('close', () => to.destroySoon());
  }
}

/** The next bytes to arrive. The socket stays paused, so that whatever is put back is read first. */
export function nextChunk(socket: Socket): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const ended = (): void => reject(new Error('the connection ended'));
    socket.once('end', ended).once('close', ended);
    socket.once('data', (chunk) => {
      socket.pause().off('end', ended).off('close', ended);
      resolve(chunk);
    });
    socket.resume();
  });
}

export function parseHostPort(text: string, defaultPort?: number): HostPort | undefined {
  const [, bracketed, plain, digits] = /^(?:\[([^\]]+)\]|([\w.-]+))(?::(\d{1,5}))?$/.exec(text) ?? [];
  const host = bracketed && isIPv6(bracketed) ? bracketed : plain;
  const port = digits ? Number(digits) : defaultPort;
  return host && port && port <= 65535 ? { host: canonicalHost(host), port } : undefined;
}

export const onLoopback = (port: number): HostPort => ({ host: LOOPBACK, port });
