import { expect, onTestFinished, test } from 'vitest';
import { startBackend } from '../../test/support/backend.ts';
import { request } from '../../test/support/requests.ts';
import { formatHostPort } from '../base/address.ts';
import { ANY_LOCAL_PORT, listen } from '../server/listen.ts';
import { statusServers } from './status-routes.ts';

async function scrape(application: Parameters<typeof startBackend>[0], seconds: number) {
  const { port, close } = await startBackend(application);
  const agent = { ip: '127.0.0.1', metrics: async () => 'envoy_live 1\n' };
  const servers = statusServers(agent, { statusPort: 1, probes: {}, appMetrics: { port }, log: () => {} });
  const status = await listen(servers.get(1), ANY_LOCAL_PORT, 'a test');
  onTestFinished(() => Promise.all([close(), status.close()]));
  const headers = { 'x-prometheus-scrape-timeout-seconds': String(seconds) };
  return (await request(formatHostPort(status.address), '/metrics', { headers })).body;
}

test("the application gets most of the scrape's time, and its last line is ended", async () => {
  const body = await scrape(
    ({ headers }, response) => response.end(`allowed ${headers['x-prometheus-scrape-timeout-seconds']}`),
    50,
  );
  expect(body).toBe('envoy_live 1\nallowed 40\n');
});

test("an application that hangs does not cost Envoy's metrics", async () => {
  expect(await scrape(() => {}, 0.1)).toBe('envoy_live 1\n');
});
