// One resource for each finding of verify/, and resources that look wrong and that Envoy accepts.
import { typeUrl } from '../../src/envoy/any.ts';
import { listener, manager, router, SUBJECTS, tcpProxy, typed, withHttpFilter } from './verify-subjects.ts';

const onListener = (value: object) => ({ subject: SUBJECTS.listeners, value });
const network = (...filters: object[]) => onListener(listener({ filterChains: [{ filters }] }));
const http = (typedConfig?: object, fields = {}) => onListener(withHttpFilter({ name: 'a', typedConfig, ...fields }));
const chains = (...matches: object[]) =>
  onListener(
    listener({ filterChains: matches.map((filterChainMatch) => ({ filterChainMatch, filters: [tcpProxy] })) }),
  );
const hosts = (...virtualHosts: object[]) => ({ subject: SUBJECTS.routes, value: { virtualHosts } });
const route = (fields: object) =>
  hosts({ name: 'a', domains: ['*'], routes: [{ match: { prefix: '/' }, route: { cluster: 'a' }, ...fields }] });
const cluster = (fields: object) => ({ subject: SUBJECTS.clusters, value: { name: 'b', ...fields } });

const filter = (name: string, value = {}) => typed(`filters.http.${name}`, value);
const lua = (inlineString: string) => http(filter('lua.v3.Lua', { defaultSourceCode: { inlineString } }));
const regex = (regex: string) => route({ match: { safeRegex: { regex } } });
const header = (key: string, value: string) => route({ requestHeadersToAdd: [{ header: { key, value } }] });
const perRoute = (a: object) => route({ typedPerFilterConfig: { a } });
const struct = (name: string, value: object) => ({
  '@type': typeUrl('udpa.type.v1.TypedStruct'),
  typeUrl: typeUrl(name),
  value,
});
const rateLimit = (value: object) =>
  http(struct('envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit', { stat_prefix: 'a', ...value }));
const bucket = (fill_interval: unknown) => rateLimit({ token_bucket: { max_tokens: 1, fill_interval } });
const range = (addressPrefix: string, prefixLen: number) => ({ prefixRanges: [{ addressPrefix, prefixLen }] });
const cors = { name: 'cors', typedConfig: filter('cors.v3.Cors') };
const badBuffer = filter('buffer.v3.Buffer');
const named = {
  endpoints: [{ lbEndpoints: [{ endpoint: { address: { socketAddress: { address: 'localhost', portValue: 1 } } } }] }],
};

export const REJECTED = (
  [
    ['a broken field rule', cluster({ connectTimeout: '0s' }), 'field-rule', /connect_?timeout/i],
    ['a broken rule inside a filter', http(badBuffer), 'field-rule', /max_?request_?bytes/i],
    [
      'a broken rule inside an optional filter',
      http(badBuffer, { isOptional: true }),
      'field-rule',
      /max_?request_?bytes/i,
    ],
    ['a negative duration', network(manager({ drainTimeout: '-1s' })), 'field-rule', /positive duration/],
    [
      'a removed field',
      route({
        route: {
          cluster: 'a',
          rateLimits: [
            { actions: [{ dynamicMetadata: { descriptorKey: 'a', metadataKey: { key: 'a', path: [{ key: 'a' }] } } }] },
          ],
        },
      }),
      'removed-field',
      /deprecated/,
    ],
    [
      'a filter after the router',
      network(manager({ httpFilters: [router, cors] })),
      'filter-order',
      /must be the last/,
    ],
    ['no router', network(manager({ httpFilters: [cors] })), 'filter-order', /non-terminal/],
    ['a filter after the TCP proxy', network(tcpProxy, tcpProxy), 'filter-order', /must be the last/],
    ['a filter without a config', http(undefined), 'empty-type', /registered implementation/],
    ['a type that is not built in', http(struct('example.Unknown', {})), 'unknown-type', /registered implementation/],
    ['a network filter among HTTP filters', http(tcpProxy.typedConfig), 'unknown-type', /registered implementation/],
    [
      "a filter's own config on a route",
      perRoute(filter('lua.v3.Lua', { inlineCode: 'a = 1' })),
      'wrong-type',
      /unpack/,
    ],
    [
      'a route config for a filter that has none',
      perRoute(filter('grpc_web.v3.GrpcWeb')),
      'wrong-type',
      /doesn't support/,
    ],
    ["Go's durations in a TypedStruct", bucket('1m'), 'bad-typed-struct', /parse JSON/],
    ['a number for a string in a TypedStruct', rateLimit({ stat_prefix: 1 }), 'bad-typed-struct', /parse JSON/],
    ['a bucket that fills too often', bucket('0.01s'), 'field-rule', /50ms/],
    [
      'overlapping chains',
      chains({ serverNames: ['a', 'b'] }, { serverNames: ['B'] }),
      'duplicate-chain-match',
      /overlapping/,
    ],
    [
      'two spellings of a range',
      chains(range('127.0.0.1', 8), range('127.1.0.0', 8)),
      'duplicate-chain-match',
      /overlapping/,
    ],
    ['a partial wildcard', chains({ serverNames: ['*a'] }), 'bad-chain-match', /partial wildcards/],
    ['no chain', chains(), 'no-filter-chain', /no filter chains/],
    [
      'an upgrade type twice',
      network(manager({ upgradeConfigs: [{ upgradeType: 'a' }, { upgradeType: 'A' }] })),
      'duplicate-upgrade',
      /multiple upgrade/,
    ],
    [
      'a domain twice',
      hosts({ name: 'a', domains: ['a'] }, { name: 'b', domains: ['A'] }),
      'duplicate-domain',
      /unique values/,
    ],
    ['a lookahead', regex('(?=a)'), 'bad-regex', /invalid perl operator/],
    ['a large regex', regex('a{1000}'.repeat(33)), 'regex-too-large', /program size/],
    ['unfinished Lua', lua('function f()'), 'bad-lua', /'end' expected/],
    ["Lua 5.3's operators", lua('a = 1 // 2'), 'bad-lua', /unexpected symbol/],
    ['adding a host header', header('Host', 'a'), 'protected-header', /may not be modified/],
    ['a bare percent sign', header('a', '100%'), 'bad-format', /valid command/],
    [
      'two rewrites',
      route({ route: { cluster: 'a', prefixRewrite: '/', regexRewrite: { pattern: { regex: 'a' } } } }),
      'conflicting-fields',
      /only one of/i,
    ],
    [
      'no weight',
      route({ route: { weightedClusters: { clusters: [{ name: 'a', weight: 0 }] } } }),
      'bad-weights',
      /Sum of weights/,
    ],
    [
      'a long body',
      route({ route: undefined, directResponse: { status: 200, body: { inlineString: 'é'.repeat(2049) } } }),
      'body-too-large',
      /4098 bytes/,
    ],
    [
      'a host name in a static cluster',
      cluster({ loadAssignment: { clusterName: 'b', ...named } }),
      'bad-address',
      /malformed IP/,
    ],
    ['an EDS cluster without a source', cluster({ type: 'EDS' }), 'bad-cluster', /EDS config/],
    ['balancing an ORIGINAL_DST cluster', cluster({ type: 'ORIGINAL_DST' }), 'bad-cluster', /CLUSTER_PROVIDED/],
    ['a LOGICAL_DNS cluster without its endpoint', cluster({ type: 'LOGICAL_DNS' }), 'bad-cluster', /single/],
  ] as const
).map(([name, resource, code, reason]) => ({ name, ...resource, code, reason }));

export const ACCEPTED = Object.entries({
  'an optional filter that is not built in': http(struct('example.Unknown', {}), { isOptional: true }),
  'two filters of one name': network(manager({ httpFilters: [cors, cors, router] })),
  'no filters': network(),
  'a broken rule in an Any that is never unpacked': cluster({ metadata: { typedFilterMetadata: { a: badBuffer } } }),
  'an empty config of the wrong type': http(filter('lua.v3.LuaPerRoute')),
  'an API listener, which is ignored': onListener(
    listener({ apiListener: {}, filterChains: [{ filters: [tcpProxy, tcpProxy] }] }),
  ),
  'a range of everything beside no range': chains(range('0.0.0.0', 0), {}),
  'a duration as an object in a TypedStruct': bucket({ seconds: 1 }),
  'other leniency in a TypedStruct': rateLimit({
    unknown: 1,
    stage: '1.0',
    local_rate_limit_per_downstream_connection: 'yes',
    enable_x_ratelimit_headers: 'unknown',
    status: { code: 'badrequest' },
    response_headers_to_add: { header: { key: 'a' } },
  }),
  'what RE2 has and re2js lacks': regex('\\C(?P<a>x)(?P<a>y)'),
  'a regex just under the limit': regex('a{1000}'.repeat(32)),
  "LuaJIT's own syntax": lua(
    '\ufeff#!x\nlocal function f() ;; local é = 1ULL, 2i, 0b1, 0x.8 while é do break f() end goto e ::e:: end',
  ),
  'commands and escaped percent signs': header('a', '100%% %START_TIME(%Y)% %REQ(a):3%'),
  'a route to a cluster that is not there': route({ route: { cluster: 'absent' } }),
}).map(([name, resource]) => ({ name, ...resource }));
