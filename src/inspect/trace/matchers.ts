// Envoy's matchers of strings, headers and metadata.
import { RE2JS } from 're2js';
import { byText } from '../../base/cached.ts';
import { isObject } from '../../envoy/json.ts';
import { hidesMatch, REDACTED, redactText } from '../../envoy/redact.ts';
import type { Envoy } from '../../envoy/types.ts';
import { type HttpRequest, header, headerValues, shown } from './request.ts';

type StringMatcher = Envoy<'envoy.type.matcher.v3.StringMatcher'>;
type HeaderMatcher = Envoy<'envoy.config.route.v3.HeaderMatcher'>;

/** None for a pattern that is not RE2. Envoy rejects such a config, and the compiler says so. */
const compiled = byText((pattern: string): { readonly regex?: RE2JS } => {
  try {
    // re2js lacks `\C`, any byte.
    return { regex: RE2JS.compile(pattern.replace(/\\./g, (pair) => (pair === '\\C' ? '(?s:.)' : pair))) };
  } catch {
    return {};
  }
});

export const matchesRegex = (pattern: string | undefined, text: string): boolean =>
  compiled(pattern ?? '').regex?.matches(text) ?? false;

/** RE2's GlobalReplace, in which `\1` is a group. */
export function replaceRegex(
  { pattern, substitution = '' }: Envoy<'envoy.type.matcher.v3.RegexMatchAndSubstitute'>,
  text: string,
): string {
  const matcher = compiled(pattern?.regex ?? '').regex?.matcher(text);
  const group = (_: string, next: string): string => {
    if (!/\d/.test(next)) return next;
    return Number(next) <= (matcher?.groupCount() ?? 0) ? (matcher?.group(Number(next)) ?? '') : '';
  };
  let result = '';
  let copied = -1;
  while (matcher?.find()) {
    // RE2 skips an empty match that touches the match before it.
    if (matcher.start() === matcher.end() && matcher.start() === copied) continue;
    result += text.slice(Math.max(copied, 0), matcher.start()) + substitution.replace(/\\(.)/g, group);
    copied = matcher.end();
  }
  return result + text.slice(Math.max(copied, 0));
}

const lowerAscii = (text: string): string => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

export function matchesString(matcher: StringMatcher, text: string): boolean {
  const { exact, prefix, suffix, contains, safeRegex } = matcher;
  if (safeRegex) return matchesRegex(safeRegex.regex, text);
  const fold = matcher.ignoreCase ? lowerAscii : (same: string): string => same;
  if (exact !== undefined) return fold(text) === fold(exact);
  if (prefix !== undefined) return fold(text).startsWith(fold(prefix));
  if (suffix !== undefined) return fold(text).endsWith(fold(suffix));
  return contains !== undefined && fold(text).includes(fold(contains));
}

/** What a matcher asks of the value of `name`, to follow "must". */
export function describeString(
  name: string,
  { exact, prefix, suffix, contains, safeRegex, ignoreCase }: StringMatcher,
): string {
  const conditions = {
    be: exact,
    'start with': prefix,
    'end with': suffix,
    contain: contains,
    'wholly match the regex': safeRegex && (safeRegex.regex ?? ''),
  };
  const [verb, operand = ''] = Object.entries(conditions).find(([, value]) => value !== undefined) ?? [];
  if (!verb) return 'pass a custom matcher';
  return `${verb} ${hidesMatch(name) ? REDACTED : JSON.stringify(redactText(operand))}${ignoreCase && !safeRegex ? ' in any case' : ''}`;
}

export function whyNot(subject: string, name: string, demand: string, value: string | undefined): string {
  return `${subject} must ${demand}, but is ${value === undefined ? 'absent' : shown(name, value)}`;
}

function stringMatcherOf(matcher: HeaderMatcher): StringMatcher | undefined {
  const {
    stringMatch,
    exactMatch,
    prefixMatch: prefix,
    suffixMatch: suffix,
    containsMatch: contains,
    safeRegexMatch: safeRegex,
  } = matcher;
  // An empty `exact_match` takes any value.
  if (exactMatch !== undefined) return exactMatch ? { exact: exactMatch } : { prefix: '' };
  return (
    stringMatch ??
    ((prefix ?? suffix ?? contains ?? safeRegex) === undefined ? undefined : { prefix, suffix, contains, safeRegex })
  );
}

/** Why a request fails a header matcher, if it does. */
export function headerMiss(matcher: HeaderMatcher, request: HttpRequest): string | undefined {
  const { name = '', rangeMatch, presentMatch = true, invertMatch = false } = matcher;
  const given = header(request, name);
  const value = given ?? (matcher.treatMissingHeaderAsEmpty ? '' : undefined);
  const text = stringMatcherOf(matcher);
  const subject = name.startsWith(':') ? `the ${name.slice(1)}` : `header ${name}`;
  if (!text && !rangeMatch) {
    const wanted = presentMatch !== invertMatch;
    return wanted === (value !== undefined)
      ? undefined
      : whyNot(subject, name, wanted ? 'be present' : 'be absent', given);
  }
  const { start = '0', end = '0' } = rangeMatch ?? {};
  const inRange = (digits: string): boolean =>
    /^[-+]?\d{1,19}$/.test(digits) && BigInt(digits) >= BigInt(start) && BigInt(digits) < BigInt(end);
  const values = given === undefined ? [''] : headerValues(request, name);
  const fits = values.some((each) => (text ? matchesString(text, each) : inRange(each)));
  if (value !== undefined && fits !== invertMatch) return undefined;
  const demand = text ? describeString(name, text) : `be a number from ${start} to below ${end}`;
  return whyNot(
    subject,
    name,
    invertMatch ? `${value === undefined ? 'be present and ' : ''}not ${demand}` : demand,
    given,
  );
}

function matchesValue(matcher: Envoy<'envoy.type.matcher.v3.ValueMatcher'> = {}, value: unknown): boolean {
  const { stringMatch, listMatch, orMatch, doubleMatch, presentMatch } = matcher;
  if (orMatch) return !!orMatch.valueMatchers?.some((each) => matchesValue(each, value));
  if (listMatch) return Array.isArray(value) && value.some((item) => matchesValue(listMatch.oneOf, item));
  if (stringMatch) return typeof value === 'string' && matchesString(stringMatch, value);
  if (presentMatch !== undefined) return presentMatch && value !== undefined;
  if (!doubleMatch) return value === (matcher.nullMatch ? null : matcher.boolMatch);
  const { range } = doubleMatch;
  return (
    typeof value === 'number' &&
    (range ? value >= (range.start ?? 0) && value < (range.end ?? 0) : value === doubleMatch.exact)
  );
}

export function matchesMetadata(
  { filter = '', path = [], value, invert = false }: Envoy<'envoy.type.matcher.v3.MetadataMatcher'>,
  request: HttpRequest,
): boolean {
  const keys = [filter, ...path.map(({ key = '' }) => key)];
  const found = keys.reduce<unknown>(
    (at, key) => (isObject(at) && Object.hasOwn(at, key) ? at[key] : undefined),
    request.metadata,
  );
  return matchesValue(value, found) !== invert;
}
