import {
  createSecureServer,
  createServer,
  type Http2SecureServer,
  type Http2Server,
  type ServerOptions,
} from 'node:http2';
import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import type { Credential } from '../identity/credential.ts';
import { LIMITS } from '../resources/limits.ts';
import type { XdsServer } from './server.ts';

const OPTIONS: ServerOptions = {
  // A proxy opens one stream for ADS, and one for each secret that it takes from `sds-grpc`.
  settings: { maxConcurrentStreams: LIMITS.xdsStreams, maxHeaderListSize: 16 * 1024, initialWindowSize: 1024 * 1024 },
  maxSessionMemory: 100,
};
const HANDSHAKE_PATIENCE_MS = 10_000;
const KEEPALIVE_MS = 30_000;

const keepAlive = (socket: Socket): unknown => socket.setKeepAlive(true, KEEPALIVE_MS);

function serve<Server extends Http2Server | Http2SecureServer>(server: Server, xds: Pick<XdsServer, 'accept'>): Server {
  server.on('connection', keepAlive);
  server.on('stream', (stream, headers) => xds.accept(stream, headers));
  return server;
}

export function plaintextTransport(xds: Pick<XdsServer, 'accept'>): Http2Server {
  return serve(createServer(OPTIONS), xds);
}

/** For a server that verifies certificates. Strangers get a bounded share of its connections, on top of those of proxies. */
export function boundStrangers(server: Http2SecureServer): Http2SecureServer {
  server.maxConnections = LIMITS.strangers;
  server.on('session', (session) => {
    server.maxConnections++;
    session.once('close', () => server.maxConnections--);
  });
  return server;
}

/** No byte of HTTP/2 is read from a client before its certificate has been verified. */
export function mutualTlsTransport(
  xds: Pick<XdsServer, 'accept'>,
  { certificate, key, root }: Credential,
  onStranger: (reason: string) => void,
): Http2SecureServer {
  const server = createSecureServer({
    ...OPTIONS,
    cert: certificate,
    key,
    ca: root,
    requestCert: true,
    rejectUnauthorized: true,
    handshakeTimeout: HANDSHAKE_PATIENCE_MS,
  });
  server.on('tlsClientError', (error: NodeJS.ErrnoException, socket: TLSSocket) => {
    const reason = String(socket.authorizationError ?? error.code);
    // A port that is probed and left is no news.
    if (reason !== 'ECONNRESET') onStranger(reason);
  });
  return serve(boundStrangers(server), xds);
}

/**
 * For clients that may prove themselves with a token, in each call. Whoever serves its streams gives it a certificate,
 * and must answer at once a stream that proves nothing: a connection that has had no stream open for a while is closed.
 */
export function openTlsTransport(): Http2SecureServer {
  const tls = { requestCert: true, rejectUnauthorized: false, handshakeTimeout: HANDSHAKE_PATIENCE_MS };
  const server = createSecureServer({ ...OPTIONS, ...tls }).on('connection', keepAlive);
  server.maxConnections = LIMITS.strangers;
  return server.on('session', (session) => {
    let open = 0;
    const idle = setTimeout(() => open || session.destroy(), HANDSHAKE_PATIENCE_MS).unref();
    session.on('stream', (stream) => {
      // A connection that is being served leaves the share that strangers get.
      if (open++ === 0) server.maxConnections++;
      stream.once('close', () => {
        if (--open) return;
        server.maxConnections--;
        idle.refresh();
      });
    });
  });
}
