import { Agent, createServer, type IncomingMessage, request, type ServerOptions, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import type { HostPort } from '../base/address.ts';
import { type Listening, listenOnLoopback, parseHostPort, splice } from './sockets.ts';
import { tunnel } from './switch.ts';

type Connect = (destination: HostPort, sourcePort: number) => Promise<Socket>;

/** Limits and timeouts are for the mesh to set. A server that closed idle connections would also race with their reuse. */
export const PATIENT_SERVER: ServerOptions = { keepAliveTimeout: 0, requestTimeout: 0, maxHeaderSize: 256 * 1024 };

const FOR_THE_PROXY = /^proxy-(connection|authorization)$/i;
const FOR_ONE_HOP = /^(proxy-(connection|authorization)|connection|keep-alive|expect)$/i;
const USAGE = 'this is an HTTP proxy for a workload; use it as in: curl -x THIS_ADDRESS http://SERVICE:PORT/';

const without = (rawHeaders: readonly string[], names: RegExp): string[] =>
  rawHeaders.filter((_, at) => !names.test(rawHeaders[at - (at % 2)] ?? ''));

/** The path stays as it was written. `URL` would normalise it, and that is the mesh's business. */
function parseTarget(url = ''): { readonly destination: HostPort; readonly path: string } | undefined {
  const [, authority = '', rest = ''] = /^(?:http|ws):\/\/(?:[^/?@]*@)?([^/?]*)(.*)$/i.exec(url) ?? [];
  const destination = parseHostPort(authority, 80);
  return destination && { destination, path: rest.startsWith('/') ? rest : `/${rest}` };
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, { 'content-type': 'text/plain' }).end(`glassmesh up: ${reason}\n`);
}

/** Each client connection has upstream connections of its own, as it would without a proxy. */
function agentFor(client: Socket, connect: Connect): Agent {
  const agent = Object.assign(new Agent({ keepAlive: true }), {
    createConnection({ host, port }: HostPort, done: (error: Error | null, socket?: Socket) => void): void {
      connect({ host, port }, client.remotePort ?? 0).then((socket) => {
        socket.allowHalfOpen = false;
        done(null, socket);
      }, done);
    },
  });
  client.once('close', () => agent.destroy());
  return agent;
}

function forward(incoming: IncomingMessage, response: ServerResponse, agent: Agent): void {
  const target = parseTarget(incoming.url);
  if (!target) throw new Error(USAGE);
  const headers = without(incoming.rawHeaders, FOR_ONE_HOP);
  const outgoing = request({
    ...target.destination,
    path: target.path,
    method: incoming.method,
    headers,
    agent,
    maxHeaderSize: PATIENT_SERVER.maxHeaderSize,
  });
  outgoing.on('error', (error) => refuse(response, 502, error.message));
  outgoing.on('response', (answer) => {
    response.sendDate = false;
    response.writeHead(answer.statusCode ?? 502, without(answer.rawHeaders, FOR_ONE_HOP));
    answer.once('end', () => response.addTrailers(answer.trailers as Record<string, string>));
    pipeline(answer, response, () => {});
  });
  response.once('close', () => response.writableFinished || outgoing.destroy());
  incoming.pipe(outgoing);
}

async function upgrade(incoming: IncomingMessage, client: Socket, connect: Connect): Promise<void> {
  const target = parseTarget(incoming.url);
  if (!target) throw new Error(USAGE);
  const upstream = await connect(target.destination, client.remotePort ?? 0);
  const headers = without(incoming.rawHeaders, FOR_THE_PROXY).map((part, at) => part + (at % 2 ? '\r\n' : ': '));
  upstream.write(`${incoming.method} ${target.path} HTTP/1.1\r\n${headers.join('')}\r\n`, 'latin1');
  splice(client, upstream);
}

/** A workload's `HTTP_PROXY`. Requests are routed one by one, since a client uses one connection for several hosts. */
export function startHttpProxy(connect: Connect): Promise<Listening> {
  const agents = new WeakMap<Socket, Agent>();
  const server = createServer(PATIENT_SERVER, (incoming, response) => {
    const agent = agents.get(incoming.socket) ?? agentFor(incoming.socket, connect);
    agents.set(incoming.socket, agent);
    try {
      forward(incoming, response, agent);
    } catch (error) {
      refuse(response, 400, (error as Error).message);
    }
  });
  server.on('connect', ({ url, socket }: IncomingMessage, _client, early: Buffer) => {
    const destination = parseHostPort(url ?? '');
    socket.unshift(early);
    if (destination) void tunnel(socket, connect(destination, socket.remotePort ?? 0));
    else socket.resume().end('HTTP/1.1 400 Bad Request\r\ncontent-length: 0\r\n\r\n');
  });
  server.on('upgrade', (incoming: IncomingMessage, _client, early: Buffer) => {
    const { socket } = incoming;
    socket.unshift(early);
    upgrade(incoming, socket, connect).catch(() => {
      socket.resume().end('HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\n\r\n');
    });
  });
  return listenOnLoopback(server);
}
