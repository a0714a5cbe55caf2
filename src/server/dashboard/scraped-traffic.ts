import { SCOPE } from '../../adapt/metrics/tags.ts';
import { parseSample, withStandardMetrics } from '../../agent/metrics/exposition.ts';
import type { Compiler } from '../../compile/compiler.ts';
import { workloadSubject } from '../../identity/workload-subject.ts';
import { CONNECTIONS, DURATIONS, flowsOf, REQUESTS, type Series, type Traffic } from '../../inspect/graph/flows.ts';
import type { ProxyAccess } from '../proxy-api.ts';
import { sharedFor } from './shared-for.ts';

const STATS = `/stats/prometheus?usedonly&filter=${SCOPE}`;
/** Envoy updates histograms every five seconds, so a shorter one would often have no latency. */
const WINDOW_MS = 15_000;
/** Several pages share one reading. */
const FRESH_MS = 900;

interface Reading {
  readonly at: number;
  /** By proxy, then by the series as it is written. */
  readonly counts: ReadonlyMap<string, ReadonlyMap<string, number>>;
}

function countsIn(text: string): Map<string, number> {
  const lines = text
    .split('\n')
    .filter((line) => [REQUESTS, CONNECTIONS, DURATIONS].some((name) => line.startsWith(`${name}{`)));
  return new Map(
    lines.map((line) => [line.slice(0, line.lastIndexOf(' ')), Number(line.slice(line.lastIndexOf(' ')))]),
  );
}

function seriesBetween(first: Reading, last: Reading): Series[] {
  const seconds = (last.at - first.at) / 1000;
  return [...last.counts].flatMap(([proxy, counts]) =>
    [...counts].map(([series, count]) => {
      const earlier = first.counts.get(proxy);
      const before = earlier ? (earlier.get(series) ?? 0) : count;
      const { name, tags } = parseSample(series, '');
      // A restarted Envoy counts from zero.
      return { name, labels: tags, perSecond: seconds && (count < before ? count : count - before) / seconds };
    }),
  );
}

/** The traffic of the proxies that this process runs. They are read only when somebody asks. */
export function scrapedTraffic(
  compiler: Compiler,
  envoyAdmin: NonNullable<ProxyAccess['envoyAdmin']>,
): () => Promise<Traffic> {
  let readings: Reading[] = [];

  async function measure(): Promise<Traffic> {
    const scrapes = compiler.proxies().map(async ({ id, namespace, name }) => {
      const text = await envoyAdmin(id)?.('GET', STATS).catch(() => undefined);
      const unit = workloadSubject(compiler.db, namespace, name)?.unit;
      return text === undefined ? [] : [[id, countsIn(withStandardMetrics(text, { unit }))] as const];
    });
    const last = { counts: new Map((await Promise.all(scrapes)).flat()), at: performance.now() };
    readings = [...readings.filter(({ at }) => last.at - at < WINDOW_MS), last];
    const [first = last] = readings;
    return { source: 'proxies', flows: flowsOf(seriesBetween(first, last)), seconds: (last.at - first.at) / 1000 };
  }

  return sharedFor(FRESH_MS, measure);
}
