import { once } from 'node:events';
import type { AddressInfo, Server, Socket } from 'node:net';
import { formatHostPort, type HostPort, isLoopback } from '../base/address.ts';
import { GlassmeshError } from '../base/error.ts';
import { LIMITS } from '../resources/limits.ts';

export const ANY_LOCAL_PORT: HostPort = { host: '127.0.0.1', port: 0 };

const REASONS: Readonly<Record<string, string>> = {
  EADDRINUSE: 'another program is using it',
  EADDRNOTAVAIL: 'this machine has no such address',
  EACCES: 'that needs privileges',
};

export interface Listening {
  readonly address: HostPort;
  /** Also ends every open connection. */
  close(): Promise<void>;
}

/** `HOST:PORT`, `[IPV6]:PORT`, or a port on 127.0.0.1. */
export function parseAddress(text: string, flag: string): HostPort {
  const [, bracketed, plain, port] = /^(?:(?:\[([^\]]+)\]|([^:\s]*)):)?(\d{1,5})$/.exec(text) ?? [];
  if (port && Number(port) <= 65535) return { host: bracketed || plain || ANY_LOCAL_PORT.host, port: Number(port) };
  throw new GlassmeshError('bad-address', `${flag} needs HOST:PORT, such as 127.0.0.1:15010, not "${text}"`);
}

/** For a server that authenticates nobody. */
export function requireLoopback(address: HostPort, purpose: string): HostPort {
  if (isLoopback(address.host)) return address;
  throw new GlassmeshError('not-loopback', `${purpose} has no authentication, so it cannot listen on ${address.host}`, {
    help: `use 127.0.0.1:${address.port}`,
  });
}

/** Rejects with the system's own error. */
export async function bind(server: Server, { host, port }: HostPort): Promise<Listening> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
  });
  // After a restart, every proxy connects at once.
  await once(server.listen({ host, port, backlog: 4096 }), 'listening');
  const bound = server.address() as AddressInfo;
  return {
    address: { host: bound.address, port: bound.port },
    close: async () => {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

/** For an address that the user chose. */
export function listen(server: Server, address: HostPort, purpose: string): Promise<Listening> {
  // A server that authenticates counts its own connections. On loopback, only this machine's users can open any.
  if (!isLoopback(address.host)) server.maxConnections ??= LIMITS.strangers;
  const host = address.host === 'localhost' ? ANY_LOCAL_PORT.host : address.host;
  return bind(server, { host, port: address.port }).catch((cause: NodeJS.ErrnoException) => {
    const reason = REASONS[cause.code ?? ''] ?? cause.message;
    const message = `cannot listen on ${formatHostPort(address)} for ${purpose}: ${reason}`;
    throw new GlassmeshError('cannot-listen', message, { cause });
  });
}

/** Where a process on this machine finds a server that listens on `address`. */
export function reachable({ host, port }: HostPort): HostPort {
  return { host: ['0.0.0.0', '::', 'localhost'].includes(host) ? ANY_LOCAL_PORT.host : host, port };
}
