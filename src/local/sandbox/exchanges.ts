// One request and its answer, in each protocol. The answer is filled in as it comes, so a timeout keeps what had come.
import { on, once } from 'node:events';
import { type Agent, type IncomingMessage, request } from 'node:http';
import type { ClientHttp2Session, IncomingHttpHeaders } from 'node:http2';
import type { Socket } from 'node:net';
import { PATIENT_SERVER } from '../http-proxy.ts';
import type { Answer } from './request.ts';

export interface Outgoing {
  /** With `:method`, `:authority` and `:path`. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Buffer | undefined;
  readonly answer: Answer;
  readonly signal: AbortSignal;
}

export const LARGEST_BODY = 16 * 1024 * 1024;

function addHeaders({ headers }: Answer, fields: Readonly<Record<string, string | string[] | undefined>>): void {
  for (const [name, value = []] of Object.entries(fields))
    if (!name.startsWith(':')) headers.set(name, [...(headers.get(name) ?? []), ...[value].flat()]);
}

function addBody(answer: Answer, chunk: Buffer): void {
  if (answer.body.length + chunk.length > LARGEST_BODY) throw new Error('the answer is larger than 16 MiB');
  answer.body = Buffer.concat([answer.body, chunk]);
}

async function readResponse(response: IncomingMessage, answer: Answer): Promise<void> {
  answer.status = response.statusCode;
  addHeaders(answer, response.headersDistinct);
  for await (const chunk of response) addBody(answer, chunk);
  addHeaders(answer, response.trailersDistinct);
}

export async function exchangeHttp1(agent: Agent, { headers, body, answer, signal }: Outgoing): Promise<void> {
  const { ':method': method, ':path': path, ':authority': host, ...rest } = headers;
  const { maxHeaderSize } = PATIENT_SERVER;
  const outgoing = request({ agent, method, path, headers: { host, ...rest }, signal, maxHeaderSize });
  const [response] = await once(outgoing.on('error', () => {}).end(body), 'response');
  await readResponse(response, answer);
}

export async function exchangeHttp2(
  session: ClientHttp2Session,
  { headers, body, answer, signal }: Outgoing,
): Promise<void> {
  const stream = session.request(headers, { signal, endStream: !body });
  const add = (_fields: IncomingHttpHeaders, _flags: number, raw: string[]): void => {
    for (let at = 0; at < raw.length; at += 2) addHeaders(answer, { [raw[at] as string]: raw[at + 1] });
  };
  stream.on('response', add as never).on('trailers', add as never);
  stream.once('response', (fields) => {
    answer.status = fields[':status'];
  });
  if (body) stream.end(body);
  for await (const chunk of stream) addBody(answer, chunk);
  if (answer.status === undefined) throw new Error('the stream ended without an answer');
}

/** gRPC puts a flag and a length before each message. */
export function frameMessage(message: Buffer): Buffer {
  const head = Buffer.alloc(5);
  head.writeUInt32BE(message.length, 1);
  return Buffer.concat([head, message]);
}

/** The messages, joined. */
export function unframeMessages(bytes: Buffer): Buffer {
  const messages: Buffer[] = [];
  for (let at = 0; at + 5 <= bytes.length; at += 5 + bytes.readUInt32BE(at + 1))
    messages.push(bytes.subarray(at + 5, at + 5 + bytes.readUInt32BE(at + 1)));
  return Buffer.concat(messages);
}

/** The handshake, and then one message each way. */
export async function exchangeWebSocket(socket: Socket, { headers, body, answer, signal }: Outgoing): Promise<void> {
  const { WebSocket } = await import('ws');
  const { ':method': _method, ':path': path, ':authority': host = '', ...rest } = headers;
  const peer = new WebSocket(
    `ws://socket${path}`,
    rest['sec-websocket-protocol']?.split(',').map((name) => name.trim()),
    {
      headers: { host, ...rest },
      createConnection: () => socket,
      perMessageDeflate: false,
      maxPayload: LARGEST_BODY,
    },
  );
  await new Promise<void>((resolve, reject) => {
    signal.addEventListener('abort', reject);
    peer.on('error', reject).on('close', () => reject(new Error('the WebSocket was closed before a message came')));
    peer.on('unexpected-response', (_request, response) => readResponse(response, answer).then(resolve, reject));
    peer.on('upgrade', ({ statusCode, headersDistinct }) => {
      answer.status = statusCode;
      addHeaders(answer, headersDistinct);
    });
    peer.on('open', () => body?.length && peer.send(body, { binary: false }));
    peer.once('message', (message: Buffer) => {
      answer.body = message;
      resolve();
    });
  });
}

/** TCP has no end of an answer, so it reads until there is enough or the connection closes. */
export async function exchangeBytes(
  socket: Socket,
  { body, answer, signal }: Outgoing,
  isEnough: (body: Buffer) => boolean,
): Promise<void> {
  if (body?.length) socket.write(body);
  for await (const [chunk] of on(socket, 'data', { signal, close: ['close'] } as object)) {
    addBody(answer, chunk);
    if (isEnough(answer.body)) return;
  }
  if (!answer.body.length) throw new Error('the connection was closed');
}
