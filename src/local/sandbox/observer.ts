import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ProbeRecord } from '../../adapt/local-probe.ts';
import { sizeOf } from '../../agent/file-size.ts';
import type { RunningPod } from '../running-pod.ts';
import type { Sandbox } from './sandbox.ts';

/** What one Envoy did since an observer began. */
export interface Observation {
  readonly proxy: string;
  /** By how much each counter rose. Names lack the `;` that Istio puts in some. */
  readonly counters: ReadonlyMap<string, number>;
  readonly records: readonly ProbeRecord[];
  /** Envoy's own lines, Lua's, and access logs that go to standard output. */
  readonly log: readonly string[];
  /** The objects that it runs without. */
  readonly withheld: readonly string[];
}

interface Start {
  readonly counters: ReadonlyMap<string, number>;
  readonly probe: number;
  readonly envoy: number;
}

/** Each of these ends in a record. */
const BEGUN = /^(http\.(?!admin\.).*\.downstream_rq_total|tcp\..*\.downstream_cx_total)$/;
/** How long a record may be late. A connection that stays open never gives one. */
const PATIENCE_MS = 1500;

async function linesFrom(file: string, start = 0): Promise<string[]> {
  return sizeOf(file) > start ? (await text(createReadStream(file, { start }))).split('\n').slice(0, -1) : [];
}

/** Nothing from an Envoy that is starting, or has died. */
async function countersOf({ proxy }: RunningPod): Promise<Map<string, number>> {
  const lines = (await proxy?.callAdmin('GET', '/stats?usedonly&type=Counters').catch(() => '')) ?? '';
  return new Map(
    [...lines.matchAll(/^(.+): (\d+)$/gm)].map(([, name = '', count]) => [name.replaceAll(';', ''), Number(count)]),
  );
}

async function observe(sandbox: Sandbox, pod: RunningPod, start: Start | undefined): Promise<Observation> {
  const { id } = pod.plan;
  const deadline = performance.now() + PATIENCE_MS;
  for (let round = 0; ; round++) {
    const rises = [...(await countersOf(pod))].map(
      ([name, count]) => [name, count - (start?.counters.get(name) ?? 0)] as const,
    );
    const counters = new Map(rises.filter(([, rise]) => rise > 0));
    const begun = [...counters].reduce((sum, [name, rise]) => sum + (BEGUN.test(name) ? rise : 0), 0);
    const lines = await linesFrom(sandbox.fileOf(id, 'probe'), start?.probe);
    // Counters that were read before the last record was written may be short.
    if ((lines.length >= begun && (round > 0 || !begun)) || performance.now() > deadline) {
      const log = await linesFrom(sandbox.fileOf(id, 'envoy'), start?.envoy);
      return {
        proxy: id,
        counters,
        records: lines.map((line) => JSON.parse(line)),
        log,
        withheld: sandbox.withheldFrom(id),
      };
    }
    // This makes Envoy write its logs out now.
    await pod.proxy?.callAdmin('POST', '/reopen_logs').catch(() => {});
    await sleep(5 * (round + 1));
  }
}

/** Resolves to a function that tells what each Envoy has done since, once all that it began is in its records. */
export async function beginObserving(sandbox: Sandbox): Promise<() => Promise<Observation[]>> {
  const proxies = (): RunningPod[] => sandbox.pods.filter(({ proxy }) => proxy);
  const startOf = async (pod: RunningPod): Promise<[RunningPod, Start]> => {
    const size = (kind: 'probe' | 'envoy'): number => sizeOf(sandbox.fileOf(pod.plan.id, kind));
    return [pod, { counters: await countersOf(pod), probe: size('probe'), envoy: size('envoy') }];
  };
  const starts = new Map(await Promise.all(proxies().map(startOf)));
  return () => Promise.all(proxies().map((pod) => observe(sandbox, pod, starts.get(pod))));
}
