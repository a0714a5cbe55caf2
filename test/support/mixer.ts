// Builders for Mixer's objects, and random rules.
import fc from 'fast-check';

export const mixer = (kind: string, name: string, spec?: object, metadata = {}) => ({
  apiVersion: 'config.istio.io/v1alpha2',
  kind,
  metadata: { name, ...metadata },
  spec,
});

export const REMOTE = { annotations: { 'glassmesh/mixer': 'remote' } };

/** A handler, an instance and a rule, all of one name. */
export function ruleWith(
  name: string,
  match: string | undefined,
  [compiledAdapter, params]: [string, object?],
  [compiledTemplate, fields]: [string, object?] = ['checknothing'],
  { metadata = {}, ...spec }: Record<string, object> = {},
) {
  return [
    mixer('handler', name, { compiledAdapter, params }, metadata),
    mixer('instance', name, { compiledTemplate, params: fields }, metadata),
    mixer('rule', name, { match, actions: [{ name: 'it', handler: name, instances: [name] }], ...spec }, metadata),
  ];
}

export const DENY: [string, object] = ['denier', { status: { code: 7, message: 'Not allowed' } }];

export const quotaRule = (name: string, match: string, limits: object, dimensions = {}, store?: string) =>
  ruleWith(
    name,
    match,
    [store ? 'redisquota' : 'memquota', { quotas: [{ name, ...limits }], redisServerUrl: store }],
    ['quota', { dimensions }],
  );

const oneOf = fc.constantFrom;
const WORDS = [
  '',
  'a',
  'A',
  'ab',
  'b',
  'a,b',
  'v2',
  'v3',
  'default',
  'reviews',
  '/a',
  '/a?b',
  'GET',
  'cluster.local/ns/default/sa/reviews',
];
const word = oneOf(...WORDS).map((each) => JSON.stringify(each));
const pattern = oneOf('a', '^a', 'b$', '^$', '^.$', '^(a|v\\d)', '(?i)^A', 'a|^/');

const HEADERS = [
  'request.headers["x-a"]',
  'request.headers["X-B"]',
  'request.path',
  'request.url_path',
  'request.method',
];
const CALLER = ['source.labels["version"]', 'source.labels["tier"]', 'source.workload.name', 'source.service'];
const IDENTITY = ['source.namespace', 'source.principal', 'source.serviceAccount'];

const { text, condition } = fc.letrec<{ text: string; condition: string }>((tie) => ({
  text: fc.oneof(
    { maxDepth: 2 },
    oneOf(...HEADERS, ...HEADERS, ...CALLER, ...IDENTITY, 'destination.namespace', 'context.protocol'),
    fc.tuple(tie('text'), fc.oneof(word, tie('text'))).map(([a, b]) => `(${a} | ${b})`),
    oneOf(...HEADERS, ...CALLER, ...IDENTITY).map((a) => `toLower(${a})`),
    fc.tuple(tie('condition'), tie('text'), word).map((parts) => `conditional(${parts.join(', ')})`),
  ),
  condition: fc.oneof(
    { maxDepth: 2 },
    fc.tuple(oneOf(...HEADERS, ...CALLER), oneOf('==', '!='), word).map((parts) => parts.join(' ')),
    fc.tuple(tie('text'), oneOf('==', '!='), word).map((parts) => parts.join(' ')),
    fc.tuple(tie('text'), oneOf('startsWith', 'endsWith'), word).map(([a, method, b]) => `${a}.${method}(${b})`),
    fc.tuple(tie('text'), oneOf('a*', '*b', '*', 'a', '/*', '*views')).map(([a, glob]) => `match(${a}, "${glob}")`),
    fc.tuple(pattern, tie('text')).map(([regex, a]) => `\`${regex}\`.matches(${a})`),
    fc.tuple(tie('condition'), oneOf('&&', '||'), tie('condition')).map((parts) => `(${parts.join(' ')})`),
    tie('condition').map((a) => `(${a}) == false`),
    oneOf(
      'connection.mtls',
      'source.ip == ip("10.0.0.1")',
      'size(request.path) > 2',
      'ip(request.headers["x-a"]) == source.ip',
    ),
  ),
}));

export const anyCondition = condition;

type Action = [adapter: [string, object], template: [string, object?]];

const list = (entryType: string, entry: fc.Arbitrary<string>, value: fc.Arbitrary<string>) =>
  fc.tuple(fc.array(entry, { maxLength: 3 }), fc.boolean(), value).map(
    ([overrides, blacklist, value]): Action => [
      ['listchecker', { entryType, overrides, blacklist }],
      ['listentry', { value }],
    ],
  );

export const anyAction = fc.oneof(
  oneOf(1, 5, 7, 9, 16).map(
    (code): Action => [['denier', { status: { code, message: `code ${code} of 100%` } }], ['checknothing']],
  ),
  list('STRINGS', oneOf(...WORDS), text),
  list('CASE_INSENSITIVE_STRINGS', oneOf(...WORDS), text),
  list('REGEX', pattern, text),
  list(
    'IP_ADDRESSES',
    oneOf('10.0.0.0/8', '0.0.0.0/0', '::/0', '127.0.0.1', '10.244.0.0/17'),
    oneOf('source.ip | ip("0.0.0.0")'),
  ),
);

const headerValue = oneOf(undefined, '', 'a', 'A', 'ab', 'b', 'v2', '10.0.0.1', '\xc3\xa9', ['a', 'b'], ['b', 'a']);

export const anyRequest = fc.record({
  path: oneOf('/', '/a', '/A', '/a?b', '/ab'),
  method: oneOf('GET', 'POST'),
  headers: fc
    .record({ 'x-a': headerValue, 'x-b': headerValue })
    .map((headers) => Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== undefined))),
});
