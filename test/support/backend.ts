import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import { createServer as createTlsServer, type ServerOptions } from 'node:https';
import { listenOnLoopback } from '../../src/local/sockets.ts';

export interface Backend {
  port: number;
  /** `127.0.0.1:PORT`. */
  address: string;
  /** Every request that it has had. */
  requests: IncomingMessage[];
  close(): void;
}

/** An HTTP server on loopback, or an HTTPS one with `tls`. Given a name, it answers every request with that. */
export async function startBackend(handler: string | RequestListener, tls?: ServerOptions): Promise<Backend> {
  const requests: IncomingMessage[] = [];
  const server = tls ? createTlsServer(tls) : createServer();
  server.keepAliveTimeout = 0;
  server.on('request', (request, response) => {
    requests.push(request);
    if (typeof handler === 'string') response.end(handler);
    else handler(request, response);
  });
  const { port, close } = await listenOnLoopback(server.unref());
  return { port, address: `127.0.0.1:${port}`, requests, close };
}
