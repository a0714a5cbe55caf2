import { GlassmeshError } from '../../base/error.ts';
import {
  CONNECTIONS,
  DURATIONS,
  FLOW_LABELS,
  flowsOf,
  REQUESTS,
  type Series,
  type Traffic,
} from '../../inspect/graph/flows.ts';
import { sharedFor } from './shared-for.ts';

/** A rate needs two scrapes, and Prometheus's default is one a minute. */
const WINDOW_SECONDS = 150;
const PATIENCE_MS = 20_000;
const FRESH_MS = 5000;

interface Answer {
  readonly error?: string;
  readonly data?: { readonly result: readonly { metric: Series['labels']; value: readonly [number, string] }[] };
}

const help = 'pass the address of a Prometheus that scrapes the proxies, such as http://127.0.0.1:9090';

async function ratesOf(base: URL, name: string): Promise<Series[]> {
  const url = new URL(`${base.pathname.replace(/\/$/, '')}/api/v1/query`, base.origin);
  const labels = FLOW_LABELS.filter((label) => name !== DURATIONS || !label.includes('response'));
  url.searchParams.set('query', `sum by (${labels.join()}) (rate(${name}[${WINDOW_SECONDS}s]))`);
  const user = `${decodeURIComponent(base.username)}:${decodeURIComponent(base.password)}`;
  const headers = base.username ? { authorization: `Basic ${Buffer.from(user).toString('base64')}` } : undefined;
  const response = await fetch(url, { headers, redirect: 'error', signal: AbortSignal.timeout(PATIENCE_MS) }).catch(
    (cause) => {
      const why = cause.cause?.message || cause.message;
      throw new GlassmeshError('prometheus-unreachable', `cannot reach ${base.origin}: ${why}`, { help, cause });
    },
  );
  const answer = (await response.json().catch(() => undefined)) as Answer | undefined;
  if (!Array.isArray(answer?.data?.result)) {
    const why = answer?.error ?? `status ${response.status}`;
    throw new GlassmeshError('prometheus-unreachable', `${base.origin} did not answer the query: ${why}`, { help });
  }
  return answer.data.result.map(({ metric, value }) => ({ name, labels: metric, perSecond: Number(value[1]) || 0 }));
}

/** The traffic of proxies that run elsewhere. */
export function prometheusTraffic(address: string): () => Promise<Traffic> {
  const text = address.includes('://') ? address : `http://${address}`;
  if (!/^https?:/.test(text) || !URL.canParse(text))
    throw new GlassmeshError('bad-option', '--prometheus is not an HTTP address', { help });
  return sharedFor(FRESH_MS, async () => {
    const series = await Promise.all([REQUESTS, CONNECTIONS, DURATIONS].map((name) => ratesOf(new URL(text), name)));
    return { source: 'prometheus', flows: flowsOf(series.flat()), seconds: WINDOW_SECONDS };
  });
}
