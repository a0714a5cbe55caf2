import { createServer } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { askAdmin } from '../agent/envoy-program.ts';
import { type Listening, listen } from './sockets.ts';

/** What Istio serves on its status and metrics ports, and where Envoy's admin interface has it. */
const STATUS_PATHS = new Map([
  ['/stats/prometheus', '/stats/prometheus'],
  ['/metrics', '/stats/prometheus'],
  ['/healthz/ready', '/ready'],
]);

/** Serves the harmless part of the admin interface at the socket `admin`. */
export function serveStatus(admin: string): Promise<Listening> {
  return listen(
    createServer((request, response) => {
      const path = STATUS_PATHS.get(request.url?.replace(/\?.*/, '') ?? '');
      if (!path) return void response.writeHead(404).end('try /stats/prometheus\n');
      askAdmin(admin, path)
        .then((answer) => pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers)))
        .catch(() => (response.headersSent ? response.destroy() : response.writeHead(503).end()));
    }),
  );
}
