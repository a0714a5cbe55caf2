import { compareText, nonEmpty, present, sortedEntries } from '../../base/collections.ts';
import { field, from } from '../../base/origin.ts';
import type { Envoy } from '../../envoy/types.ts';
import type { Istio } from '../../resources/istio.ts';
import type { HttpMatch } from '../../view/route/http-rules.ts';
import { claimHas } from '../security/claims.ts';

type StringMatch = Istio<'istio.networking.v1alpha3.StringMatch'>;
type StringMatcher = Envoy<'envoy.type.matcher.v3.StringMatcher'>;
type HeaderMatcher = Envoy<'envoy.config.route.v3.HeaderMatcher'>;
type RouteMatch = Envoy<'envoy.config.route.v3.RouteMatch'>;

export const ANY_PATH: RouteMatch = { prefix: '/' };

export function stringMatcher(match: StringMatch): StringMatcher | undefined {
  const { exact, prefix, regex } = match;
  if (regex !== undefined) return from(match, { safeRegex: { regex: regex || undefined } });
  if (exact !== undefined) return from(match, { exact });
  return prefix === undefined ? undefined : from(match, { prefix });
}

/** An empty condition, or the regex `*`, asks only that the name be there. */
function valueMatch(match: StringMatch): { readonly stringMatch: StringMatcher } | { readonly presentMatch: true } {
  const stringMatch = match.regex === '*' ? undefined : stringMatcher(match);
  return stringMatch ? { stringMatch } : { presentMatch: true };
}

/** The path of a JWT claim, for `@request.auth.claims.a.b` and `@request.auth.claims[a][b]`. */
function claimPath(name: string): string[] | undefined {
  const [, dotted, bracketed] = /^@request\.auth\.claims(?:\.(.+)|\[(.+)\])$/i.exec(name) ?? [];
  return dotted?.split('.') ?? bracketed?.split('][');
}

function headerMatcher(name: string, match: StringMatch, negated: boolean): HeaderMatcher {
  const value = valueMatch(match);
  // A missing header must count as one that does not have the unwanted value.
  const negation = negated && { invertMatch: true, treatMissingHeaderAsEmpty: 'stringMatch' in value || undefined };
  return { name, ...value, ...negation };
}

function pathMatch(byElement: boolean, { exact, prefix, regex }: StringMatch = {}): RouteMatch {
  if (exact !== undefined) return { path: exact };
  if (regex !== undefined) return { safeRegex: { regex: regex || undefined } };
  if (prefix === undefined) return ANY_PATH;
  return byElement && prefix !== '/' ? { pathSeparatedPrefix: prefix.replace(/\/$/, '') } : { prefix };
}

export function routeMatch(match: HttpMatch | undefined, byElement = false): RouteMatch {
  if (!match) return ANY_PATH;
  const conditions = (['headers', 'withoutHeaders'] as const).flatMap((key) =>
    sortedEntries(match[key]).map(([name, value]) => ({
      name,
      value,
      claim: claimPath(name),
      negated: key === 'withoutHeaders',
      source: field(match[key], name),
    })),
  );
  const headers = conditions
    .filter(({ claim }) => !claim)
    .sort((a, b) => compareText(a.name, b.name))
    .map(({ name, value, negated, source }) => from(source, headerMatcher(name, value, negated)));
  const pseudoHeaders = (['method', 'authority', 'scheme'] as const).map(
    (key) => match[key] && from(field(match, key), headerMatcher(`:${key}`, match[key], false)),
  );
  const claims = conditions.map(
    ({ claim, value, negated, source }) =>
      claim &&
      from(source, { ...claimHas(claim, { stringMatch: stringMatcher(value) ?? {} }), invert: negated || undefined }),
  );
  const queryParameters = sortedEntries(match.queryParams).map(([name, value]) =>
    from(field(match.queryParams, name), { name, ...valueMatch(value) }),
  );
  return {
    ...from(field(match, 'uri'), pathMatch(byElement, match.uri)),
    ...from(field(match, 'ignoreUriCase'), { caseSensitive: !match.ignoreUriCase }),
    headers: nonEmpty([...headers, ...present(pseudoHeaders)]),
    queryParameters: nonEmpty(queryParameters),
    dynamicMetadata: nonEmpty(present(claims)),
  };
}

/** Whether no request can get past this match to a later route. */
export function matchesEverything(match: RouteMatch = {}): boolean {
  const anyPath = match.prefix === '/' || match.safeRegex?.regex === '.*';
  return anyPath && !match.headers && !match.queryParameters && !match.dynamicMetadata;
}
