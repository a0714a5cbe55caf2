import { hash } from 'node:crypto';
import { millisecondsOf, type QuotaLimits, type QuotaParams } from '../../resources/mixer/params.ts';
import type { Quota } from '../api.ts';

export interface Limit {
  /** One for each set of dimensions. */
  readonly counter: string;
  readonly maxAmount: number;
  /** Without a window, an amount is held until it is released. */
  readonly windowMs: number;
  /** A rolling window moves in steps of this length. A fixed one has none. */
  readonly stepMs?: number;
}

const STEP_MS = 100;
const LONGEST_COUNTER = 128;

/** The first override that fits wins. `*` fits any value. */
export function limitFinder(
  { quotas = [] }: QuotaParams,
  algorithm: QuotaLimits['rateLimitAlgorithm'],
): (instance: Quota) => Limit {
  const byName = new Map(
    quotas.map((quota) => {
      const isRolling = (quota.rateLimitAlgorithm ?? algorithm) === 'ROLLING_WINDOW';
      const choices = [...(quota.overrides ?? []), { ...quota, dimensions: {} }].map((each) => ({
        wanted: Object.entries(each.dimensions ?? {}),
        maxAmount: each.maxAmount ?? 0,
        windowMs: Math.ceil(millisecondsOf(each.validDuration ?? quota.validDuration)),
        stepMs: isRolling ? Math.ceil(millisecondsOf(quota.bucketDuration)) || STEP_MS : undefined,
      }));
      return [quota.name, choices];
    }),
  );
  return ({ name, dimensions }) => {
    const fits = ([key, value]: [string, string]): boolean => value === '*' || String(dimensions[key]) === value;
    const choice = byName.get(name)?.find(({ wanted }) => wanted.every(fits));
    if (!choice) throw new Error(`it has no limit for ${name}`);
    const { maxAmount, windowMs, stepMs } = choice;
    const values = JSON.stringify(dimensions);
    const counter = `${name} ${windowMs} ${values.length > LONGEST_COUNTER ? hash('sha256', values) : values}`;
    return { counter, maxAmount, windowMs, stepMs };
  };
}
