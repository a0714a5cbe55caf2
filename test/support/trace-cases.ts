// Seeded routes and requests, drawn from few enough words that they often meet.
import fc from 'fast-check';
import { to } from './manifests.ts';

const { constantFrom: oneOf, option, record, array, oneof, dictionary } = fc;
const maybe = <Value>(value: fc.Arbitrary<Value>, oneIn = 2) =>
  oneof({ weight: oneIn - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: value });

const PREFIXES = oneOf('/a', '/a/', '/A', '/a/b', '/b', '/ab', '/v1');
const PATTERNS = oneOf('/a.*', '/[ab]+', '/a/[^/]*', '(?i)/A/b', '.*b', '/v\\d/.*', 'a');
const NAMES = oneOf('x-one', 'x-two');
const VALUES = oneOf('on', 'ON', 'one', '7', '12', 'a%20b');
const REWRITES = oneOf(['^/(a|b)(.*)', '/\\2/\\1'], ['a', 'zz'], ['b*', '/'], ['/+$', '/end']);

const stringMatch = oneof(
  record({ exact: VALUES }),
  record({ prefix: VALUES }),
  record({ regex: oneOf('o.*', '\\d+', 'n') }),
);
const conditions = (match: fc.Arbitrary<object>) => dictionary(NAMES, match, { minKeys: 1, maxKeys: 1 });
const destination = oneOf(
  to('web', 'v1'),
  to('web', 'v2'),
  to('web', 'v1'),
  to('web', 'v2'),
  to('web', 'empty'),
  to('web', 'absent'),
);

/** One entry of a VirtualService's `http`. */
export const istioRule = fc
  .tuple(
    array(
      record({
        uri: maybe(oneof(record({ prefix: PREFIXES }), record({ exact: PREFIXES }), record({ regex: PATTERNS })), 1),
        ignoreUriCase: maybe(fc.constant(true), 3),
        headers: maybe(conditions(option(stringMatch, { nil: {} })), 3),
        withoutHeaders: maybe(conditions(option(stringMatch, { nil: {} })), 4),
        queryParams: maybe(conditions(stringMatch), 4),
        method: maybe(record({ exact: oneOf('GET', 'POST') }), 5),
        scheme: maybe(record({ exact: oneOf('http', 'https') }), 8),
      }),
      { minLength: 1, maxLength: 2 },
    ),
    oneof(
      record({ route: fc.tuple(destination) }),
      record({
        route: fc.tuple(destination),
        rewrite: record({ uri: oneOf('/', '/new', '/new/'), authority: maybe(oneOf('other.test')) }),
      }),
      record({
        route: fc.tuple(destination),
        rewrite: REWRITES.map(([match, rewrite]) => ({ uriRegexRewrite: { match, rewrite } })),
      }),
      record({ route: fc.constant([to('web', 'v1', 50), to('web', 'v2', 50)]) }),
      record({
        route: fc.tuple(destination),
        fault: record({ abort: record({ httpStatus: oneOf(418, 500), percentage: record({ value: oneOf(0, 100) }) }) }),
      }),
      record({
        redirect: record({
          uri: oneOf('/moved', '/moved?to=1'),
          authority: maybe(oneOf('other.test')),
          scheme: maybe(oneOf('https')),
          port: maybe(oneOf(8443)),
          redirectCode: maybe(oneOf(302, 308)),
        }),
      }),
      record({ directResponse: record({ status: oneOf(200, 410) }) }),
    ),
  )
  .map(([match, action]) => ({ match, ...action }));

const envoyString = fc
  .tuple(oneOf('exact', 'prefix', 'suffix', 'contains'), VALUES, fc.boolean())
  .map(([kind, value, ignore_case]) => ({ [kind]: value, ignore_case }));

const envoyHeader = fc
  .tuple(
    record({
      name: oneOf('x-one', 'X-Two', 'x-one', 'host', ':path', 'x-forwarded-proto'),
      invert_match: fc.boolean(),
      treat_missing_header_as_empty: maybe(fc.constant(true), 3),
    }),
    oneof(
      record({ string_match: envoyString }),
      record({ present_match: fc.boolean() }),
      fc.constant({ range_match: { start: 5, end: 12 } }),
      fc.constant({ string_match: { contains: 'a' } }),
      fc.constant({}),
    ),
  )
  .map(([common, test]) => ({ ...common, ...test }));

const regexRewrite = REWRITES.map(([regex, substitution]) => ({ pattern: { regex }, substitution }));
const cluster = oneOf('v1', 'v2', 'v1', 'v2', 'absent').map(
  (subset) => `outbound|80|${subset}|web.default.svc.cluster.local`,
);

/** A route as an EnvoyFilter adds it, with what a VirtualService cannot say. */
export const envoyRoute = fc
  .tuple(
    oneof(
      record({ prefix: oneof(PREFIXES, fc.constant('/')) }),
      record({ path_separated_prefix: oneOf('/a', '/a/b', '/A') }),
      record({ safe_regex: record({ regex: PATTERNS }) }),
    ),
    record({
      case_sensitive: maybe(fc.boolean()),
      headers: maybe(fc.tuple(envoyHeader), 1),
      query_parameters: maybe(
        fc.tuple(
          oneof(
            record({ name: NAMES, string_match: envoyString }),
            record({ name: NAMES, present_match: fc.boolean() }),
          ),
        ),
        3,
      ),
      cookies: maybe(fc.tuple(record({ name: NAMES, string_match: envoyString, invert_match: fc.boolean() })), 6),
    }),
    oneof(
      record({
        route: record({
          cluster,
          prefix_rewrite: maybe(oneOf('/', '/new')),
          cluster_not_found_response_code: maybe(oneOf('NOT_FOUND')),
        }),
      }),
      record({ route: record({ cluster, regex_rewrite: regexRewrite, host_rewrite_header: maybe(NAMES) }) }),
      fc.constant({ route: { cluster_header: 'x-cluster' } }),
      record({
        redirect: record({
          https_redirect: maybe(fc.constant(true)),
          prefix_rewrite: maybe(oneOf('/moved')),
          strip_query: fc.boolean(),
        }),
      }),
      record({ redirect: record({ regex_rewrite: regexRewrite, port_redirect: maybe(oneOf(81)) }) }),
    ),
  )
  .map(([path, match, action]) => ({ match: { ...path, ...match }, ...action }));

const SEGMENTS = [
  'a',
  'a',
  'a',
  'b',
  'b',
  'A',
  'ab',
  'v1',
  '',
  '.',
  '..',
  '%2e%2E',
  '%61',
  '%2f',
  'a%5Cb',
  'a\\b',
  'a;x',
  '%7E',
  '%zz',
  '{a}',
  'a|^`"',
];
const pairs = (separator: string) =>
  array(fc.tuple(NAMES, maybe(VALUES, 1)), { minLength: 1, maxLength: 2 }).map((all) =>
    all.map((pair) => pair.join('=')).join(separator),
  );

export const request = record({
  method: oneOf('GET', 'GET', 'POST'),
  path: fc
    .tuple(
      array(oneof(oneOf(...SEGMENTS.slice(0, 8)), oneOf(...SEGMENTS)), { maxLength: 3 }),
      maybe(oneof(pairs('&'), NAMES)),
    )
    .map(([segments, query]) => `/${segments.join('/')}${query ? `?${query}` : ''}`),
  headers: record({
    'x-one': maybe(VALUES),
    'x-two': maybe(oneof(VALUES, fc.tuple(VALUES, VALUES))),
    cookie: maybe(pairs('; '), 3),
    'x-cluster': maybe(cluster),
    'x-forwarded-proto': maybe(oneOf('https'), 8),
  }).map((all) => Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined))),
});
