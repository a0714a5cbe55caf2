import type { Socket } from 'node:net';
import { SWITCH_FIELD } from '../adapt/local-pod.ts';
import { formatHostPort, type HostPort } from '../base/address.ts';
import { type Flow, parseProxyHeader, startsProxyHeader } from './proxy-protocol.ts';
import { type Listening, listenTcp, nextChunk, parseHostPort, splice } from './sockets.ts';

/** Where the connections that one pod's Envoy makes can go. */
export interface SwitchRoutes {
  toNetwork(destination: HostPort, sourcePort: number): Promise<Socket>;
  toApplication(flow: Flow): Promise<Socket>;
}

const LONGEST_HEAD = 70_000;

async function readHead<Head extends { readonly length: number }>(
  client: Socket,
  first: Buffer,
  parse: (bytes: Buffer) => Head | undefined,
): Promise<Head> {
  for (let bytes = first; bytes.length < LONGEST_HEAD; bytes = Buffer.concat([bytes, await nextChunk(client)])) {
    const head = parse(bytes);
    if (!head) continue;
    client.unshift(bytes.subarray(head.length));
    return head;
  }
  throw new Error('the head is too long');
}

function parseConnect(bytes: Buffer): { readonly destination: HostPort; readonly length: number } | undefined {
  const end = bytes.indexOf('\r\n\r\n');
  if (end < 0) return undefined;
  const destination = parseHostPort(/^CONNECT (\S+)/.exec(bytes.toString('latin1', 0, end))?.[1] ?? '');
  if (!destination) throw new Error('not a CONNECT request');
  return { destination, length: end + 4 };
}

/** Answers a CONNECT. A refusal must be spoken: after a bare close, Envoy's request hangs. */
export async function tunnel(client: Socket, upstream: Promise<Socket>): Promise<void> {
  try {
    const socket = await upstream;
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(client, socket);
  } catch {
    client.resume().end('HTTP/1.1 503 Service Unavailable\r\ncontent-length: 0\r\n\r\n');
  }
}

/** Takes one Envoy's connections: a CONNECT for an endpoint, or a PROXY header for an original destination. */
export function startSwitch(routes: SwitchRoutes): Promise<Listening> {
  return listenTcp(async (client) => {
    const sourcePort = client.remotePort ?? 0;
    const first = await nextChunk(client);
    if (!startsProxyHeader(first)) {
      const { destination } = await readHead(client, first, parseConnect);
      return tunnel(client, routes.toNetwork(destination, sourcePort));
    }
    const { source, destination: original, fields } = await readHead(client, first, parseProxyHeader);
    const port = fields.get(SWITCH_FIELD.portOverride) ?? original.port;
    const destination = parseHostPort(formatHostPort({ host: original.host, port: Number(port) }));
    if (!destination) throw new Error('not a port');
    const upstream = fields.has(SWITCH_FIELD.toApplication)
      ? routes.toApplication({ source, destination })
      : routes.toNetwork(destination, sourcePort);
    splice(client, await upstream);
  });
}
