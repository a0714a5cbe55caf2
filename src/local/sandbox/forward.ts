// Passes a test's requests on to a pod's real application.
import { type IncomingMessage, request as requestHttp1, ServerResponse } from 'node:http';
import { connect as connectHttp2, type Http2ServerResponse, type IncomingHttpHeaders } from 'node:http2';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { POD_HEADER } from '../echo.ts';
import { PATIENT_SERVER } from '../http-proxy.ts';
import type { AnyRequest, ProtocolHandlers } from '../protocol-server.ts';
import { splice } from '../sockets.ts';

function forwardHttp1(pod: string, socket: Socket, request: AnyRequest, response: ServerResponse): void {
  const { method, url: path, rawHeaders: headers } = request;
  const { maxHeaderSize } = PATIENT_SERVER;
  const outgoing = requestHttp1({ method, path, headers, maxHeaderSize, createConnection: () => socket });
  outgoing.on('error', () => response.destroy());
  outgoing.on('response', (answer) => {
    const { connection: _connection, 'keep-alive': _keepAlive, ...fields } = answer.headersDistinct;
    response.sendDate = false;
    response.writeHead(answer.statusCode ?? 502, { ...fields, [POD_HEADER]: pod });
    pipeline(answer, response, () => {});
  });
  request.pipe(outgoing);
}

function forwardHttp2(pod: string, socket: Socket, request: AnyRequest, response: Http2ServerResponse): void {
  const session = connectHttp2('http://socket', { createConnection: () => socket }).on('error', () => {});
  const stream = session.request(request.headers, { endStream: false });
  stream.on('error', () => response.destroy()).on('trailers', (trailers) => response.addTrailers(trailers));
  stream.on('response', ({ ':status': status, ...fields }: IncomingHttpHeaders) => {
    const { 'grpc-status': grpcStatus } = fields;
    if (grpcStatus) response.addTrailers({ 'grpc-status': grpcStatus });
    stream.pipe(response.writeHead(Number(status), { ...fields, [POD_HEADER]: pod }));
  });
  request.pipe(stream);
}

function upgradeHead({ method, url, rawHeaders }: IncomingMessage): string {
  return `${method} ${url} HTTP/1.1\r\n${rawHeaders.map((part, at) => part + (at % 2 ? '\r\n' : ': ')).join('')}\r\n`;
}

export function forwardingHandlers(pod: string, dial: () => Promise<Socket>): ProtocolHandlers {
  const withSocket = (client: { destroy(): unknown }, use: (socket: Socket) => void): void =>
    void dial()
      .then(use)
      .catch(() => client.destroy());
  return {
    request: (request, response) =>
      withSocket(response, (socket) => {
        socket.allowHalfOpen = false;
        response.once('close', () => socket.destroy());
        if (response instanceof ServerResponse) forwardHttp1(pod, socket, request, response);
        else forwardHttp2(pod, socket, request, response);
      }),
    upgrade: (request, client, early) =>
      withSocket(client, (socket) => {
        socket.write(Buffer.concat([Buffer.from(upgradeHead(request), 'latin1'), early]));
        splice(client, socket);
      }),
    bytes: (client) => withSocket(client, (socket) => splice(client, socket)),
  };
}
