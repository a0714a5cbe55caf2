import { parseDuration } from '../../envoy/duration.ts';

const SIZES: Readonly<Record<string, number>> = { Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30 };

/** Each gives NaN for a text that is not of its kind. */
export const toMilliseconds = (duration: string): number => Number(parseDuration(duration) ?? Number.NaN) / 1e6;

export const toPercent = (text: string): number => Number(/^(\d+(?:\.\d+)?) ?%$/.exec(text)?.[1]);

export function toBytes(text: string): number {
  const [, count, unit = ''] = /^(\d+(?:\.\d+)?) ?([KMG]i)B?$/.exec(text) ?? [];
  return Number(count) * (SIZES[unit] ?? Number.NaN);
}
