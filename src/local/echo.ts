import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createHttp2Server, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import { selfSignedCertificate } from '../identity/self-signed.ts';
import { PATIENT_SERVER } from './http-proxy.ts';
import { ignoreErrors, type Listening, listenTcp, nextChunk } from './sockets.ts';

const HTTP2_PREFACE = 'PRI * HTTP/2.0';
const HTTP1_REQUEST = /^[A-Z-]+ (\/|\* |https?:)/;
const TLS_HANDSHAKE = '\x16\x03';
/** Names the pod in answers that have no JSON body. */
const POD_HEADER = 'x-echo-pod';

function describe(pod: string, request: IncomingMessage | Http2ServerRequest): string {
  const fields = Object.entries(request.headers).filter(([name]) => !name.startsWith(':'));
  const headers = { host: request.headers[':authority'], ...Object.fromEntries(fields) };
  return `${JSON.stringify({ pod, method: request.method, path: request.url, headers })}\n`;
}

function answer(
  pod: string,
  request: IncomingMessage | Http2ServerRequest,
  response: ServerResponse | Http2ServerResponse,
): void {
  request.resume().once('end', () => {
    response.setHeader('content-type', 'application/json');
    response.end(describe(pod, request));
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

/**
 * Stands for a pod's application, whatever protocol its ports have. HTTP/1.1 and HTTP/2 requests are described in JSON.
 * gRPC and WebSocket messages come back as they were, and so do any other bytes. All of it may come inside TLS.
 */
export function startEcho(pod: string): Promise<Listening> {
  const http1 = createServer(PATIENT_SERVER, (request, response) => answer(pod, request, response));
  http1.on('upgrade', (request: IncomingMessage, socket: Socket, early: Buffer) => {
    if (request.headers.upgrade?.toLowerCase() === 'websocket') void returnWebSocketMessages(pod, request, early);
    else
      socket
        .resume()
        .end(`HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nconnection: close\r\n\r\n${describe(pod, request)}`);
  });
  const http2 = createHttp2Server((request, response) => {
    if (request.headers['content-type']?.startsWith('application/grpc')) returnGrpcMessages(pod, request, response);
    else answer(pod, request, response);
  });
  let credential: ReturnType<typeof selfSignedCertificate> | undefined;

  async function decrypt(socket: Socket): Promise<Socket> {
    credential ??= selfSignedCertificate([pod]);
    const { certificate: cert, key } = await credential;
    const secure = new TLSSocket(socket, { isServer: true, cert, key, ALPNProtocols: ['h2', 'http/1.1'] });
    await once(ignoreErrors(secure), 'secure');
    // Only `tls.Server` clears this, and HTTP/2 waits for as long as it is set.
    return Object.assign(secure, { secureConnecting: false });
  }

  async function serve(socket: Socket): Promise<void> {
    const first = await nextChunk(socket);
    socket.unshift(first);
    const start = first.toString('latin1', 0, 32);
    if (start.startsWith(TLS_HANDSHAKE) && !(socket instanceof TLSSocket)) return serve(await decrypt(socket));
    if (start.startsWith(HTTP2_PREFACE)) {
      socket.allowHalfOpen = false;
      http2.emit('connection', socket);
    } else if (HTTP1_REQUEST.test(start)) {
      http1.emit('connection', socket);
      socket.resume();
    } else {
      socket.pipe(socket);
    }
  }

  return listenTcp(serve);
}
