import { type IncomingMessage, STATUS_CODES } from 'node:http';
import { constants, Http2ServerResponse } from 'node:http2';
import type { Readable } from 'node:stream';
import { describeRequest, isGrpcCall, POD_HEADER, plainHeaders } from '../echo.ts';
import type { AnyRequest, AnyResponse, ProtocolHandlers } from '../protocol-server.ts';
import { frameMessage, LARGEST_BODY } from './exchanges.ts';

/** How a backend is told to answer. */
export interface Script {
  readonly status?: number;
  readonly grpcStatus?: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Buffer;
  readonly delayMs?: number;
  readonly fail?: 'hang' | 'reset';
  /** Only the first so many get this. */
  readonly times?: number;
}

/** A request or a TCP connection that a backend got. */
export interface Arrival {
  readonly pod: string;
  readonly method?: string;
  readonly path?: string;
  readonly headers: ReadonlyMap<string, readonly string[]>;
  readonly isGrpc: boolean;
  readonly chunks: Buffer[];
}

function arrivalOf(pod: string, request?: AnyRequest): Arrival {
  const fields = request ? { ...plainHeaders(request), ...(request as IncomingMessage).headersDistinct } : {};
  const headers = new Map(Object.entries(fields).map(([name, value = []]) => [name, [value].flat()]));
  return {
    pod,
    method: request?.method,
    path: request?.url,
    headers,
    isGrpc: !!request && isGrpcCall(request),
    chunks: [],
  };
}

/** The stream stays paused for whoever answers. */
function copyBody(stream: Readable, { chunks }: Arrival): void {
  let size = 0;
  stream.pause().on('data', (chunk) => {
    size += chunk.length;
    if (size <= LARGEST_BODY) chunks.push(chunk);
  });
}

function reply(pod: string, request: AnyRequest, response: AnyResponse, script: Script): void {
  const { status = 200, grpcStatus = 0, headers, body } = script;
  const isGrpc = isGrpcCall(request);
  const type = isGrpc ? 'application/grpc' : body ? 'text/plain' : 'application/json';
  response.statusCode = status;
  for (const [name, value] of Object.entries({ 'content-type': type, ...headers })) response.setHeader(name, value);
  if (!isGrpc) return void response.end(body ?? describeRequest(pod, request));
  if (!grpcStatus || !(response instanceof Http2ServerResponse)) {
    response.addTrailers({ 'grpc-status': `${grpcStatus}` });
    return void response.end(frameMessage(body ?? Buffer.alloc(0)));
  }
  // A gRPC server refuses in its headers alone, and only then does Envoy retry.
  response.stream.respond(
    { ...response.getHeaders(), ':status': status, 'grpc-status': grpcStatus },
    { endStream: true },
  );
}

function reset(response: AnyResponse): void {
  if (response instanceof Http2ServerResponse) response.stream.close(constants.NGHTTP2_INTERNAL_ERROR);
  else response.destroy();
}

/** Reports each arrival, and answers by the script that it gets back. What no script answers goes to `usual`. */
export function scriptedHandlers(
  pod: string,
  usual: ProtocolHandlers,
  arrive: (arrival: Arrival) => Script | undefined,
): ProtocolHandlers {
  const handle = (
    stream: Readable | undefined,
    request: AnyRequest | undefined,
    drop: () => void,
    answer: (script: Script) => void,
  ): void => {
    const arrival = arrivalOf(pod, request);
    const script = arrive(arrival) ?? {};
    if (stream) copyBody(stream, arrival);
    const act = (): void => (script.fail === 'reset' ? drop() : answer(script));
    if (script.fail === 'hang') stream?.resume();
    else if (script.delayMs) setTimeout(act, script.delayMs).unref();
    else act();
  };
  return {
    request(request, response) {
      if (request.headers['user-agent'] === 'Envoy/HC') return usual.request(request, response);
      response.setHeader(POD_HEADER, pod);
      handle(
        request,
        request,
        () => reset(response),
        (script) => {
          if (request.destroyed) return;
          if ((script.status ?? script.grpcStatus ?? script.headers ?? script.body) === undefined)
            return usual.request(request, response);
          request.resume().once('end', () => request.aborted || reply(pod, request, response, script));
        },
      );
    },
    upgrade: (request, socket, early) =>
      handle(
        undefined,
        request,
        () => socket.destroy(),
        ({ status }) => {
          if (!status) return usual.upgrade(request, socket, early);
          socket
            .resume()
            .end(
              `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\n${POD_HEADER}: ${pod}\r\ncontent-length: 0\r\n\r\n`,
            );
        },
      ),
    bytes: (socket, first) =>
      handle(
        socket,
        undefined,
        () => socket.destroy(),
        ({ body }) => (body ? void socket.resume().end(body) : usual.bytes(socket, first)),
      ),
  };
}
