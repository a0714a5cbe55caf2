import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { askAdmin } from '../agent/envoy-program.ts';
import { type MetricsOwner, PROMETHEUS_TEXT, withStandardMetrics } from '../agent/metrics/exposition.ts';
import { type Listening, listenOnLoopback } from './sockets.ts';

/** What Istio serves on its status and metrics ports, and where Envoy's admin interface has it. */
const STATUS_PATHS = new Map([
  ['/stats/prometheus', '/stats/prometheus'],
  ['/metrics', '/stats/prometheus'],
  ['/healthz/ready', '/ready'],
]);

/** Serves the harmless part of the admin interface at the socket `admin`. */
export function serveStatus(admin: string, owner: MetricsOwner): Promise<Listening> {
  return listenOnLoopback(
    createServer((request, response) => {
      const path = STATUS_PATHS.get(request.url?.replace(/\?.*/, '') ?? '');
      if (!path) return void response.writeHead(404).end('try /stats/prometheus\n');
      askAdmin(admin, path)
        .then(async (answer) => {
          const own = await text(answer);
          const body = path === '/ready' ? own : withStandardMetrics(own, owner);
          response.writeHead(answer.statusCode ?? 502, { 'content-type': PROMETHEUS_TEXT }).end(body);
        })
        .catch(() => response.writeHead(503).end());
    }),
  );
}
