import { once } from 'node:events';
import { type Agent, request as httpRequest, type IncomingHttpHeaders } from 'node:http';
import { connect as connectHttp2 } from 'node:http2';
import { request as httpsRequest } from 'node:https';
import { connect, type Socket } from 'node:net';
import { buffer, text } from 'node:stream/consumers';
import type { ConnectionOptions } from 'node:tls';

export interface RequestOptions {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** Makes it HTTPS. */
  tls?: ConnectionOptions;
  /** By default each request has a connection of its own. */
  agent?: Agent;
}

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  body: string;
  /** The body, if it is JSON. The echo's has `pod`, `method`, `path` and `headers`. */
  // biome-ignore lint/suspicious/noExplicitAny: each test knows its server.
  json: any;
}

function hostAndPort(address: string) {
  const { hostname: host, port } = new URL(`tcp://${address}`);
  return { host, port: Number(port) };
}

/** One HTTP/1.1 request to `127.0.0.1:PORT`. */
export async function request(
  address: string,
  path: string,
  { body, tls, ...options }: RequestOptions = {},
): Promise<Answer> {
  const send = tls ? httpsRequest : httpRequest;
  const sent = send({
    ...hostAndPort(address),
    path,
    agent: false,
    signal: AbortSignal.timeout(30_000),
    ...tls,
    ...options,
  });
  const [response] = await once(sent.end(body), 'response');
  const answer = await text(response);
  const isJson = answer && response.headers['content-type']?.includes('json');
  return {
    status: response.statusCode,
    headers: response.headers,
    body: answer,
    json: isJson ? JSON.parse(answer) : undefined,
  };
}

/** A request for `url` through an HTTP proxy. */
export const requestThrough = (proxy: string, url: string, options: RequestOptions = {}) =>
  request(proxy, url, { ...options, headers: { host: new URL(url).host, ...options.headers } });

/** A TCP connection to `HOST:PORT` through an HTTP proxy. */
export async function connectThrough(proxy: string, target: string): Promise<Socket> {
  const sent = httpRequest({ ...hostAndPort(proxy), method: 'CONNECT', path: target, agent: false }).end();
  const [response, socket, early] = await once(sent, 'connect');
  socket.on('error', () => {});
  if (response.statusCode === 200) {
    socket.unshift(early);
    return socket;
  }
  socket.destroy();
  throw new Error(`CONNECT ${target} was answered with ${response.statusCode}`);
}

export async function connectTo(address: string): Promise<Socket> {
  const socket = connect(hostAndPort(address));
  await once(socket, 'connect');
  return socket;
}

/** Sends a message, and returns the first bytes that come back: none if the connection closes instead. */
export async function exchange(socket: Socket, message: string): Promise<string> {
  socket.write(message);
  for await (const chunk of socket) return String(chunk);
  return '';
}

/** One HTTP/2 request on an open connection, which it closes. */
export async function requestHttp2(socket: Socket, url: string, headers = {}, body?: Buffer) {
  const { origin, pathname, search } = new URL(url);
  const session = connectHttp2(origin, { createConnection: () => socket }).on('error', () => {});
  try {
    const stream = session.request({ ':path': pathname + search, ...headers }, { endStream: !body });
    let trailers: IncomingHttpHeaders = {};
    stream.on('trailers', (received) => {
      trailers = received;
    });
    if (body) stream.end(body);
    const [answered] = await once(stream, 'response');
    const bytes = await buffer(stream);
    return { status: answered[':status'] as number, headers: answered as IncomingHttpHeaders, body: bytes, trailers };
  } finally {
    session.destroy();
  }
}

/** One unary gRPC call whose messages are plain text. The echo returns the message. */
export async function callGrpc(socket: Socket, url: string, message: string, metadata = {}) {
  const frame = Buffer.concat([Buffer.alloc(5), Buffer.from(message)]);
  frame.writeUInt32BE(frame.length - 5, 1);
  const grpc = { ':method': 'POST', 'content-type': 'application/grpc', te: 'trailers', ...metadata };
  const { headers, trailers, body } = await requestHttp2(socket, url, grpc, frame);
  return {
    status: Number(trailers['grpc-status'] ?? headers['grpc-status']),
    message: String(body.subarray(5)),
    headers,
  };
}

/** Makes `count` requests one after another, and counts their results. */
export async function tally(count: number, attempt: (index: number) => Promise<string | number>) {
  const counts: Record<string, number> = {};
  for (let index = 0; index < count; index++) {
    const result = await attempt(index);
    counts[result] = (counts[result] ?? 0) + 1;
  }
  return counts;
}

/** Repeats a request on a few connections until it is stopped, for two minutes at most. `stop` counts the results. */
export function steadyTraffic(attempt: () => Promise<string | number>, connections = 2) {
  const counts: Record<string, number> = {};
  let deadline = Date.now() + 120_000;
  const loops = Array.from({ length: connections }, async () => {
    while (Date.now() < deadline) {
      const result = await attempt().catch((error) => `failed: ${error.message}`);
      counts[result] = (counts[result] ?? 0) + 1;
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
  });
  return {
    async stop() {
      deadline = 0;
      await Promise.all(loops);
      return counts;
    },
  };
}
