import type { IncomingMessage } from 'node:http';
import { type Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { type AnyRequest, type AnyResponse, type ProtocolHandlers, protocolServer } from './protocol-server.ts';
import { type Listening, listenTcp } from './sockets.ts';

/** Names the pod in answers that have no JSON body. */
export const POD_HEADER = 'x-echo-pod';

export const isGrpcCall = ({ headers }: AnyRequest): boolean =>
  headers['content-type']?.startsWith('application/grpc') ?? false;

/** Without HTTP/2's pseudo-headers, and with `host` in either version. */
export function plainHeaders({ headers }: AnyRequest): AnyRequest['headers'] {
  const fields = Object.entries(headers).filter(([name]) => !name.startsWith(':'));
  return { host: headers[':authority'] as string, ...Object.fromEntries(fields) };
}

export function describeRequest(pod: string, request: AnyRequest): string {
  return `${JSON.stringify({ pod, method: request.method, path: request.url, headers: plainHeaders(request) })}\n`;
}

function answer(pod: string, request: AnyRequest, response: AnyResponse): void {
  request.resume().once('end', () => {
    response.setHeader('content-type', 'application/json');
    response.end(describeRequest(pod, request));
  });
}

function returnGrpcMessages(pod: string, request: Http2ServerRequest, response: Http2ServerResponse): void {
  response.writeHead(200, { 'content-type': 'application/grpc', [POD_HEADER]: pod });
  response.addTrailers({ 'grpc-status': '0' });
  request.pipe(response);
}

async function returnWebSocketMessages(pod: string, request: IncomingMessage, early: Buffer): Promise<void> {
  const { WebSocketServer } = await import('ws');
  const server = new WebSocketServer({ noServer: true });
  server.on('headers', (headers) => headers.push(`${POD_HEADER}: ${pod}`));
  server.handleUpgrade(request, request.socket, early, (peer) => {
    peer.on('error', () => peer.terminate());
    peer.on('message', (message, binary) => peer.send(message, { binary }));
  });
}

/** HTTP requests are described in JSON. gRPC and WebSocket messages come back as they were, and so do any other bytes. */
export const echoHandlers = (pod: string): ProtocolHandlers => ({
  request(request, response) {
    if (response instanceof Http2ServerResponse && isGrpcCall(request))
      returnGrpcMessages(pod, request as Http2ServerRequest, response);
    else answer(pod, request, response);
  },
  upgrade(request, socket, early) {
    const head = 'HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nconnection: close\r\n\r\n';
    if (request.headers.upgrade?.toLowerCase() === 'websocket') void returnWebSocketMessages(pod, request, early);
    else socket.resume().end(head + describeRequest(pod, request));
  },
  bytes: (socket) => socket.pipe(socket),
});

/** Stands for a pod's application, whatever protocol its ports have. All of it may come inside TLS. */
export const startEcho = (pod: string): Promise<Listening> => listenTcp(protocolServer(echoHandlers(pod), pod));
