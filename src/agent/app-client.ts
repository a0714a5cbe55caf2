// The agent's own requests to the application: the kubelet's probes, and Prometheus's scrape.
import { once } from 'node:events';
import { get as getPlain, type IncomingMessage } from 'node:http';
import { connect as connectHttp2 } from 'node:http2';
import { get as getSecure } from 'node:https';
import { connect, isIPv6, type Socket } from 'node:net';
import { type AppProbe, type HttpGet, PASSTHROUGH_SOURCE } from '../lower/injection/layout.ts';
import { callGrpc, onlyResponse } from '../xds/grpc-call.ts';
import { textField } from '../xds/wire.ts';

const MOST_REDIRECTS = 10;
const HEALTH_CHECK = '/grpc.health.v1.Health/Check';
/** A HealthCheckResponse whose status is SERVING. */
const SERVING = Buffer.from([0x08, 0x01]);

/** From this source, the capture rules let a connection through to the application, as they do Envoy's. */
const towards = (host: string, port: number): { host: string; port: number; localAddress: string } => ({
  host,
  port,
  localAddress: PASSTHROUGH_SOURCE[isIPv6(host) ? 6 : 4],
});

/** As the kubelet does, it checks no certificate, and follows redirects that stay on the application's port. */
export async function getFromApp(
  ip: string,
  wanted: HttpGet,
  signal: AbortSignal,
  redirects = 0,
): Promise<IncomingMessage> {
  const { port, path = '/', scheme, httpHeaders = [] } = wanted;
  const headers: Record<string, string> = { 'user-agent': 'kube-probe/glassmesh', accept: '*/*' };
  for (const { name, value } of httpHeaders) headers[name.toLowerCase()] = value;
  const base = `${scheme === 'HTTPS' ? 'https' : 'http'}://${isIPv6(ip) ? `[${ip}]` : ip}:${port}`;
  const url = new URL(`${base}/${path.replace(/^\//, '')}`);
  const options = { ...towards(ip, port), headers, signal, agent: false, rejectUnauthorized: false };
  const request = (scheme === 'HTTPS' ? getSecure : getPlain)(url, options);
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  request.on('error', () => {});
  const {
    statusCode = 0,
    headers: { location },
  } = response;
  const next = statusCode >= 300 && statusCode < 400 && location ? new URL(location, url) : undefined;
  if (next?.origin !== url.origin) return response;
  response.destroy();
  if (redirects === MOST_REDIRECTS) throw new Error('too many redirects');
  return getFromApp(ip, { ...wanted, path: next.pathname + next.search }, signal, redirects + 1);
}

/** The status that the kubelet is given. It throws if the application does not answer. */
export async function probeApp(ip: string, { httpGet, tcpSocket, grpc, timeoutSeconds }: AppProbe): Promise<number> {
  const signal = AbortSignal.timeout(timeoutSeconds * 1000);
  if (httpGet) {
    const { statusCode = 500 } = (await getFromApp(ip, httpGet, signal)).destroy();
    return statusCode >= 200 && statusCode < 400 ? 200 : statusCode;
  }
  const socket: Socket = connect({ ...towards(ip, (grpc ?? tcpSocket)?.port ?? 0), signal });
  try {
    await once(socket, 'connect');
    if (!grpc) return 200;
    const session = connectHttp2(`http://localhost:${grpc.port}`, { createConnection: () => socket });
    const request = textField(1, grpc.service ?? '');
    return (await onlyResponse(callGrpc(session, { path: HEALTH_CHECK, request, signal }))).equals(SERVING) ? 200 : 503;
  } finally {
    socket.destroy();
  }
}
