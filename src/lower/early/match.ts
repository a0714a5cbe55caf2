// Which requests a RouteRule is for.
import { nonEmpty } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { equal } from '../../base/equal.ts';
import { field, from } from '../../base/origin.ts';
import type { HeaderMatches } from '../../resources/early/routing.ts';
import type { Match } from '../ingress/lowered.ts';
import { type Callers, callersOf } from './callers.ts';
import { hostNamed, labelsIn, nameFields } from './names.ts';
import type { RouteRule } from './tables.ts';

/** Among the headers, these name parts of the request line. */
const REQUEST_PARTS: readonly string[] = ['uri', 'scheme', 'method', 'authority'];

function requestMatch(written: HeaderMatches = {}): Match {
  const entries = Object.entries(written).map(([key, value]) => {
    const name = key.toLowerCase() === 'host' ? 'authority' : key.toLowerCase();
    return { isPart: REQUEST_PARTS.includes(name), condition: from(field(written, key), { [name]: value }) };
  });
  const joined = (parts: boolean): object[] =>
    entries.flatMap(({ isPart, condition }) => (isPart === parts ? condition : []));
  const headers = nonEmpty(joined(false));
  return Object.assign({}, ...joined(true), from(headers, headers && { headers: Object.assign({}, ...headers) }));
}

/** What a request must be like, or why no request can be. */
export function matchOf(db: Database, rule: RouteRule): Match | string {
  const { match = {} } = rule.spec;
  const headers = match.request?.headers ?? match.httpHeaders;
  if ((match.tcp || match.udp) && !headers) return 'it matches only TCP or UDP';
  const labels = labelsIn(match.source) ?? match.sourceTags;
  const callers: Callers | string = match.source
    ? callersOf(db, hostNamed(match.source, rule), nameFields(match, 'source'), labels)
    : from(labels, { labels });
  if (typeof callers === 'string') return callers;
  return {
    ...requestMatch(headers),
    ...(callers.namespace && from(field(callers, 'namespace'), { sourceNamespace: callers.namespace })),
    ...(callers.labels && from(field(callers, 'labels'), { sourceLabels: callers.labels })),
  };
}

const hasAll = (few: object = {}, many: object = {}): boolean =>
  Object.entries(few).every(([key, value]) => equal(value, (many as Record<string, unknown>)[key]));

/** Whether `wider` is sure to take every request that `other` takes. */
export function covers({ headers, sourceLabels, uri, ...wider }: Match, other: Match): boolean {
  const takesPath = uri?.prefix
    ? (other.uri?.prefix ?? other.uri?.exact ?? '/').startsWith(uri.prefix)
    : !uri || equal(uri, other.uri);
  return (
    takesPath && hasAll(wider, other) && hasAll(headers, other.headers) && hasAll(sourceLabels, other.sourceLabels)
  );
}
