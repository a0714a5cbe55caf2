import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { availableParallelism } from 'node:os';
import { json, text } from 'node:stream/consumers';
import { unique } from '../base/collections.ts';

/** A Unix socket, or a port on 127.0.0.1. */
type AdminAddress = string | number;

/** Draining is as in Istio: a replaced filter chain asks its clients to leave at once, and gives them `drainSeconds`. */
export function envoyArguments(
  bootstrapFile: string,
  logLevel: string,
  { concurrency = 1, drainSeconds = 45 } = {},
): string[] {
  return [
    ['--config-path', bootstrapFile],
    ['--concurrency', String(concurrency || availableParallelism())],
    ['--disable-hot-restart'],
    ['--drain-strategy', 'immediate'],
    ['--drain-time-s', String(Math.ceil(drainSeconds))],
    ['--file-flush-interval-msec', '200'],
    ['--log-level', logLevel],
    ['--skip-deprecated-logs'],
  ].flat();
}

export async function askAdmin(admin: AdminAddress, path: string, method = 'GET'): Promise<IncomingMessage> {
  const address = typeof admin === 'string' ? { socketPath: admin } : { host: '127.0.0.1', port: admin };
  const request = get({ ...address, path, method, agent: false, signal: AbortSignal.timeout(10_000) });
  const [response] = await once(request, 'response');
  return response;
}

/** An Envoy that has rejected its listeners says that it is live all the same, so they are checked too. */
export async function isServing(admin: AdminAddress): Promise<boolean> {
  if ((await text(await askAdmin(admin, '/ready'))).trim() !== 'LIVE') return false;
  const stats = await text(await askAdmin(admin, '/stats?usedonly&filter=%5Elistener_manager'));
  return /lds\.update_success: [1-9]/.test(stats) && stats.includes('workers_started: 1');
}

export async function hasRequestsInFlight(admin: AdminAddress): Promise<boolean> {
  const stats = await text(await askAdmin(admin, '/stats?usedonly&filter=upstream_rq_active'));
  return /^cluster\.(inbound|outbound)\|.*: [1-9]/m.test(stats);
}

/** What a starting Envoy's listeners still wait for, in its own words. */
export async function awaitedResources(admin: AdminAddress): Promise<string[]> {
  const dump = await json(await askAdmin(admin, '/init_dump'));
  const { unready_targets_dumps: listeners = [] } = dump as { unready_targets_dumps?: { target_names?: string[] }[] };
  return unique(listeners.flatMap(({ target_names = [] }) => target_names));
}
