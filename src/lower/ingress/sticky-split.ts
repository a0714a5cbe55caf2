import { from, type Source } from '../../base/origin.ts';
import { asFormatText } from '../../resources/format-text.ts';
import type { HttpRule } from './lowered.ts';
import { literal } from './patterns.ts';
import type { Condition, Variant } from './rules.ts';

export function hasCookie(name: string, value: string): Condition {
  return { header: ['cookie', { regex: `(?:.*[;,] *)?${literal(name)}=${value} *(?:[;,].*)?` }] };
}

/** Splits new clients by weight, and notes each one's side in a cookie that brings it back there. */
export function stickySplit(
  source: Source,
  route: NonNullable<HttpRule['route']>,
  cookie: string,
  seconds: number,
): Variant[] {
  const attributes = `Path=/; HttpOnly${seconds ? `; Max-Age=${seconds}` : ''}`;
  const noting = route.map((side, at) => ({
    ...side,
    headers: { response: { add: { 'set-cookie': asFormatText(`${cookie}=${at}; ${attributes}`) } } },
  }));
  return [
    ...route.map((side, at) => ({ when: hasCookie(cookie, `${at}`), part: from(source, { route: [side] }) })),
    { part: from(source, { route: noting }) },
  ];
}
