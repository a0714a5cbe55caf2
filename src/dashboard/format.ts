import type { ObjectId } from '../base/diagnostic.ts';

const SHORT = new Intl.NumberFormat('en', { maximumSignificantDigits: 3, notation: 'compact' });
const SMALL = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });

export function number(value: number): string {
  if (value > 0 && value < 0.1) return '<0.1';
  return (Math.abs(value) < 100 ? SMALL : SHORT).format(value);
}

export const share = (part: number, whole: number): string => `${number(whole ? (100 * part) / whole : 0)}%`;

export function duration(milliseconds: number | undefined): string {
  if (milliseconds === undefined) return '–';
  return milliseconds < 1000 ? `${number(milliseconds)} ms` : `${number(milliseconds / 1000)} s`;
}

export const count = (value: number, noun: string, plural = `${noun}s`): string =>
  `${value.toLocaleString('en')} ${value === 1 ? noun : plural}`;

export const proxies = (value: number): string => count(value, 'proxy', 'proxies');

export const withoutKind = (object: ObjectId): string => object.slice(object.indexOf('/') + 1);

export const shortHost = (text: string): string => text.replaceAll('.svc.cluster.local', '');

export const byName = new Intl.Collator('en', { numeric: true }).compare;

/** A name at the start keeps its case. */
export const sentence = (text: string): string =>
  text.replace(/^[a-z](?=[a-z]*([ ,]|$))/, (first) => first.toUpperCase());

export const timeOf = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

/** Whether the texts have every word of a search between them. */
export function fits(search: string | undefined, ...texts: readonly (string | undefined)[]): boolean {
  if (!search) return true;
  const all = texts.join(' ').toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}
