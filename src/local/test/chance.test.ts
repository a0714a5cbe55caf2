// Chance alone must fail no test.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { costOf } from '../profile/statistics.ts';
import { isOver } from './check-cost.ts';
import { requestsFor } from './check-split.ts';

/** The exact chance that a right share is further off than the tolerance. */
function chanceOfFailing(percent: number, tolerance: number) {
  const count = requestsFor([{ key: '', pods: [], percent }], tolerance);
  const share = percent / 100;
  let [chance, logOfThis] = [0, count * Math.log(1 - share)];
  for (let hits = 0; hits <= count; hits++) {
    if (Math.abs((100 * hits) / count - percent) > tolerance) chance += Math.exp(logOfThis);
    logOfThis += Math.log(((count - hits) / (hits + 1)) * (share / (1 - share)));
  }
  return chance;
}

test('a right split fails less than once in 100,000 runs', () => {
  for (const percent of [0.1, 1, 5, 10, 25, 50, 90, 99])
    for (const tolerance of [1, 2, 5, 10, 30]) expect(chanceOfFailing(percent, tolerance)).toBeLessThan(1e-5);
});

const uniform = fc.sample(fc.noBias(fc.nat(1000)), { seed: 1, numRuns: 5003 });
let drawn = 0;
const around = (middle: number, spread: number) =>
  middle * (1 + spread * (uniform[drawn++ % uniform.length] / 500 - 1));
const readings = (factor: number, spread: number) => ({
  cpu: Array.from({ length: 15 }, () => around(500 * factor, spread)),
  latencies: Array.from({ length: 200 }, () => around(2 * factor, spread)),
  memory: around(20e6 * factor, 0.01),
});
const FIGURES = ['cpuPercent', 'cpuMicroseconds', 'p50Milliseconds', 'p99Milliseconds', 'memoryBytes'] as const;

function timesOver(factor: number, spread: number) {
  const costs = Array.from({ length: 100 }, () => {
    const changed = readings(factor, spread);
    return costOf(changed, readings(1, spread), [changed, readings(factor, spread)]);
  });
  return FIGURES.map((figure) => costs.filter((cost) => isOver(cost, figure, 0)).length);
}

test.each([0.02, 0.3])(
  'with readings that vary by %d, a budget of 0 holds for no change and not for a doubling',
  (spread) => {
    expect(timesOver(1, spread)).toEqual([0, 0, 0, 0, 0]);
    expect(Math.min(...timesOver(2, spread))).toBeGreaterThan(90);
  },
);
