import { isLoopback } from '../../base/address.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';

type Query = Readonly<Record<string, string | undefined>>;

const PATIENCE_MS = 120_000;
const help = 'pass the URL that `glassmesh up` or `glassmesh serve` printed, such as http://127.0.0.1:15014';

/** Asks the admin API of a running `up` or `serve`. `path` is below /api/v1/. A `body` makes it a POST. */
export async function fetchJson<Value>(server: string, path: string, query: Query = {}, body?: object): Promise<Value> {
  const base = server.includes('://') ? server : `http://${server}`;
  if (!URL.canParse(base)) throw new GlassmeshError('bad-server', `--server "${server}" is not a URL`, { help });
  const url = new URL(`/api/v1/${path}`, base);
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);

  const { GLASSMESH_TOKEN: token } = process.env;
  const maySendToken = token && (url.protocol === 'https:' || isLoopback(url.hostname.replace(/^\[(.*)\]$/, '$1')));
  const headers = {
    'content-type': 'application/json',
    ...(maySendToken && { authorization: `Bearer ${token.trim()}` }),
  };
  const post = body && { method: 'POST', body: JSON.stringify(body) };
  const response = await fetch(url, {
    ...post,
    headers,
    redirect: 'error',
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch((cause) => {
    const why = cause.cause?.message || cause.message;
    throw new GlassmeshError('server-unreachable', `cannot reach ${url.origin}: ${why}`, { help, cause });
  });
  const answer = (await response.json().catch(() => undefined)) as { error?: Diagnostic } | undefined;
  if (response.ok && answer !== undefined) return answer as Value;
  if (answer?.error?.code) throw new GlassmeshError(answer.error.code, answer.error.message, answer.error);
  throw new GlassmeshError('bad-server', `${url.origin} did not answer as glassmesh does (${response.status})`, {
    help,
  });
}
