// What a path matches. For ImplementationSpecific, that is up to the controller that the Ingress was written for.
import { field, from } from '../../base/origin.ts';
import type { Entry } from './entry.ts';
import { isRegex } from './formats.ts';
import { istiodMatch } from './istiod.ts';
import type { Match, UriMatch } from './lowered.ts';
import { glob, literal, literalHead, SLASH, somewhere, spellings } from './patterns.ts';
import type { Settings } from './plan.ts';

export interface PathMatch {
  /**
   * - `elements`: the path, and all below it.
   * - `start`: every path that starts with the text.
   * - `regex`: it matches the start of a path, in any case.
   * - `pattern`: it matches the whole path.
   * - `invalid`: a regex that RE2 does not take.
   */
  readonly type: 'exact' | 'elements' | 'start' | 'regex' | 'pattern' | 'invalid';
  readonly text: string;
  /** The higher is tried first. */
  readonly rank: number;
  readonly takesAll: boolean;
}

function read({ path }: Entry, { dialect, alb }: Settings, hostIsRegex: boolean): Pick<PathMatch, 'type' | 'text'> {
  const text = path?.path || '/';
  const checked = (type: 'regex' | 'pattern', regex: string): Pick<PathMatch, 'type' | 'text'> => ({
    type: isRegex(regex) ? type : 'invalid',
    text: regex,
  });
  if (!path?.path) return { type: 'start', text };
  if (hostIsRegex) return text === '/' ? { type: 'start', text } : checked('regex', text);
  if (path.pathType !== 'ImplementationSpecific')
    return { type: path.pathType === 'Exact' ? 'exact' : 'elements', text };
  if (dialect === 'nginx') return { type: 'start', text };
  if (dialect === 'alb') {
    if (alb?.usesRegex)
      return isRegex(text.slice(1)) ? { type: 'pattern', text: somewhere(text.slice(1)) } : { type: 'invalid', text };
    if (!/[*?]/.test(text)) return { type: 'exact', text };
    return /^[^*?]*\*$/.test(text) ? { type: 'start', text: text.slice(0, -1) } : { type: 'pattern', text: glob(text) };
  }
  const { exact, prefix = '/' } = istiodMatch(path) ?? {};
  return exact === undefined ? { type: 'elements', text: prefix } : { type: 'exact', text: exact };
}

export function pathMatchOf(entry: Entry, owner: Settings, hostIsRegex: boolean): PathMatch {
  const { type, text } = read(entry, owner, hostIsRegex);
  const length = entry.path?.path && entry.path.path !== '/*' ? text.length : 0;
  const takesAll =
    (text === '/' && (type === 'elements' || type === 'start')) || (type === 'regex' && /^\/\(?\.\*\)?$/.test(text));
  return { type, text, rank: 2 * length + Number(type === 'exact'), takesAll };
}

/** The regex for all the paths that it matches. `spell` turns the fixed part into one. */
export function regexOf({ type, text }: PathMatch, spell: (text: string) => string = literal): string {
  const head = literalHead(text);
  // An alternative at the top of a regex would not have the head.
  const pattern = /^[^(]*\|/.test(text) ? text : spell(head) + text.slice(head.length);
  const slash = spell === literal ? '/' : SLASH;
  const byType = {
    exact: spell(text),
    elements: `${spell(text.replace(/\/$/, ''))}(?:${slash}.*)?`,
    start: `${spell(text)}.*`,
    regex: `(?i)(?:${pattern}).*`,
    pattern,
    invalid: `(?i)${spell(head)}.*`,
  };
  return byType[type];
}

function uriOf(match: PathMatch): UriMatch {
  const { type, text } = match;
  if (type === 'exact') return { exact: text };
  // Envoy takes no `?` or `#` in a prefix of whole elements.
  const isPrefix = (type === 'elements' && !/[?#]|\/\/$/.test(text)) || (type === 'start' && text === '/');
  return isPrefix ? { prefix: text } : { regex: regexOf(match) };
}

/** A guarded path also matches its other spellings, or those would reach the backend by an open path beside it. */
export function matchesOf(match: PathMatch, { path, conditions, hostSource }: Entry, isGuarded: boolean): Match[] {
  const spelt = isGuarded && !match.takesAll && match.text.length < 200 ? regexOf(match, spellings) : undefined;
  const own = path?.path || !conditions?.pathRegexes.length ? [uriOf(match)] : [];
  const regexes = [...(conditions?.pathRegexes ?? []), ...(spelt ? [spelt] : [])];
  return from(
    [field(path, 'path', 'pathType'), hostSource],
    [...own, ...regexes.map((regex) => ({ regex }))].map((uri) => ({ uri })),
  );
}
