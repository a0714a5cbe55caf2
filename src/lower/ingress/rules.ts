// Builds a VirtualService's rules out of parts.
import { nonEmpty, present } from '../../base/collections.ts';
import { from, type Source } from '../../base/origin.ts';
import { merge } from '../../envoy/merge.ts';
import type { Envoy, Route } from '../../envoy/types.ts';
import type { HttpRule, Match, UriMatch } from './lowered.ts';
import { literal } from './patterns.ts';

type HeaderChanges = NonNullable<NonNullable<HttpRule['headers']>['request']>;

/** What a request must be like. All parts must hold. */
export interface Condition {
  /** A header's name, and what its value must be. `{}` asks only that it be there. */
  readonly header?: readonly [string, UriMatch];
  readonly without?: readonly string[];
  readonly ports?: readonly number[];
  readonly envoy?: Envoy<'envoy.config.route.v3.RouteMatch'>;
}

/** Envoy sets it to the client's address, after any trusted proxies. */
export const CLIENT_ADDRESS = 'x-envoy-external-address';

function joinChanges(lower: HeaderChanges | undefined, upper: HeaderChanges | undefined): HeaderChanges | undefined {
  if (!lower || !upper) return lower ?? upper;
  return { set: { ...lower.set, ...upper.set }, remove: nonEmpty([...(lower.remove ?? []), ...(upper.remove ?? [])]) };
}

const joinRoutes = (lower: Route | undefined, upper: Route | undefined): Route | undefined =>
  lower && upper ? merge('envoy.config.route.v3.Route', lower, upper) : (lower ?? upper);

function joinTwo(lower: HttpRule, upper: HttpRule): HttpRule {
  const request = joinChanges(lower.headers?.request, upper.headers?.request);
  const response = joinChanges(lower.headers?.response, upper.headers?.response);
  const headers = request || response ? { request, response } : undefined;
  return { ...lower, ...upper, headers, envoy: joinRoutes(lower.envoy, upper.envoy) };
}

/** Later parts win, but header changes and Envoy's fields add up. */
export const join = (...parts: readonly (HttpRule | undefined | false)[]): HttpRule =>
  present(parts).reduce(joinTwo, {});

const PSEUDO_HEADERS = new Map<string, 'method' | 'authority'>([
  [':method', 'method'],
  [':authority', 'authority'],
]);

function narrowOnce(rule: HttpRule, { header, without, ports, envoy }: Condition): HttpRule {
  let matches: readonly Match[] = rule.match ?? [{}];
  let beyondIstio = envoy;
  const add = (more: (match: Match) => Match): void => {
    matches = matches.map((match) => ({ ...match, ...more(match) }));
  };
  if (header) {
    const [name, value] = header;
    const own = PSEUDO_HEADERS.get(name);
    const isTaken = matches.some((match) => (own ? match[own] : match.headers?.[name]));
    if (isTaken || (!own && name.startsWith(':'))) {
      const safeRegex = { regex: value.regex ?? (value.exact === undefined ? '.*' : literal(value.exact)) };
      beyondIstio = { ...envoy, headers: [{ name, stringMatch: { safeRegex } }] };
    } else add((match) => (own ? { [own]: value } : { headers: { ...match.headers, [name]: value } }));
  }
  for (const name of without ?? []) add((match) => ({ withoutHeaders: { ...match.withoutHeaders, [name]: {} } }));
  if (ports) {
    matches = matches.flatMap((match) =>
      ports.filter((port) => (match.port ?? port) === port).map((port) => ({ ...match, port })),
    );
  }
  return join({ ...rule, match: matches }, beyondIstio && { envoy: { match: beyondIstio } });
}

export function narrow(rule: HttpRule, ...conditions: readonly (Condition | undefined | false)[]): HttpRule {
  return conditions.reduce<HttpRule>((narrowed, each) => (each ? narrowOnce(narrowed, each) : narrowed), rule);
}

/** A part that some requests get. Of a list of variants, the first whose condition holds applies. */
export interface Variant {
  readonly when?: Condition;
  readonly part?: HttpRule;
}

/** One rule for each way to pick a variant from every list. */
export function vary(rule: HttpRule, ...lists: readonly (readonly Variant[] | undefined)[]): HttpRule[] {
  return lists.reduce<HttpRule[]>(
    (rules, variants) =>
      variants ? rules.flatMap((each) => variants.map(({ when, part }) => narrow(join(each, part), when))) : rules,
    [rule],
  );
}

export function answer(source: Source, status: number, body?: string): HttpRule {
  return from(source, { directResponse: { status, body: body ? { string: body } : undefined } });
}

export const refusal = (source: Source): HttpRule =>
  answer(source, 403, 'refused: this Ingress restricts access in a way that cannot be applied\n');

export const unavailable = (source: Source): HttpRule => answer(source, 503, 'the backend does not exist\n');

export function setHeaders(source: Source, side: 'request' | 'response', set: Record<string, string>): HttpRule {
  return from(source, { headers: { [side]: from(source, { set: from(source, set) }) } });
}

export const inEnvoy = (source: Source, route: Route): HttpRule => ({ envoy: from(source, route) });
