// Whether one route match takes every request that another would. Where that cannot be shown, the answer is no.

import { groupBy, unique } from '../../base/collections.ts';
import { equal } from '../../base/equal.ts';
import type { Envoy } from '../../envoy/types.ts';
import { matchesRegex } from '../trace/matchers.ts';

type RouteMatch = Envoy<'envoy.config.route.v3.RouteMatch'>;
type Text = Pick<Envoy<'envoy.type.matcher.v3.StringMatcher'>, 'exact' | 'prefix' | 'safeRegex' | 'ignoreCase'>;

/** The text before a regex's first operator. */
const literalStart = (regex: string): string =>
  regex.includes('|') ? '' : (/^\^?((?:[\w/-](?![*?{]))*)/.exec(regex)?.[1] ?? '');

/** `/api/.*` is a prefix. */
function simplified(text: Text): Text {
  const prefix = /^\^?([\w/-]*)(?:\.\*|\(\.\*\))\$?$/.exec(text.safeRegex?.regex ?? '.')?.[1];
  return prefix === undefined ? text : { prefix };
}

/** What every text that is taken starts with. */
const startOf = ({ exact, prefix, safeRegex }: Text): string | undefined =>
  exact ?? prefix ?? (safeRegex && literalStart(safeRegex.regex ?? ''));

function textCovers(wider: Text, narrower: Text): boolean {
  if (narrower.ignoreCase && !wider.ignoreCase && !/^\/?$/.test(wider.prefix ?? 'x')) return false;
  const fold = (text: string): string => (wider.ignoreCase ? text.toLowerCase() : text);
  const { exact, prefix, safeRegex } = wider.safeRegex ? simplified(wider) : wider;
  const start = startOf(narrower);
  if (prefix !== undefined) return start !== undefined && fold(start).startsWith(fold(prefix));
  if (exact !== undefined) return narrower.exact !== undefined && fold(narrower.exact) === fold(exact);
  if (!safeRegex?.regex) return false;
  return narrower.exact === undefined
    ? safeRegex.regex === narrower.safeRegex?.regex
    : matchesRegex(safeRegex.regex, narrower.exact);
}

const pathOf = (
  { path, prefix, safeRegex, pathSeparatedPrefix, caseSensitive }: RouteMatch,
  asNarrower: boolean,
): Text => ({
  exact: path,
  prefix: prefix ?? (asNarrower ? pathSeparatedPrefix : undefined),
  safeRegex,
  ignoreCase: caseSensitive === false && !safeRegex,
});

interface Condition {
  readonly name?: string;
  readonly stringMatch?: Text;
  readonly presentMatch?: boolean;
  readonly invertMatch?: boolean;
}

function conditionCovers(wider: Condition, narrower: Condition): boolean {
  if (equal(wider, narrower)) return true;
  if (wider.name !== narrower.name || wider.invertMatch || narrower.invertMatch || !narrower.stringMatch) return false;
  return wider.presentMatch === true || (!!wider.stringMatch && textCovers(wider.stringMatch, narrower.stringMatch));
}

const UNDERSTOOD = new Set(['path', 'prefix', 'safeRegex', 'caseSensitive', 'headers', 'queryParameters']);

function covers(wider: RouteMatch = {}, narrower: RouteMatch = {}): boolean {
  const anyPath = wider.prefix === '/' && !narrower.connectMatcher;
  if (!anyPath && !textCovers(pathOf(wider, false), pathOf(narrower, true))) return false;
  const implied = (list: 'headers' | 'queryParameters'): boolean =>
    (wider[list] ?? []).every((condition) => narrower[list]?.some((other) => conditionCovers(condition, other)));
  const others = (Object.keys(wider) as (keyof RouteMatch)[]).filter(
    (name) => !UNDERSTOOD.has(name) && wider[name] !== undefined,
  );
  return (
    implied('headers') &&
    implied('queryParameters') &&
    others.every((name) => name !== 'runtimeFraction' && equal(wider[name], narrower[name]))
  );
}

/**
 * Gives the index of the first match before `at` that covers the one at `at`, and that `counts`. Only those are tried
 * whose path it starts with, so a long list of routes does not cost its square.
 */
export function coverFinder(
  matches: readonly (RouteMatch | undefined)[],
): (at: number, counts: (earlier: number) => boolean) => number | undefined {
  const byPath = groupBy(matches.keys(), (at) => {
    const { path, prefix } = matches[at] ?? {};
    return prefix === '/' ? '' : (prefix ?? path ?? '').toLowerCase();
  });
  const lengths = unique([...byPath.keys()].map(({ length }) => length));
  return (at, counts) => {
    const start = startOf(pathOf(matches[at] ?? {}, true))?.toLowerCase() ?? '';
    const covering = lengths.flatMap((length) => {
      const candidates = length <= start.length ? byPath.get(start.slice(0, length)) : undefined;
      return candidates?.find((other) => other < at && counts(other) && covers(matches[other], matches[at])) ?? [];
    });
    return covering.length ? Math.min(...covering) : undefined;
  };
}

export function describeMatch({
  path,
  prefix,
  safeRegex,
  headers = [],
  queryParameters = [],
}: RouteMatch = {}): string {
  const start =
    path === undefined ? (safeRegex ? `regex ${safeRegex.regex}` : `prefix ${prefix ?? '/'}`) : `exact ${path}`;
  const names = [...headers, ...queryParameters].map(({ name }) => name);
  return names.length ? `${start} with a condition on ${names.join(', ')}` : start;
}
