import { RE2JS } from 're2js';
import { from, type Source } from '../../../base/origin.ts';
import { asFormatText } from '../../../resources/format-text.ts';
import type { Annotations, Format } from '../annotations.ts';
import { LINE } from '../formats.ts';
import type { HttpRule } from '../lowered.ts';
import { inEnvoy, join, setHeaders } from '../rules.ts';
import { asSubstitution, type Location, parseLocation } from './redirects.ts';

export interface Rewrite {
  readonly target: Location;
  readonly headers?: HttpRule;
  readonly source: Source;
}

const CAPTURE = /\$(?:(\d)|\{(\d)\})/g;

const TARGET: Format<Location> = {
  wanted: 'a path or a URL with no variables but $1 to $9',
  parse(text) {
    const target = /^\$\{?\d[!-~]*$/.test(text) ? { path: text } : parseLocation(text);
    return target && !target.keeps && !target.path.replace(CAPTURE, '').includes('$') ? target : undefined;
  },
};

/** Without its rewrite, a request would reach paths of the backend that were not meant to be public. */
export function readRewrite(annotations: Annotations): Rewrite | undefined {
  const target = annotations.get('rewrite-target')?.value ? annotations.guard('rewrite-target', TARGET) : undefined;
  const prefix = annotations.read('x-forwarded-prefix', LINE);
  if (prefix?.includes('$'))
    annotations.warn('x-forwarded-prefix', 'is sent as it is written', 'write it without variables');
  const headers = prefix
    ? setHeaders(annotations.source('x-forwarded-prefix'), 'request', { 'x-forwarded-prefix': asFormatText(prefix) })
    : undefined;
  if (target?.path.includes('?')) {
    const text = "has a query, so a request's own query follows it after a second `?`, where nginx has `&`";
    annotations.warn('rewrite-target', text, 'if such requests have queries, move the value into the path');
  }
  return target && { target, headers, source: annotations.source('rewrite-target') };
}

/** nginx replaces the whole path, not only the part that matched. `pattern` must be a valid regex. */
export function rewriting({ target, headers, source }: Rewrite, pattern: string): HttpRule {
  const groups = RE2JS.compile(pattern).groupCount();
  const substitution = asSubstitution(target.path || '/').replace(CAPTURE, (_, bare, braced) =>
    Number(bare ?? braced) <= groups ? `\\${bare ?? braced}` : '',
  );
  const regex = `(?i)^(?:${pattern}).*`;
  const { scheme, authority } = target;
  if (!scheme && !authority) {
    const rewrite = from(source, { uriRegexRewrite: { match: regex, rewrite: substitution || '/' } });
    return join(from(source, { rewrite }), headers);
  }
  return join(
    from(source, { redirect: from(source, { scheme, authority, redirectCode: 302 }) }),
    inEnvoy(source, { redirect: { regexRewrite: { pattern: { regex }, substitution } } }),
  );
}
