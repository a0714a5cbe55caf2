import type { Cost } from './result.ts';

/** What was measured of one proxy in one version of the mesh. */
export interface Readings {
  /** Microseconds per request, in each round. All versions had the same rounds. */
  readonly cpu: readonly number[];
  /** Milliseconds, of each request. */
  readonly latencies: readonly number[];
  readonly memory: number;
}

/** How many standard errors count as noise. */
const SPREAD = 3;
/** From the median absolute deviation of normal values to the standard error of their median, times the root of n. */
const MAD_TO_ERROR = 1.86;

const sorted = (values: readonly number[]): number[] => values.toSorted((a, b) => a - b);

const at = (ordered: readonly number[], share: number): number =>
  ordered[Math.max(0, Math.min(ordered.length - 1, Math.floor(share * ordered.length)))] ?? 0;

const median = (values: readonly number[]): number => at(sorted(values), 0.5);

function errorOfMedian(values: readonly number[]): number {
  const middle = median(values);
  return (MAD_TO_ERROR * median(values.map((value) => Math.abs(value - middle)))) / Math.sqrt(values.length);
}

/** A quantile, and how far below and above it the true one may be. That follows from ranks, whatever the distribution. */
function quantile({ latencies }: Readings, share: number): { value: number; below: number; above: number } {
  const ordered = sorted(latencies);
  const margin = SPREAD * Math.sqrt((share * (1 - share)) / ordered.length);
  const value = at(ordered, share);
  return { value, below: value - at(ordered, share - margin), above: at(ordered, share + margin) - value };
}

const rounded = (value: number, digits: number): number => Number(value.toFixed(digits)) || 0;

/** What `changed` adds to `plain`. The `twins` are identical, so all that differs between them is noise. */
export function costOf(changed: Readings, plain: Readings, twins: readonly [Readings, Readings]): Cost {
  // Load comes and goes, and a round's ratio is far steadier than its microseconds.
  const percents = (a: Readings, b: Readings): number[] =>
    plain.cpu.flatMap((base, round) => (base > 0 ? (100 * ((a.cpu[round] ?? 0) - (b.cpu[round] ?? 0))) / base : []));
  const added = percents(changed, plain);
  const chance = percents(...twins);
  const cpuPercent = median(added);
  const cpuNoise = Math.abs(median(chance)) + SPREAD * Math.max(errorOfMedian(added), errorOfMedian(chance));
  const cpu = median(plain.cpu);
  const [p50, p99] = [0.5, 0.99].map((share) => {
    const [high, low] = [quantile(changed, share), quantile(plain, share)];
    const doubt = high.value > low.value ? Math.hypot(high.below, low.above) : Math.hypot(high.above, low.below);
    const bias = Math.abs(quantile(twins[0], share).value - quantile(twins[1], share).value);
    return { base: rounded(low.value, 3), added: rounded(high.value - low.value, 3), noise: rounded(bias + doubt, 3) };
  }) as [Record<'base' | 'added' | 'noise', number>, Record<'base' | 'added' | 'noise', number>];
  return {
    cpuPercent: rounded(cpuPercent, 1),
    cpuMicroseconds: rounded((cpu * cpuPercent) / 100, 1),
    p50Milliseconds: p50.added,
    p99Milliseconds: p99.added,
    memoryBytes: changed.memory - plain.memory,
    baseline: {
      cpuMicroseconds: rounded(cpu, 1),
      p50Milliseconds: p50.base,
      p99Milliseconds: p99.base,
      memoryBytes: plain.memory,
    },
    noise: {
      cpuPercent: rounded(cpuNoise, 1),
      cpuMicroseconds: rounded((cpu * cpuNoise) / 100, 1),
      p50Milliseconds: p50.noise,
      p99Milliseconds: p99.noise,
      memoryBytes: Math.abs(twins[0].memory - twins[1].memory),
    },
  };
}
