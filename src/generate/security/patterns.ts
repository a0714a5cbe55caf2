// A policy's values: `*` for anything, `*end`, `start*`, or else the very text.
import type { Envoy } from '../../envoy/types.ts';

export type StringMatcher = Envoy<'envoy.type.matcher.v3.StringMatcher'>;

export interface Pattern {
  readonly form: 'any' | 'suffix' | 'prefix' | 'exact';
  readonly text: string;
}

export function patternOf(value: string): Pattern {
  if (value === '*') return { form: 'any', text: '' };
  if (value.startsWith('*')) return { form: 'suffix', text: value.slice(1) };
  return value.endsWith('*') ? { form: 'prefix', text: value.slice(0, -1) } : { form: 'exact', text: value };
}

export const quoteRegex = (text: string): string => text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');

export const matching = (regex: string): StringMatcher => ({ safeRegex: { regex } });

export function textMatcher(value: string): StringMatcher {
  const { form, text } = patternOf(value);
  return form === 'any' ? matching('.+') : { [form]: text };
}

export function headerMatcher(
  name: string,
  value: string,
  ignoreCase?: true,
): Envoy<'envoy.config.route.v3.HeaderMatcher'> {
  return value === '*' ? { name, presentMatch: true } : { name, stringMatch: { ...textMatcher(value), ignoreCase } };
}

export const isPathTemplate = (path: string): boolean => path.includes('{*}') || path.includes('{**}');
