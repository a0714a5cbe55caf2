// An application may take many spellings for one path or host. Requests are forwarded as they came, so the rules make
// up for it: where a match denies, it takes in every spelling, and where it allows, it leaves out the deceptive ones.
import { unescape as percentDecode } from 'node:querystring';
import { unique } from '../../base/collections.ts';
import { isPathTemplate, patternOf, quoteRegex } from './patterns.ts';

/** The start of a percent escape, however often it was escaped again. */
const ESCAPE = '%(?:25)*';

const SLASH = String.raw`(?:[/\\]|${ESCAPE}(?:2f|5c))`;
const DOT = String.raw`(?:\.|${ESCAPE}2e)`;
/** Servlet containers drop `;name=value` from each segment. */
const PARAMETERS = `(?:(?:;|${ESCAPE}3b)[^/]*)?`;
/** What lies between two segments: slashes, with empty and `.` segments among them. */
const GAP = `${PARAMETERS}${SLASH}(?:${DOT}?${PARAMETERS}${SLASH})*`;
/** Where some servers end the path: `;`, `?`, `#` and NUL. */
const CUT = `(?:[;?#]|${ESCAPE}(?:3b|3f|23|00))`;
const END = `(?:${GAP}${DOT}?)?(?:${CUT}.*)?`;

const segmentOf = (dots: string): string => `${SLASH}${dots}(?:(?:${SLASH}|${CUT}).*)?`;

/** A path with a `..` segment that Envoy did not resolve. It could lead anywhere. */
export const CLIMBING_PATH = `(?i).*${segmentOf(DOT + DOT)}`;

const hex = (byte: number): string => byte.toString(16).padStart(2, '0');

/** One character, in either case, bare or escaped. The regexes ignore the case of ASCII. */
function character(sign: string): string {
  const cases = unique([sign, sign.toLowerCase(), sign.toUpperCase()]).map((each) => [...Buffer.from(each)]);
  const [bytes = []] = cases;
  if (bytes.length > 1) {
    const spelt = cases.map((each) => each.map((byte) => `(?:\\x${hex(byte)}|${ESCAPE}${hex(byte)})`).join(''));
    return `(?:${spelt.join('|')})`;
  }
  const codes = cases.flat().map(hex).sort();
  const code = codes.length > 1 ? `[${codes.map(([high]) => high).join('')}]${codes[0]?.[1]}` : codes[0];
  return `(?:${quoteRegex(sign)}|${ESCAPE}${code})`;
}

const characters = (text: string): string => [...text].map(character).join('');

const pathText = (text: string): string =>
  percentDecode(text)
    .split(/[/\\]+/)
    .map(characters)
    .join(GAP);

/** A regex for all that an application may read as one of the paths that `value` stands for, climbing apart. */
export function everyPathSpelling(value: string): string {
  if (isPathTemplate(value)) {
    const parts = value.replace(/(?<!\/)\/+$/, '').split(/(\{\*\*?\})/);
    return `(?i)${parts.map((part) => (part === '{*}' ? '[^/]+' : part === '{**}' ? '.*' : pathText(part))).join('')}${END}`;
  }
  const { form, text } = patternOf(value);
  if (form === 'prefix') return `(?i)${pathText(text)}.*`;
  // A path need not end in a slash, but what comes before a wildcard's must.
  return form === 'suffix' ? `(?i).*${pathText(text)}${END}` : `(?i)${pathText(text.replace(/(?<!\/)\/+$/, ''))}${END}`;
}

/** A regex for the paths that `value` matches although an application may read them as one that it does not match. */
export function deceptivePaths(value: string): string | undefined {
  if (value.includes('{*}')) {
    return String.raw`(?i).*(?:${segmentOf(`${DOT}{1,2}`)}|(?:${CUT}|\\|${ESCAPE}(?:2f|5c)).*)`;
  }
  const form = value.endsWith('{**}') ? 'prefix' : isPathTemplate(value) ? 'suffix' : patternOf(value).form;
  if (form === 'suffix') return `(?i).*(?:${segmentOf(DOT + DOT)}|${CUT}.*)`;
  return form === 'prefix' ? CLIMBING_PATH : undefined;
}

/** A regex for the same names with a final dot, a user or any port. The caller chooses that port, so it proves nothing. */
export function everyHostSpelling(value: string): string | undefined {
  const { form, text } = patternOf(value.replace(/:(\d+|\d*\*)$/, ''));
  if (form === 'any') return undefined;
  if (form === 'prefix')
    return `(?i)(?:.*@)?${characters(text.replace(/\.$/, ''))}${text.endsWith('.') ? `${DOT}.*` : '.*'}`;
  return `(?i)${form === 'suffix' ? '.*' : '(?:.*@)?'}${characters(text.replace(/(?<!\.)\.+$/, ''))}${DOT}*(?::.*)?`;
}

/** A host that hides one name beside another: `a:b` and `a@b`. */
export const DECEPTIVE_HOST = String.raw`.*@.*|(?:[^\[].*|.*\]):.*\D.*`;
