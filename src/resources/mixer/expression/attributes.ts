import { type Expression, entryName, read, type ValueType } from './expression.ts';

/** What is known of the workload at either end. */
export const WORKLOAD_ATTRIBUTES = ['name', 'uid', 'owner', 'workload.name', 'workload.uid'];

const typed = (type: ValueType, names: string): [string, ValueType][] => names.split(' ').map((name) => [name, type]);

const atEitherEnd = (end: string): [string, ValueType][] => [
  ...[...WORKLOAD_ATTRIBUTES, 'namespace', 'principal', 'serviceAccount', 'service'].map(
    (name): [string, ValueType] => [`${end}.${name}`, 'STRING'],
  ),
  [`${end}.labels`, 'STRING_MAP'],
  [`${end}.ip`, 'IP_ADDRESS'],
  [`${end}.port`, 'INT64'],
];

const ATTRIBUTES: ReadonlyMap<string, ValueType> = new Map([
  ...atEitherEnd('source'),
  ...atEitherEnd('destination'),
  ...typed('STRING', 'destination.service.name destination.service.namespace destination.service.uid'),
  ...typed('STRING', 'request.url_path request.auth.principal request.auth.audiences request.auth.presenter'),
  ...typed('STRING', 'response.grpc_status response.grpc_message'),
  ...typed('STRING', 'connection.id connection.event connection.requested_server_name'),
  ...typed('STRING', 'context.protocol context.reporter.kind context.reporter.uid context.proxy_error_code'),
  ...typed('STRING_MAP', 'request.headers request.query_params request.auth.claims response.headers'),
  ...typed('INT64', 'request.size request.total_size response.code response.size response.total_size'),
  ...typed('INT64', 'connection.received.bytes connection.sent.bytes'),
  ...typed('DURATION', 'response.duration connection.duration'),
  ...typed('TIMESTAMP', 'request.time response.time'),
  ...typed('BOOL', 'connection.mtls context.reporter.local'),
  ...typed('IP_ADDRESS', 'origin.ip'),
]);

export const requestHeader = (name: string): string => entryName('request.headers', name);

/** Other names for the same thing. `target` is also the older name of `destination`. */
const ALIASES: ReadonlyMap<string, string> = new Map([
  ['source.user', 'source.principal'],
  ['origin.user', 'source.principal'],
  ['destination.user', 'destination.principal'],
  ['source.workload.namespace', 'source.namespace'],
  ['destination.workload.namespace', 'destination.namespace'],
  ['destination.service.host', 'destination.service'],
  ['request.path', requestHeader(':path')],
  ['request.method', requestHeader(':method')],
  ['request.host', requestHeader(':authority')],
  ['request.scheme', requestHeader(':scheme')],
  ['request.id', requestHeader('x-request-id')],
  ['request.useragent', requestHeader('user-agent')],
  ['request.referer', requestHeader('referer')],
  ['response.latency', 'response.duration'],
  ['context.time', 'request.time'],
  ['context.timestamp', 'request.time'],
  ['connection.received.bytes_total', 'connection.received.bytes'],
  ['connection.sent.bytes_total', 'connection.sent.bytes'],
]);

export const ATTRIBUTE_NAMES = [...ATTRIBUTES.keys(), ...ALIASES.keys()];

export function attributeNamed(written: string): Expression | undefined {
  const name = written.replace(/^target\./, 'destination.');
  const alias = ALIASES.get(name);
  return alias || ATTRIBUTES.has(name) ? read(alias ?? name, ATTRIBUTES.get(alias ?? name)) : undefined;
}

/** Known only once the request or the connection is over. */
export const isOutcome = (name: string): boolean =>
  /^(response\.|connection\.(received|sent|duration)|request\.total_size|context\.proxy_error_code)/.test(name);
