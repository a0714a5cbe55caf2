import { unescape as decoded } from 'node:querystring';
import { unique } from '../../base/collections.ts';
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
const QUERY_SECONDS = 20;
const PATIENCE_MS = (QUERY_SECONDS + 5) * 1000;
const FRESH_MS = 5000;

interface Answer {
  /** There may be data beside an error, and beside warnings, which say what it lacks. */
  readonly error?: string;
  readonly warnings?: readonly string[];
  readonly data?: { readonly result: readonly { metric: Series['labels']; value: readonly [number, string] }[] };
}

const help = 'pass the address of a Prometheus that scrapes the proxies, such as http://127.0.0.1:9090';
const SIGN_IN = 'give its user and password in the address, as http://USER:PASSWORD@HOST';

async function ratesOf(base: URL, name: string): Promise<{ series: Series[]; warnings: readonly string[] }> {
  const url = new URL(`${base.pathname.replace(/\/$/, '')}/api/v1/query`, base.origin);
  const labels = FLOW_LABELS.filter((label) => name !== DURATIONS || !label.includes('response'));
  url.searchParams.set('query', `sum by (${labels.join()}) (rate(${name}[${WINDOW_SECONDS}s]))`);
  // Otherwise it works on for two minutes at a query that we have given up.
  url.searchParams.set('timeout', `${QUERY_SECONDS}s`);
  const user = `${decoded(base.username)}:${decoded(base.password)}`;
  const headers = base.username ? { authorization: `Basic ${Buffer.from(user).toString('base64')}` } : undefined;
  const response = await fetch(url, { headers, redirect: 'error', signal: AbortSignal.timeout(PATIENCE_MS) }).catch(
    (cause) => {
      const why = cause.cause?.message || cause.message;
      throw new GlassmeshError('prometheus-unreachable', `cannot reach ${base.origin}: ${why}`, { help, cause });
    },
  );
  const answer = (await response.json().catch(() => undefined)) as Answer | undefined;
  if (answer?.error)
    throw new GlassmeshError('prometheus-unreachable', `${base.origin} failed the query: ${answer.error}`);
  if (!Array.isArray(answer?.data?.result)) {
    const message = `${base.origin} did not answer the query: status ${response.status}`;
    throw new GlassmeshError('prometheus-unreachable', message, { help: response.status === 401 ? SIGN_IN : help });
  }
  const series = answer.data.result.map(({ metric, value }) => ({
    name,
    // Prometheus 3 writes the bound 5 as 5.0, and a store may hold both spellings.
    labels: { ...metric, le: metric.le?.replace(/\.0$/, '') },
    perSecond: Number(value[1]) || 0,
  }));
  return { series, warnings: answer.warnings ?? [] };
}

/** The traffic of proxies that run elsewhere. */
export function prometheusTraffic(address: string): () => Promise<Traffic> {
  const text = address.includes('://') ? address : `http://${address}`;
  if (!/^https?:/.test(text) || !URL.canParse(text))
    throw new GlassmeshError('bad-option', '--prometheus is not an HTTP address', { help });
  return sharedFor(FRESH_MS, async () => {
    const answers = await Promise.all([REQUESTS, CONNECTIONS, DURATIONS].map((name) => ratesOf(new URL(text), name)));
    const flows = flowsOf(answers.flatMap(({ series }) => series));
    const warnings = unique(answers.flatMap((answer) => answer.warnings));
    return { source: 'prometheus', flows, seconds: WINDOW_SECONDS, warnings };
  });
}
