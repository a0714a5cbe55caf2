// What each operator and function does to values that are there.

import { RE2JS } from 're2js';
import { canonicalIp } from '../../../base/address.ts';
import { byText } from '../../../base/cached.ts';
import { ExpressionError, type Operator, type Value } from './expression.ts';

const MOST_INSTRUCTIONS = 5000;

export const isAscii = (text: string): boolean => Buffer.byteLength(text) === text.length;

/** Envoy's patterns and its comparisons without case read bytes, and a rule must mean the same wherever it runs. */
const asBytes = (text: string): string => (isAscii(text) ? text : Buffer.from(text).toString('latin1'));

export const lowerAscii = (text: string): string =>
  isAscii(text) ? text.toLowerCase() : text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/** Whether a text holds a match anywhere. */
export const searchFor = byText((pattern): ((text: string) => boolean) => {
  let regex: RE2JS;
  try {
    regex = RE2JS.compile(asBytes(pattern));
  } catch (error) {
    throw new ExpressionError(`the pattern is not valid RE2: ${(error as Error).message}`);
  }
  if (regex.programSize() > MOST_INSTRUCTIONS) throw new ExpressionError('the pattern is too large');
  return (text) => regex.matcher(asBytes(text)).find();
});

export function globOf(pattern: string): readonly ['==' | 'startsWith' | 'endsWith', string] {
  if (pattern.endsWith('*')) return ['startsWith', pattern.slice(0, -1)];
  return pattern.startsWith('*') ? ['endsWith', pattern.slice(1)] : ['==', pattern];
}

const conversion =
  (what: string, convert: (text: string) => Value | undefined) =>
  (text: string): Value => {
    const value = convert(text);
    if (value === undefined || Number.isNaN(value)) throw new ExpressionError(`the value is not ${what}`);
    return value;
  };

const dnsName = (text: string): string | undefined =>
  text.length <= 254 && /^[\w-]{1,63}(\.[\w-]{1,63})*\.?$/.test(text)
    ? text.toLowerCase().replace(/\.$/, '')
    : undefined;

function email(text: string): string | undefined {
  const [user = '', host = '', more] = text.split('@');
  const domain = dnsName(host);
  return domain && more === undefined && /^[^\s<>]+$/.test(user) ? `${user}@${domain}` : undefined;
}

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)$/;

export type StrictOperator = Exclude<Operator, '&&' | '||' | '|' | 'conditional'>;

/** The parser has checked the types. */
export const FUNCTIONS: Readonly<Record<StrictOperator, (a: string, b: string) => Value>> = {
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '+': (a, b) => a + b,
  match: (text, pattern) => {
    const [op, part] = globOf(pattern);
    return FUNCTIONS[op](text, part);
  },
  matches: (pattern, text) => searchFor(pattern)(text),
  startsWith: (text, start) => text.startsWith(start),
  endsWith: (text, end) => text.endsWith(end),
  toLower: lowerAscii,
  size: (text) => Buffer.byteLength(text),
  ip: conversion('an IP address', canonicalIp),
  timestamp: conversion('a time such as 2026-01-31T12:00:00Z', (text) =>
    RFC_3339.test(text) ? Date.parse(text) : undefined,
  ),
  dnsName: conversion('a DNS name', dnsName),
  email: conversion('an email address', email),
  uri: conversion('a URI', (text) => (URL.canParse(text) ? new URL(text).href : /^\/\S*$/.exec(text)?.[0])),
};
