import { GlassmeshError } from '../base/error.ts';
import { formatDuration, parseDuration } from '../envoy/duration.ts';
import { isObject } from '../envoy/json.ts';

/** Gives the value in the form that the mesh uses, or throws. `at` names its place for the message. */
export type Reader = (value: unknown, at: string) => unknown;

function fail(at: string, wanted: string, value: unknown): never {
  const found = value === undefined ? 'but is missing' : `not ${JSON.stringify(value).slice(0, 60)}`;
  throw new GlassmeshError('invalid-health-check', `${at || 'a check'} must be ${wanted}, ${found}`);
}

export const text =
  (wanted: string, pattern: RegExp): Reader =>
  (value, at) =>
    typeof value === 'string' && pattern.test(value) ? value : fail(at, wanted, value);

export const wholeNumber =
  (highest: number): Reader =>
  (value, at) =>
    Number.isInteger(value) && Number(value) >= 1 && Number(value) <= highest
      ? value
      : fail(at, `a whole number from 1 to ${highest}`, value);

export const listOf =
  (read: Reader): Reader =>
  (value, at) =>
    Array.isArray(value) && value.length
      ? value.map((item, index) => read(item, `${at}[${index}]`))
      : fail(at, 'a list that is not empty', value);

export const duration: Reader = (value, at) => {
  const nanoseconds = (typeof value === 'string' && parseDuration(value)) || 0n;
  const fits = nanoseconds >= 10_000_000n && nanoseconds <= 86_400_000_000_000n;
  return fits ? formatDuration(nanoseconds) : fail(at, 'a duration from 10ms to 24h', value);
};

export const statusRange: Reader = (value, at) => {
  const [, first, last = first] = /^([1-5]\d\d)(?:-([1-5]\d\d))?$/.exec(String(value)) ?? [];
  return Number(first) <= Number(last)
    ? [Number(first), Number(last)]
    : fail(at, 'a status or a range such as 200-299', value);
};

export const mapping =
  (readers: Readonly<Record<string, Reader>>, ...required: string[]): Reader =>
  (written, at) => {
    const value = written ?? {};
    if (!isObject(value)) return fail(at, 'a mapping', value);
    const inside = (name: string): string => (at ? `${at}.${name}` : name);
    const unknown = Object.keys(value).find((name) => !Object.hasOwn(readers, name));
    if (unknown !== undefined) {
      const known = Object.keys(readers).join(', ');
      throw new GlassmeshError('invalid-health-check', `${inside(unknown)} is not a field; the fields are ${known}`);
    }
    const given = Object.entries(readers).filter(([name]) => name in value || required.includes(name));
    return Object.fromEntries(given.map(([name, read]) => [name, read(value[name], inside(name))]));
  };
