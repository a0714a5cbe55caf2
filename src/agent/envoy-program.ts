import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';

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

export async function askAdmin(socketPath: string, path: string): Promise<IncomingMessage> {
  const request = get({ socketPath, path, agent: false, signal: AbortSignal.timeout(10_000) });
  const [response] = await once(request, 'response');
  return response;
}

/** An Envoy that has rejected its listeners says that it is live all the same, so they are checked too. */
export async function isServing(adminSocket: string): Promise<boolean> {
  if ((await text(await askAdmin(adminSocket, '/ready'))).trim() !== 'LIVE') return false;
  const stats = await text(await askAdmin(adminSocket, '/stats?usedonly&filter=%5Elistener_manager'));
  return /lds\.update_success: [1-9]/.test(stats) && stats.includes('workers_started: 1');
}
