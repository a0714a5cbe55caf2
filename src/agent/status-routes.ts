import { createServer, type IncomingMessage, type Server } from 'node:http';
import { text } from 'node:stream/consumers';
import { type AppProbe, DRAIN_PATH, type HttpGet, METRICS_PATH, PORTS, READY_PATH } from '../lower/injection/layout.ts';
import { getFromApp, probeApp } from './app-client.ts';
import { PROMETHEUS_TEXT } from './metrics/exposition.ts';

/** What the status ports report on. */
export interface Reported {
  /** The workload's address, once it is known. */
  readonly ip: string | undefined;
  isReady(): Promise<boolean>;
  metrics(): Promise<string>;
  drain(): Promise<void>;
  quit(): void;
}

export interface StatusOptions {
  /** Zero for none. */
  readonly statusPort: number;
  readonly probes: Readonly<Record<string, AppProbe>>;
  readonly appMetrics?: HttpGet;
  readonly log: (line: string) => void;
}

/** A status, or metrics. */
type Route = (request: IncomingMessage) => Promise<number | string> | number;

const QUIT_PATH = '/quitquitquit';
const TIMEOUT_HEADER = 'x-prometheus-scrape-timeout-seconds';
const SCRAPE_SECONDS = 10;
const LONGEST_SCRAPE_SECONDS = 120;
/** Of the time that Prometheus allows. The rest is for answering it. */
const APPLICATION_SHARE = 0.8;
/** What Envoy forwards comes from 127.0.0.6 or ::6, and is not local. */
const LOCAL_SOURCES = ['127.0.0.1', '::ffff:127.0.0.1', '::1'];

const order =
  (act: () => unknown): Route =>
  async ({ method, socket }) => {
    if (!LOCAL_SOURCES.includes(socket.remoteAddress ?? '')) return 403;
    if (method !== 'POST') return 405;
    await act();
    return 200;
  };

/** If the application does not answer, Envoy's metrics are still worth having. */
async function appMetrics(
  ip: string | undefined,
  { appMetrics: where, log }: StatusOptions,
  scrape: IncomingMessage,
): Promise<string> {
  if (!ip || !where) return '';
  try {
    const asked = Number(scrape.headers[TIMEOUT_HEADER]);
    const seconds = (asked > 0 ? Math.min(asked, LONGEST_SCRAPE_SECONDS) : SCRAPE_SECONDS) * APPLICATION_SHARE;
    const httpHeaders = [
      { name: 'accept', value: PROMETHEUS_TEXT },
      { name: TIMEOUT_HEADER, value: String(seconds) },
    ];
    const response = await getFromApp(ip, { ...where, httpHeaders }, AbortSignal.timeout(Math.ceil(seconds * 1000)));
    const body = await text(response);
    if (response.statusCode === 200) return body.endsWith('\n') ? body : `${body}\n`;
    throw new Error(`it answered ${response.statusCode}`);
  } catch (error) {
    log(`cannot scrape the application on port ${where.port}: ${(error as Error).message}`);
    return '';
  }
}

function serve(routes: Readonly<Record<string, Route>>): Server {
  const byPath = new Map(Object.entries(routes));
  return createServer(async (request, response) => {
    try {
      const answer = (await byPath.get(request.url?.split('?')[0] ?? '')?.(request)) ?? 404;
      if (typeof answer === 'number') response.writeHead(answer).end();
      else response.writeHead(200, { 'content-type': PROMETHEUS_TEXT }).end(answer);
    } catch {
      response.writeHead(503).end();
    }
  });
}

/** By port. A probe's answer is a status alone, since anyone can ask and no policy applies here. */
export function statusServers(agent: Reported, options: StatusOptions): Map<number, Server> {
  const lifecycle: Record<string, Route> = {
    [READY_PATH]: async () => ((await agent.isReady()) ? 200 : 503),
    [DRAIN_PATH]: order(() => agent.drain()),
    [QUIT_PATH]: order(() => setImmediate(() => agent.quit())),
  };
  const merged: Route = async (scrape) =>
    (await Promise.all([agent.metrics(), appMetrics(agent.ip, options, scrape)])).join('');
  const probes = Object.entries(options.probes).map(([path, probe]): [string, Route] => [
    path,
    () => (agent.ip ? probeApp(agent.ip, probe) : 503),
  ]);
  const servers = new Map<number, Server>([
    // A gateway's load balancer may make this port public, so it has no metrics.
    [PORTS.readiness, serve(lifecycle)],
    [PORTS.metrics, serve({ [METRICS_PATH]: () => agent.metrics() })],
  ]);
  const all = { ...Object.fromEntries(probes), ...lifecycle, [METRICS_PATH]: merged, '/metrics': merged };
  return options.statusPort ? servers.set(options.statusPort, serve(all)) : servers;
}
