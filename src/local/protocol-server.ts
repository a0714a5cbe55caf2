import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createHttp2Server, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import { selfSignedCertificate } from '../identity/self-signed.ts';
import { PATIENT_SERVER } from './http-proxy.ts';
import { ignoreErrors, nextChunk } from './sockets.ts';

export type AnyRequest = IncomingMessage | Http2ServerRequest;
export type AnyResponse = ServerResponse | Http2ServerResponse;

export interface ProtocolHandlers {
  /** HTTP/1.1 or HTTP/2. */
  request(request: AnyRequest, response: AnyResponse): void;
  upgrade(request: IncomingMessage, socket: Socket, early: Buffer): void;
  /** Anything else. `first` is still to be read from the socket. */
  bytes(socket: Socket, first: Buffer): void;
}

const HTTP2_PREFACE = 'PRI * HTTP/2.0';
const HTTP1_REQUEST = /^[A-Z-]+ (\/|\* |https?:)/;
const TLS_HANDSHAKE = '\x16\x03';

/** Tells a connection's protocol from its first bytes. With a `tlsName` it ends TLS, self-signed, and looks inside. */
export function protocolServer(handlers: ProtocolHandlers, tlsName?: string): (socket: Socket) => Promise<void> {
  const http1 = createServer(PATIENT_SERVER, handlers.request).on('upgrade', handlers.upgrade);
  const http2 = createHttp2Server(handlers.request);
  let credential: ReturnType<typeof selfSignedCertificate> | undefined;

  async function decrypt(socket: Socket, name: string): Promise<Socket> {
    credential ??= selfSignedCertificate([name]);
    const { certificate: cert, key } = await credential;
    const secure = new TLSSocket(socket, { isServer: true, cert, key, ALPNProtocols: ['h2', 'http/1.1'] });
    await once(ignoreErrors(secure), 'secure');
    // Only `tls.Server` clears this, and HTTP/2 waits for as long as it is set.
    return Object.assign(secure, { secureConnecting: false });
  }

  return async function serve(socket: Socket): Promise<void> {
    const first = await nextChunk(socket);
    socket.unshift(first);
    const start = first.toString('latin1', 0, 32);
    if (tlsName && start.startsWith(TLS_HANDSHAKE) && !(socket instanceof TLSSocket))
      return serve(await decrypt(socket, tlsName));
    if (start.startsWith(HTTP2_PREFACE)) {
      socket.allowHalfOpen = false;
      http2.emit('connection', socket);
    } else if (HTTP1_REQUEST.test(start)) {
      http1.emit('connection', socket);
      socket.resume();
    } else {
      handlers.bytes(socket, first);
    }
  };
}
