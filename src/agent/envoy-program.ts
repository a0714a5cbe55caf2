import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { unique } from '../base/collections.ts';

/** Draining is as in Istio: a replaced filter chain asks its clients to leave at once, and gives them 45 seconds. */
export function envoyArguments(bootstrapFile: string, logLevel: string): string[] {
  return [
    ['--config-path', bootstrapFile],
    ['--concurrency', '1'],
    ['--disable-hot-restart'],
    ['--drain-strategy', 'immediate'],
    ['--drain-time-s', '45'],
    ['--file-flush-interval-msec', '200'],
    ['--log-level', logLevel],
    ['--skip-deprecated-logs'],
  ].flat();
}

export async function askAdmin(socketPath: string, path: string, method = 'GET'): Promise<IncomingMessage> {
  const request = get({ socketPath, path, method, agent: false, signal: AbortSignal.timeout(10_000) });
  const [response] = await once(request, 'response');
  return response;
}

/** An Envoy that has rejected its listeners says that it is live all the same, so they are checked too. */
export async function isServing(adminSocket: string): Promise<boolean> {
  if ((await text(await askAdmin(adminSocket, '/ready'))).trim() !== 'LIVE') return false;
  const stats = await text(await askAdmin(adminSocket, '/stats?usedonly&filter=%5Elistener_manager'));
  return /lds\.update_success: [1-9]/.test(stats) && stats.includes('workers_started: 1');
}

export async function hasRequestsInFlight(adminSocket: string): Promise<boolean> {
  const stats = await text(await askAdmin(adminSocket, '/stats?usedonly&filter=upstream_rq_active'));
  return /^cluster\.(inbound|outbound)\|.*: [1-9]/m.test(stats);
}

/** What a starting Envoy's listeners still wait for, in its own words. */
export async function awaitedResources(adminSocket: string): Promise<string[]> {
  const dump = await json(await askAdmin(adminSocket, '/init_dump'));
  const { unready_targets_dumps: listeners = [] } = dump as { unready_targets_dumps?: { target_names?: string[] }[] };
  return unique(listeners.flatMap(({ target_names = [] }) => target_names));
}
