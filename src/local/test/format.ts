import { mustBe } from '../../resources/syntax.ts';
import { backendRule, configRule, expectRule, requestRule, testRule } from './format-rules.ts';
import {
  anything,
  duration,
  flag,
  headerMap,
  headerValue,
  list,
  mapping,
  name,
  orElse,
  regex,
  SCALARS,
  type TestShape,
  text,
  toJsonSchema,
  whole,
} from './shapes.ts';
import { toBytes, toMilliseconds, toPercent } from './units.ts';

const MOST_REQUESTS = 100_000;

const proxy = name('A pod, a prefix of pods, deploy/NAME, ingress, or * for all');
const filter = name("A filter's name in Envoy, or the name of the EnvoyFilter that adds it");
const absent = flag('It must not be there');
const status = whole('The HTTP status', 100, 599);
const grpcStatus = whole('The gRPC status', 0, 16);
const bodyBase64 = text('The body, in base64', { format: 'byte' });
const contains = name('A part of it');

const matching = (description: string): TestShape =>
  orElse(
    mapping(description, {
      exact: { types: SCALARS },
      prefix: name('Its start'),
      suffix: name('Its end'),
      contains,
      lacks: name('No part of it'),
      regex,
      absent,
    }),
    ...SCALARS,
  );

const count = (description: string): TestShape =>
  orElse(
    mapping(description, { atLeast: whole('The least', 0), atMost: whole('The most', 0) }, { minimum: 0 }),
    'integer',
  );

const message = {
  headers: headerMap('Headers and trailers. The values of a repeated one are joined by ", "', matching('The value')),
  body: matching('The body, or the messages of gRPC and WebSocket'),
  bodyBase64,
  json: anything('The body is JSON that has at least these fields'),
};

const config = mapping(
  'One check of what is compiled',
  {
    patch: name('An EnvoyFilter'),
    index: whole('Only this patch, from 0', 0),
    appliesTo: { ...list('It changes these proxies and no others', proxy), minItems: undefined },
    filter,
    before: filter,
    after: filter,
    field: name("The end of a field's path, as blame and diff print it. * stands for any text"),
    is: anything('Its value. A mapping may leave fields out'),
    absent,
    baseline: text('A file beside this one, which --update writes', {
      syntax: (value) =>
        value.endsWith('.baseline') ? undefined : mustBe(value, 'a file name that ends in .baseline'),
    }),
    only: list(
      'The types that the baseline holds',
      text('A type', { enum: ['listeners', 'routes', 'clusters', 'endpoints', 'extensionConfigs', 'bootstrap'] }),
    ),
    except: list('Compare as if these objects were not there', name('An object, such as stamp or vs/catalog')),
    proxy,
    listener: name('Only in the listeners of this name. * stands for any text'),
    route: { description: 'Only in the route configurations of this name', types: ['string', 'integer'] },
    cluster: name('Only in the clusters of this name'),
  },
  { rule: configRule },
);

const backend = mapping(
  'How it answers',
  {
    status: { ...status, minimum: 200 },
    grpcStatus,
    headers: headerMap('The headers of the answer', headerValue),
    body: text('The body of the answer'),
    bodyBase64,
    delay: duration('How long it waits first'),
    fail: text('It never answers, or it breaks the connection off', { enum: ['hang', 'reset'] }),
    times: whole('Only the first so many requests get this', 1),
  },
  { rule: backendRule },
);

const request = mapping(
  'The request to make',
  {
    from: name('The pod that makes it, or ingress for one from outside'),
    url: name('Its scheme is http, https, grpc, grpcs, ws, wss or tcp'),
    method: name('GET, or POST if there is a body'),
    headers: headerMap('Its headers', headerValue),
    body: text('Its body, or one message of gRPC or WebSocket'),
    bodyBase64,
    http2: flag('Use HTTP/2'),
    timeout: duration('How long to wait for the whole answer. The default is 10s'),
    repeat: whole('How often to make it', 1, MOST_REQUESTS),
    tls: mapping('PEM files, from the folder of this one', {
      ca: name("Checks the server's certificate"),
      cert: name("The client's certificate"),
      key: name("The client's key"),
    }),
  },
  { required: ['from', 'url'], rule: requestRule },
);

const received = mapping('What a backend got', {
  pod: name('A pod or an outside host. The default is the one that answered'),
  count: count('How many requests. The default is at least 1'),
  method: matching('The method'),
  path: matching('The path, with the query'),
  ...message,
});

const filters = (description: string): TestShape =>
  list(description, orElse(mapping('A filter', { filter, proxy }, { required: ['filter'] }), 'string'));

const expect = mapping(
  'What must come of the request',
  {
    status: { ...status, description: 'The HTTP status. By default, any below 400' },
    grpcStatus,
    failure: text('No whole answer may come', { enum: ['timeout', 'closed'] }),
    took: mapping('How long the answer takes', { under: duration('Less than this'), over: duration('More than this') }),
    ...message,
    pod: {
      ...list('The pod or outside host that answers, or a list of those that may', name('A pod')),
      type: undefined,
      types: ['string', 'array'],
    },
    split: {
      type: 'object',
      description: 'Percentages, by pod or by status',
      additionalProperties: { type: 'number', minimum: 0, maximum: 100 },
    },
    tolerance: {
      type: 'number',
      description: 'By how many points a share may be off. The default is 5',
      minimum: 1,
      maximum: 50,
    },
    received: { ...orElse(received, 'array'), items: received, minItems: 1 },
    ran: filters('Filters that the request must come to'),
    notRan: filters('Filters that it must not come to'),
    counters: list(
      "Envoy's counters",
      mapping(
        'A counter',
        {
          name: name('The end of its name. * stands for any text'),
          proxy,
          rose: count('By how much. The default is at least 1'),
        },
        { required: ['name'] },
      ),
    ),
    logs: list(
      'Lines that Envoy, Lua or an access log writes',
      mapping(
        'A line',
        { contains, regex, absent, proxy },
        { rule: (line: object, report) => report.needsOne(line, ['contains', 'regex']) },
      ),
    ),
    luaErrors: count('How many Lua errors occur. The default is 0'),
  },
  { rule: expectRule },
);

const cost = mapping(
  'The most that may be added',
  {
    filter: name('An EnvoyFilter. By default each one, or the whole change from --base'),
    proxy,
    cpu: text('Per request: a percentage, or a time', {
      syntax: (value) =>
        toPercent(value) >= 0 || toMilliseconds(value) >= 0 ? undefined : mustBe(value, 'such as 20% or 50us'),
    }),
    p50: duration('To the median latency'),
    p99: duration('To the 99th percentile'),
    memory: text("To the proxy's memory", {
      syntax: (value) => (toBytes(value) >= 0 ? undefined : mustBe(value, 'a size such as 10Mi')),
    }),
  },
  { rule: (budget: object, report) => report.needsOne(budget, ['cpu', 'p50', 'p99', 'memory']) },
);

const test = mapping(
  'A test',
  {
    name: name('What it shows'),
    config: list('Checks of the config, for which no Envoy starts', config),
    backends: { type: 'object', description: 'By pod or outside host', additionalProperties: backend },
    request,
    expect,
    cost,
  },
  { required: ['name'], rule: testRule },
);

export const TEST_FILE = mapping(
  'Tests for `glassmesh test`',
  {
    version: whole("The format's version", 1, 1),
    tests: { ...list('They run in order, on one mesh', test), 'x-kubernetes-list-map-keys': ['name'] },
  },
  { required: ['tests'] },
);

export const testFileSchema = (): object => ({
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'glassmesh test',
  ...toJsonSchema(TEST_FILE),
});
