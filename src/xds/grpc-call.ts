import type { ClientHttp2Session, IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http2';
import { unescape as unescapePercents } from 'node:querystring';
import { framed, messageReader } from './grpc-stream.ts';

export interface GrpcCall {
  readonly path: string;
  readonly headers?: OutgoingHttpHeaders;
  readonly request: Uint8Array;
  readonly signal: AbortSignal;
}

/** Sends one request on a connection of its own, and gives each response. It throws unless the call ends well. */
export async function* callGrpc(
  session: ClientHttp2Session,
  { path, headers, request, signal }: GrpcCall,
): AsyncGenerator<Buffer> {
  // The stream fails with the same error.
  session.on('error', () => {});
  try {
    const stream = session.request(
      { ':method': 'POST', ':path': path, 'content-type': 'application/grpc', te: 'trailers', ...headers },
      { signal },
    );
    const ending: IncomingHttpHeaders = {};
    for (const event of ['response', 'trailers']) stream.once(event, (fields) => Object.assign(ending, fields));
    stream.end(Buffer.concat(framed([request])));
    const messages: Buffer[] = [];
    const receive = messageReader((message) => messages.push(message));
    for await (const chunk of stream) {
      receive(chunk);
      yield* messages.splice(0);
    }
    const { 'grpc-status': status, 'grpc-message': message } = ending;
    if (status === undefined) throw new Error('the connection was lost');
    if (status !== '0') throw new Error(unescapePercents(String(message ?? `gRPC status ${status}`)));
  } finally {
    session.destroy();
  }
}

export async function onlyResponse(responses: AsyncIterable<Buffer>): Promise<Buffer> {
  let last: Buffer | undefined;
  for await (const response of responses) last = response;
  if (last) return last;
  throw new Error('the call gave no response');
}
