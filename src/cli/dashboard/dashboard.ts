import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import type { Handler, Hono } from 'hono';
import { formatHostPort, type HostPort } from '../../base/address.ts';
import { pageFiles } from '../../server/dashboard/page.ts';
import { profileApi, savedProfile } from '../../server/dashboard/profiler.ts';
import { prometheusTraffic } from '../../server/dashboard/prometheus.ts';
import { ANY_LOCAL_PORT, type Listening, listen, parseAddress, requireLoopback } from '../../server/listen.ts';
import { localApp } from '../../server/local-app.ts';
import { fetchJson } from '../input/remote.ts';
import { write } from '../output/output.ts';
import { untilStopped } from '../serve/serve-report.ts';
import { DASHBOARD_PORT, type DashboardOptions } from './dashboard-options.ts';

const PURPOSE = 'the dashboard';
const API = '/api/v1/';

/** A browser has no Kubernetes token, so this passes its questions on with GLASSMESH_TOKEN. */
async function relayTo(server: string): Promise<Handler> {
  await fetchJson(server, 'page/pulse');
  return async (context) => {
    const { path, method } = context.req;
    const body = method === 'POST' ? {} : undefined;
    return context.json(await fetchJson<object>(server, path.slice(API.length), context.req.query(), body));
  };
}

async function answerHere(options: DashboardOptions, stopping: AbortSignal): Promise<Handler> {
  const [{ followMesh }, { adminApi }] = await Promise.all([
    import('./dashboard-mesh.ts'),
    import('../../server/admin.ts'),
  ]);
  const api = adminApi(await followMesh(options, stopping));
  return (context) => api.fetch(context.req.raw);
}

function open(app: Hono, chosen: HostPort | undefined): Promise<Listening> {
  const at = (address: HostPort): Promise<Listening> =>
    listen(createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false })), address, PURPOSE);
  return chosen ? at(chosen) : at({ ...ANY_LOCAL_PORT, port: DASHBOARD_PORT }).catch(() => at(ANY_LOCAL_PORT));
}

export async function run(_operands: string[], options: DashboardOptions): Promise<number> {
  const { server, prometheus, profile, allowProfile, filename: paths = [], namespace, listen: address } = options;
  const chosen = address === undefined ? undefined : requireLoopback(parseAddress(address, '--listen'), PURPOSE);
  const app = localApp().route('/', pageFiles());
  if (prometheus !== undefined) {
    const traffic = prometheusTraffic(prometheus);
    app.get(`${API}page/traffic`, async (context) => context.json((await traffic()) as object));
  }
  if (profile !== undefined) await savedProfile(profile);
  if (profile !== undefined || !server)
    app.route('/', profileApi(allowProfile ? { paths, namespace } : undefined, profile));
  const stopping = new AbortController();
  try {
    const answer = await (server ? relayTo(server) : answerHere(options, stopping.signal));
    app.get(`${API}:name{(?:page/)?[a-z]+}`, answer).post(`${API}page/profile`, answer);
    const listening = await open(app, chosen);
    const stopped = untilStopped();
    await write(`The dashboard is at http://${formatHostPort(listening.address)}/\nCtrl-C stops it.\n`);
    await stopped;
    await listening.close();
    return 0;
  } finally {
    stopping.abort();
  }
}
